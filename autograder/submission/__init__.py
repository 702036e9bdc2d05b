"""From a folder, a zip, a notebook or one file to a `Submission`."""

from autograder.submission.files import Limits, list_files
from autograder.submission.imports import warnings_about
from autograder.submission.model import Doubt, Source, Submission
from autograder.submission.reading import read_files, read_solutions, read_submission, read_written
from autograder.submission.syntax import is_stub

__all__ = [
    "Doubt",
    "Limits",
    "Source",
    "Submission",
    "is_stub",
    "list_files",
    "read_files",
    "read_solutions",
    "read_submission",
    "read_written",
    "warnings_about",
]
