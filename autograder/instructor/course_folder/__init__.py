"""What is stored. Nothing that a student's job uses of this imports nbgrader."""
