"""What is stored. Only `config` and `gradebook` import nbgrader, which a job does without."""
