"""Confinement for a container that has root but no Landlock: become a user with nothing.

File permissions then do Landlock's work. Each sandbox is another user, so that submissions which
run side by side can neither read nor signal each other.
"""

import errno
import itertools
import os
import pwd
import resource
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

import pyseccomp as seccomp

from autograder.sandbox.confinement import adopt_orphans, limit_resources
from autograder.sandbox.folders import Folders
from autograder.sandbox.policy import Policy, python_folders

USERS = range(60_600, 61_100)  # within a container's 65,536, and clear of those that systemd lends
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock", "/dev/mqueue")
REFUSED = (
    *("socket", "io_uring_setup"),  # the network
    *("setsid", "setpgid"),  # leaving the process group, which is killed as a whole
    *("shmget", "semget", "msgget", "add_key", "keyctl"),  # leaving a message for a later sandbox
)


def _sweep(users: set[int]) -> None:
    """Remove what ended sandboxes left behind. It might be a copy of a hidden test."""
    for path in itertools.chain.from_iterable(Path(name).glob("*") for name in SHARED_FOLDERS):
        with suppress(FileNotFoundError):
            if path.lstat().st_uid in users:
                shutil.rmtree(path, ignore_errors=True)  # which follows no link
                path.unlink()


def _check_reach(closed: list[Path], needed: list[Path]) -> None:
    for path in closed:
        if os.access(path, os.R_OK) or os.access(path, os.X_OK):
            raise PermissionError(f"every user can open {path}; close it with chmod 700")
    for path in needed:
        if not os.access(path, os.R_OK):
            raise PermissionError(f"only root can read {path}; install Python and probbook in /opt")


class Unprivileged:
    """Prepared once in the zygote, then applied by each child after the fork."""

    def __init__(self, policy: Policy, scratch: Path) -> None:
        self.policy, self.scratch = policy, scratch
        self.needed = [path for path in python_folders() if path.is_dir()]
        self.needed = [path for path in self.needed if not path.is_relative_to(scratch)]
        self.users = sorted(set(USERS) - {account.pw_uid for account in pwd.getpwall()})
        self.turn = secrets.randbelow(len(self.users))  # apart from another grader's
        self.user, self.idle = 0, set[int]()
        self.zygote = os.getpid()
        os.register_at_fork(before=self._choose_user)
        adopt_orphans()

    def _choose_user(self) -> None:
        """A user is busy for as long as a sandbox's folder has its group."""
        if os.getpid() != self.zygote:
            return
        self.idle = set(self.users)
        for folder in self.scratch.iterdir():
            with suppress(FileNotFoundError):
                self.idle.discard(folder.stat().st_gid)
        for _ in self.users:
            self.turn = (self.turn + 1) % len(self.users)
            if (user := self.users[self.turn]) in self.idle:
                self.user = user
                return
        self.user = 0

    def apply(self, folders: Folders) -> None:
        if not (user := self.user):
            raise OSError("too many sandboxes run at once; lower --jobs")
        _sweep(self.idle)
        for path in folders.root.rglob("*"):
            os.chown(path, user, user, follow_symlinks=False)
        # It stays root's, or the code could swap a folder in it for a link that root would follow.
        os.chown(folders.root, 0, user)
        folders.root.chmod(0o710)
        limit_resources(self.policy)
        adopt_orphans()
        resource.setrlimit(resource.RLIMIT_NPROC, (self.policy.processes, self.policy.processes))
        os.umask(0o077)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        _check_reach(self.policy.closed, self.needed)
        rules = seccomp.SyscallFilter(seccomp.ALLOW)  # loading it also disarms set-user-id programs
        for name in REFUSED:
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
                rules.add_rule(seccomp.ERRNO(errno.EACCES), name)
        rules.load()
