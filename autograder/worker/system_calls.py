"""The system calls that a confined worker may make.

The filter is written on import, which the server does once for all workers.
"""

import errno
import fcntl
import os
import socket
import termios

from pyseccomp import ALLOW, EQ, ERRNO, LE, LT, MASKED_EQ, Arch, Arg, SyscallFilter, resolve_syscall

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
_CUDA_CALLS = "ioctl bind listen setsockopt get_mempolicy"
_CLONE_THREAD, _FIRST_PRIVILEGED_ADVICE = 0x10000, 100
_RULES = SyscallFilter(ERRNO(errno.EPERM))


def _allow(calls: str, *conditions: Arg) -> None:
    for call in calls.split():
        if (number := resolve_syscall(Arch.NATIVE, call)) >= 0:  # not every processor has them all
            _RULES.add_rule(ALLOW, number, *conditions)


_allow(_CALLS)
# Threads, but no processes. A filter cannot see clone3's flags, so libc must fall back.
_allow("clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
_RULES.add_rule(ERRNO(errno.ENOSYS), "clone3")
_allow("prlimit64", Arg(2, EQ, 0))  # to read a limit, since root could raise one
_allow("madvise", Arg(2, LT, _FIRST_PRIVILEGED_ADVICE))
_allow("fcntl", Arg(1, LE, fcntl.F_SETFL))  # the later commands send signals and take leases
_allow("fcntl", Arg(1, EQ, fcntl.F_DUPFD_CLOEXEC))
for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
    _allow("ioctl", Arg(1, EQ, request))
# Before Linux 6.2, Landlock lets a file be emptied by an `open` that does not ask to write.
for call, flags in (("open", 1), ("openat", 2)):
    _allow(call, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
    for mode in (os.O_WRONLY, os.O_RDWR):
        _allow(call, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))


def restrict(cuda: bool) -> None:
    _allow("kill tgkill", Arg(0, EQ, os.getpid()))
    if cuda:  # the driver listens on a socket of its own; nothing can connect or send
        _allow(_CUDA_CALLS)
        _allow("socket", Arg(0, EQ, socket.AF_UNIX))
    _RULES.load()
