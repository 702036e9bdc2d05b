"""Setting up, with a tiny stand-in for torch in a local index."""

import os
import subprocess
import sys
import zipfile

import pytest
from packaging.requirements import Requirement

from autograder import set_up
from tests.grading_helpers import ROOT


@pytest.mark.parametrize(
    ("system", "python", "wheels", "chosen"),
    [
        ("linux", "3.11", ["2.11.0", "2.13.0", "2.15.0"], "2.13.0"),
        ("win32", "3.14", ["2.13.0", "2.15.0"], "2.13.0"),
        ("darwin", "3.12", ["2.11.0", "2.13.0", "2.15.0"], "2.13.0"),
        ("darwin", "3.12", ["2.10.0", "2.11.0"], "2.11.0"),  # macOS 13
        ("darwin", "3.15", ["2.15.0"], "2.15.0"),
        ("linux", "3.15", ["2.15.0"], "2.15.0"),
    ],
)
def test_each_machine_gets_a_torch_that_exists(system, python, wheels, chosen):
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    for each in (Requirement(line) for line in lines if not line.startswith("#")):
        if each.marker.evaluate({"sys_platform": system, "python_version": python}):
            wheels = list(each.specifier.filter(wheels))
    assert wheels[-1] == chosen


def test_an_intel_mac_is_sent_to_a_hosted_notebook_at_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(set_up.platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Mac. Work in a hosted notebook"):
        set_up.set_up()
    assert not list(tmp_path.iterdir())


def test_an_environment_behind_a_link_is_never_emptied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "theirs/kept").mkdir(parents=True)
    (tmp_path / ".venv").symlink_to("theirs")
    with pytest.raises(SystemExit, match="Remove the link"):
        set_up.set_up()
    assert (tmp_path / "theirs/kept").exists()


@pytest.mark.heavy
def test_a_set_up_that_failed_or_was_cut_short_succeeds_the_next_time(tmp_path):
    for name in ("Makefile", "constraints.txt", "autograder/set_up.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    (index := tmp_path / "index/torch").mkdir(parents=True)
    (index / "index.html").write_text(f'<a href="{_wheel(index, "torch", "2.13.0")}"></a>')
    # A project that builds offline.
    backend = '[build-system]\nrequires = []\nbuild-backend = "built"\nbackend-path = ["."]'
    (tmp_path / "pyproject.toml").write_text(backend)
    wheel = _wheel(tmp_path, "project", "1")
    built = f"def build_editable(to, *_, **__):\n shutil.copy({wheel!r}, to)\n return {wheel!r}"
    (tmp_path / "built.py").write_text(built)  # it lacks an import
    alone = {"PATH": os.environ["PATH"], "PIP_CONFIG_FILE": os.devnull}

    def make(*settings):
        command = ["make", ".venv/student.ok", f"PYTHON={sys.executable}", *settings]
        return subprocess.run(command, cwd=tmp_path, env=alone, capture_output=True, text=True)

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    failed = make()
    assert "Setting up failed" in failed.stderr and "shutil" in failed.stdout
    assert ("TORCH_INDEX=" in failed.stdout) == (not set_up.shutil.which("nvidia-smi"))

    (tmp_path / "built.py").write_text(f"import shutil\n{built}")
    for _ in range(2):  # the second time, half of torch is there
        assert make(f"TORCH_INDEX={index.parent.as_uri()}").returncode == 0
        subprocess.run([tmp_path / ".venv/bin/python", "-c", "import torch, project"], check=True)
        next(tmp_path.glob(".venv/lib/*/site-packages/torch.py")).unlink()
        (tmp_path / ".venv/student.ok").unlink()


def _wheel(folder, name, version):
    about = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / (file := f"{name}-{version}-py3-none-any.whl"), "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{about}/RECORD", "")
    return file
