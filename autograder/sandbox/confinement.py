"""Lock a freshly forked process into its folder, with Landlock, seccomp and resource limits."""

import ctypes
import os
import resource
import struct
from pathlib import Path

import psutil
from py_landlock import AccessFs, Landlock, get_abi_version

from autograder.sandbox import syscalls
from autograder.sandbox.folders import Folders
from autograder.sandbox.policy import Policy

TRUNCATE_ABI, SIGNAL_SCOPE_ABI = 3, 6
PR_SET_CHILD_SUBREAPER = 36
CAPABILITY_VERSION_3 = 0x20080522
OPEN_FILES = 1024

READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
READ_FOLDER = READ_FILE | AccessFs.READ_DIR
DEVICES = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV
OWN_FOLDER = AccessFs(sum(AccessFs)) & ~DEVICES


def adopt_orphans() -> None:
    """Keep descendants in this process's tree, where they are counted, when their parent ends."""
    syscalls.libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _drop_capabilities() -> None:
    if syscalls.libc.capset(struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24)):
        raise OSError(ctypes.get_errno(), "could not drop root's capabilities")


def limit_resources(policy: Policy) -> None:
    # Unlike a cap on address space, a cap on data leaves room to map a large library's code.
    memory = psutil.Process().memory_info().data + policy.memory_bytes
    for kind, most in (
        (resource.RLIMIT_DATA, memory),
        (resource.RLIMIT_FSIZE, policy.disk_bytes + 2**20),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        capped = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (capped, capped))


def _rules(scoped: bool) -> Landlock:
    rules = Landlock(strict=False)
    return rules if scoped else rules.allow_all_scope()


def _limit_tasks(policy: Policy) -> None:
    """Stop a flood of forks between two of the grader's counts. It does not bind root."""
    ceiling = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
    most = running + policy.processes * (1 + (os.cpu_count() or 1))
    resource.setrlimit(
        resource.RLIMIT_NPROC, (most, most) if not 0 <= ceiling < most else (ceiling, ceiling)
    )


class Confinement:
    """Prepared once, then applied by each child after the fork."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        version = get_abi_version()
        # Some of Red Hat's kernels give a version that has scopes, and then refuse them.
        self.scopes_signals = version >= SIGNAL_SCOPE_ABI and syscalls.works(_rules(True).apply)
        self.flags = syscalls.best_flags()
        self.program = syscalls.compile_filter(
            may_truncate=version >= TRUNCATE_ABI, listened=bool(self.flags)
        )
        self.files = _rules(self.scopes_signals)
        for path in policy.readable:
            self.files.add_path_rule(path, access=READ_FOLDER if path.is_dir() else READ_FILE)
        self.files.add_path_rule(
            os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
        )

    def apply(self, folders: Folders) -> int | None:
        """Confine this process for good. Returns the descriptor on which its forks are approved."""
        limit_resources(self.policy)
        if not self.flags:
            _limit_tasks(self.policy)
        adopt_orphans()
        self.files.allow_read("/proc/self").add_path_rule(
            folders.refusals, access=AccessFs.WRITE_FILE
        )
        for folder in folders.writable:
            self.files.add_path_rule(folder, access=OWN_FOLDER)
        self.files.apply()
        _drop_capabilities()
        if not self.scopes_signals:
            syscalls.signal_only_self()
        return syscalls.load_filter(self.program, self.flags) or None
