import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.built_in import BOOK


@pytest.mark.parametrize(
    ("arguments", "library"),
    [
        ("plots", "matplotlib"),
        ("train copy", "matplotlib"),
        ("gpt2 --prompt Hi", "tokenizers"),
        ("text", "regex"),
        ("chat", "regex"),
        ("tune lines.txt", "safetensors"),
    ],
)
def test_a_missing_library_is_named_with_the_command_that_installs_it(
    lab, monkeypatch, arguments, library
):
    monkeypatch.setitem(sys.modules, library, None)
    code, printed = lab(*arguments.split())
    assert code == 2 and printed.endswith(f"-m pip install {library}")
    typed = f'"{arguments}"' if " " in arguments else arguments
    assert f"make lab ARGS={typed} " in printed


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("prompt", ["Hi there", 'It\'s $5 (or `so`), "really"!'])
def test_the_make_command_asks_for_the_same_run(lab, monkeypatch, prompt):
    monkeypatch.setitem(sys.modules, "regex", None)
    line = re.search("make lab .*(?= Or, without)", lab("chat", "--prompt", prompt)[1])[0]
    Path("Makefile").write_text("lab:\n\t@printf '%s\\n' $(ARGS)\n")
    shown = subprocess.check_output(f"{line} --no-print-directory", shell=True, text=True)
    assert shown.splitlines() == ["chat", "--prompt", prompt]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("train copy --heads 5", "multiple of --heads"),
        ("train copy --steps 0", "--steps"),
        ("train copy --width 100000", "512"),
        ("train add", "'reverse'"),
        ("text --prompt The --steps 5", "Train first"),
        ("text --prompt The", "Train first"),
        ("text --output exercises/tensors/softmax.py", "Cannot write"),
        ("chat --temperature -1", "--temperature"),
        ("chat --temperature nan", "--temperature"),
        ("chat --top-p 0", "--top-p"),
        ("chat --tuned nothing", "no checkpoint at nothing"),
        ("plots --submission nowhere", "nowhere"),
        ("plots --output exercises/tensors/softmax.py", "--output"),
    ],
)
def test_a_bad_call_says_what_to_change(lab, arguments, remedy):
    code, printed = lab(*arguments.split())
    assert code == 2 and remedy in printed


def test_outside_a_workbook_the_lab_asks_for_the_answers(lab, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    code, printed = lab("plots")
    assert code == 2 and "--submission" in printed


@pytest.mark.parametrize(("command", "selection"), [("text", "pretrain"), ("chat", "chat")])
def test_a_selection_is_exactly_what_its_command_asks_a_new_student_for(
    lab, offline, command, selection
):
    lab.unsolve(*BOOK)
    selected = BOOK.select([selection])
    assert BOOK.with_prerequisites(selected) == selected
    assert lab(command)[1].endswith(f"still needs: {', '.join(each.id for each in selected)}")


@pytest.mark.parametrize(
    ("arguments", "selection"),
    [
        ("text lines.txt --steps 1", "pretrain"),
        ("chat --model tiny --prompt Hi --tokens 2 --top-k 3", "chat"),
    ],
)
def test_a_selection_is_enough_for_its_command(lab, tiny, arguments, selection):
    Path("lines.txt").write_text(" ".join(map(str, range(1000))))
    lab.unsolve(*BOOK.keys() - {each.id for each in BOOK.select([selection])})
    assert lab(*arguments.split())[0] == 0


@pytest.mark.parametrize(
    ("arguments", "id"),
    [
        ("chat", "rope"),
        ("chat --top-p 0.9", "filter_logits"),
        ("chat --tuned some.safetensors", "lora"),
        ("tune lines.txt", "swiglu"),
        ("tune lines.txt", "lora"),
        ("text", "layer_norm"),
    ],
)
def test_a_missing_exercise_is_named_before_any_download_or_training(lab, offline, arguments, id):
    Path("lines.txt").write_text("Hello.")
    lab.unsolve(id)
    assert lab(*arguments.split()) == (2, f"This runs on your own code, and still needs: {id}")


@pytest.mark.parametrize("command", ["text", "tune"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda file: None, "Cannot read"),
        (lambda file: file.mkdir(), "Cannot read"),
        (lambda file: file.write_bytes(b""), "is empty"),
        (lambda file: file.write_bytes(b" \r\n\t"), "is empty"),
        (lambda file: file.write_bytes(bytes(5000)), "not plain text"),
        (lambda file: file.write_bytes(random.Random(0).randbytes(5000)), "not plain text"),
        (lambda file: file.write_bytes(b"word " * 2_000_001), "too big"),
    ],
)
def test_a_file_that_is_no_use_is_refused_with_the_reason(lab, offline, command, make, cause):
    make(Path("lines.txt"))
    code, printed = lab(command, "lines.txt")
    assert code == 2 and cause in printed and "lines.txt" in printed
