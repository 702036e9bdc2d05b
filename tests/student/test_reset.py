from pathlib import Path

from tests.built_in import BOOK


def test_every_reset_keeps_the_exact_file_and_restores_the_stub(student):
    attempts = ["first".encode("utf-16"), b"second"]
    for attempt in attempts:
        student.file("rope").write_bytes(attempt)
        assert ".backups" in student.run("reset", "rope")[1]
        assert student.file("rope").read_text("utf-8") == BOOK["rope"].stub
    assert [file.read_bytes() for file in sorted(Path(".backups").iterdir())] == attempts


def test_a_renamed_answer_is_reset_too(student):
    student.file("rope").unlink()
    Path("exercises/Rope (1).py").write_text("mine")
    student.run("reset", "exercises/positions/rope.py")
    assert "not started: rope" in student.run("grade", "rope")[1]
    assert [file.read_text() for file in Path(".backups").iterdir()] == ["mine"]


def test_without_a_backup_there_is_no_reset(student):
    student.file("rope").write_text("mine")
    Path(".backups").write_text("a file in the way")
    assert student.run("reset", "rope")[0] == 2
    assert student.file("rope").read_text() == "mine"


def test_an_answer_in_a_linked_folder_is_kept_too(student, tmp_path):
    student.file("rope").write_text("mine")
    chapter = student.file("rope").parent
    chapter.symlink_to(chapter.rename(tmp_path / "synced"), target_is_directory=True)
    student.run("reset", "rope")
    assert [file.read_text() for file in Path(".backups").iterdir()] == ["mine"]
