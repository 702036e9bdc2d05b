"""Shuts a worker in: Landlock says which files it may open, seccomp which system calls it may make.

Both are allow-lists that bind root too, and neither can be lifted. On Gradescope, another user's
rights stand in for Landlock where the kernel has none.
"""

import errno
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
# Each of these acts on the worker alone, or on files as far as Landlock lets it.
_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile
    fsync fdatasync ftruncate flock stat lstat fstat newfstatat statx statfs fstatfs umask
    access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir fchdir
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat
    brk mmap munmap mremap mprotect msync futex rseq set_robust_list membarrier
    sched_yield sched_getaffinity sched_getparam sched_getscheduler getcpu
    sched_get_priority_min sched_get_priority_max
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause alarm setitimer
    time times gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo
    exit exit_group
"""
_CUDA_FILES = "/proc/driver/nvidia /proc/devices /proc/sys/vm /sys/bus/pci /sys/devices /sys/module"
_CUDA_CALLS = "ioctl bind listen setsockopt get_mempolicy"
_CLONE_THREAD, _FIRST_PRIVILEGED_ADVICE = 0x10000, 100


def _load_libraries() -> str | None:
    if sys.platform != "linux":
        return "it takes Linux. Grade on a Linux machine, or in a Linux virtual machine."
    try:
        import py_landlock  # noqa: F401
        import pyseccomp  # noqa: F401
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
    _restrict_calls(cuda)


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


def _restrict_calls(cuda: bool) -> None:
    import fcntl
    import socket
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, LE, LT, MASKED_EQ, Arch, Arg, SyscallFilter
    from pyseccomp import resolve_syscall as number_of

    rules = SyscallFilter(ERRNO(errno.EPERM))

    def allow(calls: str, *conditions: Arg) -> None:
        for call in calls.split():
            if (number := number_of(Arch.NATIVE, call)) >= 0:  # not every processor has them all
                rules.add_rule(ALLOW, number, *conditions)

    allow(_CALLS)
    # Threads, but no processes. A filter cannot see clone3's flags, so libc must fall back.
    allow("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    allow("kill tgkill", Arg(0, EQ, os.getpid()))
    allow("prlimit64", Arg(2, EQ, 0))  # to read a limit, since root could raise one
    allow("madvise", Arg(2, LT, _FIRST_PRIVILEGED_ADVICE))
    allow("fcntl", Arg(1, LE, fcntl.F_SETFL))  # the later commands send signals and take leases
    allow("fcntl", Arg(1, EQ, fcntl.F_DUPFD_CLOEXEC))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", Arg(1, EQ, request))
    # Before Linux 6.2, Landlock lets a file be emptied by an `open` that does not ask to write.
    for call, flags in (("open", 1), ("openat", 2)):
        allow(call, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(call, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    if cuda:  # the driver listens on a socket of its own; nothing can connect or send
        allow(_CUDA_CALLS)
        allow("socket", Arg(0, EQ, socket.AF_UNIX))
    rules.load()
