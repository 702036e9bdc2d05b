import shutil
from pathlib import Path

import pytest

from autograder.errors import WorkbookError
from autograder.lab import checkpoints

STORED = Path(__file__).parents[1] / "formats" / "lab-1"


def test_a_text_checkpoint_of_format_1_writes_and_trains_on(lab):
    shutil.copytree(STORED, "lab-output")
    text = ("text", "lab-output/days.txt")
    assert lab(*text, "--prompt", "Monday", "--tokens", 2) == (0, "Monday Tuesday Wednesday")
    code, printed = lab(*text, "--steps", 601)
    assert code == 0 and "Going on from step 600" in printed and "Friday Saturday" in printed


def test_a_tune_of_format_1_is_loaded(lab, tiny):
    tuned = STORED / "tune_lines.safetensors"
    lab("chat", "--tuned", tuned, "--model", "tiny", "--prompt", "Pet?")
    assert lab.out == "Owl.\n"


def test_a_save_that_fails_leaves_the_last_checkpoint(tmp_path, monkeypatch):
    def fill_the_disk(file, data):
        file.write_text("half")
        raise OSError(28, "No space left on device")

    (file := tmp_path / "last").write_text("whole")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(WorkbookError, match="No space"):
        checkpoints.write(file, "text", {}, {})
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == "whole"
