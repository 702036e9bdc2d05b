"""What nbgrader's buttons and commands do for our assignments. Imports point down this list.

validating.py   Validate, in the course folder
marking.py      Autograde, Generate Feedback and Release Feedback
collecting.py   Collect
generating.py   Generate and Release, which also makes `release/NAME/` for `autograder release`
source.py       the notebook in `source/`, and what was edited in it
steps.py        tells our assignments from the course's others, and shows a refusal plainly
"""
