"""From what was handed in to a list of students, with every file accounted for."""
