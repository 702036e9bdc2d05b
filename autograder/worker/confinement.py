"""Shuts a worker in: Landlock says which files it may open, seccomp which system calls it may make.

Both are allow-lists that bind root too, and neither can be lifted. On Gradescope, another user's
rights stand in for Landlock where the kernel has none.
"""

import os
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from autograder.book import PACKAGE
from autograder.worker import unprivileged
from autograder.worker.environment import ENVIRONMENT

_SYSTEM_FILES = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache /etc/localtime /dev/urandom
    /usr/share/zoneinfo /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu
"""
_CUDA_FILES = "/proc/driver/nvidia /proc/devices /proc/sys/vm /sys/bus/pci /sys/devices /sys/module"


def _load_libraries() -> str | None:
    if sys.platform != "linux":
        return "it takes Linux. Grade on a Linux machine, or in a Linux virtual machine."
    try:
        import py_landlock  # noqa: F401

        import autograder.worker.system_calls  # noqa: F401
    except ImportError as error:
        return f'{error.name} is missing. Run: pip install -c constraints.txt -e ".[instructor]"'
    except (RuntimeError, OSError, AttributeError):
        return "the system's libseccomp is missing. On Debian or Ubuntu: apt install libseccomp2"
    return None


def _try_landlock() -> str | None:
    import py_landlock

    try:
        py_landlock.get_abi_version()
    except py_landlock.LandlockError as error:
        return f"it takes Linux 5.13 or later with Landlock switched on ({error})."
    return None


def _libraries() -> set[Path]:
    """Python's and the system's, and the grader that students have too; never all of `sys.path`."""
    folders: list[str | Path] = [PACKAGE, sysconfig.get_path("stdlib"), *_SYSTEM_FILES.split()]
    folders += [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    folders += [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    folders += os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    if (torch := find_spec("torch")) and torch.origin:
        folders.append(Path(torch.origin).parents[1])
    return {Path(f).resolve() for f in folders if os.path.isabs(f) and os.path.exists(f)}


# Worked out on import, which the server does once for all workers.
_MISSING = _load_libraries()
_NO_LANDLOCK = _MISSING or _try_landlock()
READABLE = _libraries()


def why_unavailable(*private: Path) -> str | None:
    """Why an answer cannot be confined here, or kept from reading the `private` paths."""
    if reason := _MISSING if unprivileged.is_on() else _NO_LANDLOCK:
        return reason
    for path in (*private, PACKAGE.parent / "solutions", Path(tempfile.gettempdir())):
        for library in READABLE:
            if path.exists() and path.resolve().is_relative_to(library):
                return f"answers may read the libraries in {library}, so move {path} out of there."
    return None


def confine(scratch: Path, *, cuda: bool) -> None:
    """Confine this thread, and those that it starts, for good."""
    as_nobody = unprivileged.is_on()
    if reason := _MISSING if as_nobody else _NO_LANDLOCK:
        raise OSError(reason)
    kept = {name: value for name, value in os.environ.items() if name.startswith("CUDA_")}
    os.environ.clear()
    os.environ.update(ENVIRONMENT, **kept, HOME=str(scratch), TMPDIR=str(scratch), USER="student")
    if not _NO_LANDLOCK:
        _restrict_files(scratch, cuda)
    if as_nobody:
        unprivileged.become_nobody(scratch)
    from autograder.worker import system_calls

    system_calls.restrict(cuda)


def _restrict_files(scratch: Path, cuda: bool) -> None:
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)  # what an older Landlock lacks, the filter below makes up for
    for path in filter(os.path.exists, (*READABLE, *(_CUDA_FILES.split() if cuda else ()))):
        listing = AccessFs.READ_DIR if os.path.isdir(path) else AccessFs(0)
        rules.add_path_rule(path, access=AccessFs.READ_FILE | listing)
    use = AccessFs.READ_FILE | AccessFs.WRITE_FILE
    rules.add_path_rule(os.devnull, access=use)
    if cuda:
        devices = (*Path("/dev").glob("nvidia*"), *Path("/dev").glob("dxg"))  # dxg: under WSL
        rules.add_path_rule(*devices, "/proc/self", access=use | AccessFs.IOCTL_DEV)
        rules.add_path_rule("/proc/self", access=AccessFs.READ_DIR)
    rules.allow_read_write(scratch).add_path_rule(scratch, access=AccessFs.REFER).apply()
