"""Grades many students: a job for each, and one writer."""
