"""The seccomp filter, which closes what Landlock leaves open.

It lists what is allowed, so sockets, tracing, mounts, shared memory, leaving the process group
and any call added to Linux later all fail.
"""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import pyseccomp as seccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, NOTIFY, Arg

ALLOWED = """
access alarm arch_prctl brk capget chdir clock_getres clock_gettime clock_nanosleep close
close_range copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait
epoll_pwait2 epoll_wait eventfd eventfd2 execve execveat exit exit_group faccessat faccessat2
fadvise64 fchdir fdatasync fstat fstatfs fsync ftruncate futex get_mempolicy getcpu getcwd getdents
getdents64 getegid geteuid getgid getgroups getitimer getpeername getpgid getpgrp getpid getppid
getpriority getrandom getresgid getresuid getrlimit getrusage getsid getsockname getsockopt gettid
gettimeofday getuid kill link linkat lseek lstat madvise mbind membarrier mincore mkdir mkdirat mmap
mprotect mremap msync munmap nanosleep newfstatat pause pipe pipe2 poll ppoll pread64 preadv preadv2
pselect6 pwrite64 pwritev pwritev2 read readlink readlinkat readv recvfrom recvmsg rename renameat
renameat2 restart_syscall rmdir rseq rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn
rt_sigsuspend rt_sigtimedwait sched_get_priority_max sched_get_priority_min sched_getaffinity
sched_getparam sched_getscheduler sched_yield select sendfile sendmsg sendto set_robust_list
set_tid_address setitimer setrlimit shutdown sigaltstack stat statfs statx symlink symlinkat sysinfo
tgkill time timer_create timer_delete timer_gettime timer_settime times umask uname unlink unlinkat
wait4 waitid write writev memfd_create mknod mknodat splice timerfd_create timerfd_gettime
timerfd_settime
"""
# These succeed and do nothing, so that copying a file or starting a program still works.
IGNORED = """
chmod chown fchmod fchmodat fchown fchownat flock futimesat lchown sched_setaffinity utime utimensat
utimes fchmodat2 setpriority setpgid setsid
"""
# Libraries take these errors to mean "not here", and carry on.
UNSUPPORTED = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr"
FCNTL = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD),
    *(fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_GETLK),
)
IOCTL = (
    termios.TCGETS,
    termios.FIONBIO,
    termios.FIONREAD,
    termios.FIOCLEX,
    termios.FIONCLEX,
    termios.TIOCGWINSZ,
)
PR_SET_NAME, PR_GET_NAME, PR_SET_NO_NEW_PRIVS = 15, 16, 38
CLONE_PARENT_OR_NAMESPACE = 0x7E028000

SET_MODE_FILTER, FLAG_NEW_LISTENER, FLAG_WAIT_KILLABLE = 1, 8, 32
NOTIFY_RECEIVE, NOTIFY_SEND, FLAG_CONTINUE = 0xC0502100, 0xC0182101, 1
SOCKET_CALL = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "socket")
CLONE_CALL, CLONE_THREAD = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "clone"), 0x10000

libc = ctypes.CDLL(None, use_errno=True)


def compile_filter(*, may_truncate: bool, listened: bool) -> bytes:
    """Build the filter once, since that takes longer than loading it.

    Where the grader cannot listen, forks go ahead and it counts them afterwards.
    """
    rules = seccomp.SyscallFilter(ERRNO(errno.ENOSYS))

    def add(action: int, name: str, *conditions: Arg) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # absent on some processors
            rules.add_rule(action, name, *conditions)

    for name in ALLOWED.split():
        add(ALLOW, name)
    for name in IGNORED.split():
        add(ERRNO(0), name)
    for name in UNSUPPORTED.split():
        add(ERRNO(errno.ENOTSUP), name)
    # The C library tries a local socket for many a lookup. The grader hears of the other kinds.
    add(ERRNO(errno.EACCES), "socket", Arg(0, EQ, socket.AF_UNIX))
    add(NOTIFY if listened else ERRNO(errno.EACCES), "socket", Arg(0, NE, socket.AF_UNIX))
    add(ALLOW, "fallocate", Arg(1, EQ, 0))
    if may_truncate:
        add(ALLOW, "truncate")
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate the file.
        add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    for command in FCNTL:
        add(ALLOW, "fcntl", Arg(1, EQ, command))
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):  # a real lock could block a classmate
        add(ERRNO(0), "fcntl", Arg(1, EQ, command))
    for request in IOCTL:
        add(ALLOW, "ioctl", Arg(1, EQ, request))
    for option in (PR_SET_NAME, PR_GET_NAME):
        add(ALLOW, "prctl", Arg(0, EQ, option))
    add(ALLOW, "prlimit64", Arg(0, EQ, 0))
    stream = Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)  # a datagram pair can send anywhere
    add(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), stream)
    # The grader counts each new process or thread. RLIMIT_NPROC is per user, and exempts root.
    fork = NOTIFY if listened else ALLOW
    add(fork, "clone", Arg(0, MASKED_EQ, CLONE_PARENT_OR_NAMESPACE, 0))
    add(fork, "fork")
    add(fork, "vfork")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def load_filter(program: bytes, flags: int) -> int:
    """Apply the filter. With `FLAG_NEW_LISTENER`, gives the descriptor on which calls wait."""
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    number = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")
    listener = libc.syscall(number, SET_MODE_FILTER, flags, header)
    if listener < 0:
        raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")
    return listener


def best_flags() -> int:
    """Linux 5.19 added the second flag, and WSL2's mirrored networking allows no listener."""
    allow_all = struct.pack("HBBI", 0x06, 0, 0, 0x7FFF0000)

    def attempt(flags: int) -> None:
        libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        load_filter(allow_all, flags)

    options = (FLAG_NEW_LISTENER | FLAG_WAIT_KILLABLE, FLAG_NEW_LISTENER)
    return next((flags for flags in options if works(partial(attempt, flags))), 0)


def works(restriction: Callable[[], object]) -> bool:
    """Try it in a copy of this process, since it cannot be undone."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0
    try:
        restriction()
        os._exit(0)
    finally:
        os._exit(1)


def signal_only_self() -> None:
    """Stand in for Landlock's signal scope, which came with Linux 6.12."""
    rules = seccomp.SyscallFilter(ALLOW)
    for name in ("kill", "tgkill"):
        rules.add_rule(ERRNO(errno.EPERM), name, Arg(0, NE, os.getpid()))
    rules.load()


def answer(listener: int, before_fork: Callable[[bool], None]) -> bool:
    """Let a waiting fork go on, or refuse a waiting socket. Returns whether it was a socket.

    `before_fork` is told whether only a thread is being started.
    """
    request, is_socket = bytearray(80), False
    with suppress(FileNotFoundError):  # the caller was interrupted, or is gone
        fcntl.ioctl(listener, NOTIFY_RECEIVE, request)
        call, flags = struct.unpack_from("=i12xQ", request, 16)
        is_socket = call == SOCKET_CALL
        if not is_socket:
            before_fork(call == CLONE_CALL and bool(flags & CLONE_THREAD))
        reply = (0, -errno.EACCES, 0) if is_socket else (0, 0, FLAG_CONTINUE)
        fcntl.ioctl(listener, NOTIFY_SEND, request[:8] + struct.pack("qiI", *reply))
    return is_socket
