"""What an instructor runs. Imports point down this list.

commands.py     the options of `release` and `grade-class`
release.py      makes an assignment
assignment_file.py  reads the file of `release --from`
settling.py     merges that with the flags and the last release
prices.py       the command `prices`, and the check of a file's prices
freezing.py     chooses what it freezes
changes.py      says what releasing again changes
grade_class.py  the command `grade-class`
explaining.py   the command `explain`
plugins.py      has nbgrader's own commands use this grader
buttons/        what each of those then does
updating.py     what all go through: from the record to verdicts, marks and every output
choosing.py     its second step: which attempt counts
lateness.py     how late each attempt is
receiving.py    its first step: from a download to the record
zips/           what `release` packs: for students, and for Gradescope
batch/          grades many students: a job for each, and one writer
reports/        what grading gives people: pages, spreadsheets and upload files
intake/         the sites' layouts, who is who, and which attempt counts
course_folder/  what is stored: nbgrader's config and gradebook, and our records beside them
templates/      the text of the pages, and of the zips' README and scripts
"""
