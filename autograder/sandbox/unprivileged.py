"""Confinement for a throwaway container that has root but no Landlock: become a user with nothing.

File permissions then do Landlock's work, so whoever asks for this must first close what is secret.
"""

import errno
import os
import resource

import pyseccomp as seccomp

from autograder.sandbox.confinement import limit_resources
from autograder.sandbox.folders import Folders
from autograder.sandbox.policy import Policy

# No network, and no leaving the process group, which is killed as a whole.
REFUSED = ("socket", "setsid", "setpgid", "io_uring_setup")


def become_user(policy: Policy, user: int, folders: Folders) -> None:
    for path in [folders.root, *folders.root.rglob("*")]:
        os.chown(path, user, user, follow_symlinks=False)
    limit_resources(policy)
    resource.setrlimit(resource.RLIMIT_NPROC, (policy.processes, policy.processes))
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    rules = seccomp.SyscallFilter(seccomp.ALLOW)  # loading it also disarms set-user-id programs
    for name in REFUSED:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(seccomp.ERRNO(errno.EACCES), name)
    rules.load()
