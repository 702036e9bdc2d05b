"""A course's `nbgrader_config.py`: what it says, and the lines that we add to it."""

from contextlib import chdir
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from autograder.errors import WorkbookError
from autograder.instructor.course_folder.assignment import Layout
from autograder.instructor.course_folder.files import write_file

CONFIG = "nbgrader_config.py"
_STEPS = ("source", "release", "submitted", "autograded", "feedback")
_NEW = """\
c = get_config()
c.CourseDirectory.course_id = "transformer-workbook"
"""
# A course whose config fails loses all of its settings, so a missing grader must only warn.
_OURS = """
# Added by `autograder release`. Autograding of other assignments is not affected.
try:
    from autograder.instructor.plugins import install
except ImportError:
    __import__("warnings").warn("Without transformer-workbook, its assignments cannot be graded.")
else:
    install(c)
"""


def open_course(folder: Path) -> CourseDirectory:
    """The course as nbgrader sees it when run in that folder, which need not exist yet."""
    folder = folder.resolve()
    if folder.is_file():
        raise WorkbookError(f"{folder} is a file. Name a folder with --course.")
    if not (folder / CONFIG).is_file():
        return CourseDirectory(root=str(folder), config=Config())
    try:
        with chdir(folder):
            course = CourseDirectory(config=PyFileConfigLoader(CONFIG, str(folder)).load_config())
            course.root = course.root  # the default is the current folder: settle it here
            return course
    except Exception as error:  # the config is the instructor's own program
        raise WorkbookError(f"{folder / CONFIG} fails with {error!r}. Mend it first.") from error


def layout_of(course: CourseDirectory) -> Layout:
    steps = {step: getattr(course, f"{step}_directory") for step in _STEPS}
    return Layout(Path(course.root), course.directory_structure, steps)


def add_our_plugins(folder: Path) -> None:
    path = folder / CONFIG
    if not path.exists():
        write_file(path, _NEW)
    if b"autograder.instructor.plugins" not in path.read_bytes():
        with path.open("a", encoding="utf-8") as config:
            config.write(f"\n{_OURS}")
