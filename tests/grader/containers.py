"""Stand-ins for a container: a kernel that lacks some calls, and a Python that anyone can read."""

import errno
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

UNUSED = shutil.ignore_patterns("torch*", "playwright*", "nodejs*", "mypy*", "*.pth")


def need(condition, what):
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this needs {what}")


def without(*calls):
    """Make a child's kernel look as if it lacked these calls."""
    import pyseccomp as seccomp

    def load_filter():
        rules = seccomp.SyscallFilter(seccomp.ALLOW)
        for call in calls:
            rules.add_rule(seccomp.ERRNO(errno.ENOSYS), call)
        rules.load()

    return load_filter


def is_public(path):
    return path.exists() and all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:  # on another file system
        shutil.copy2(source, target)


def public_python():
    """This version of Python, from where any user can read it."""
    candidates = (Path(sys.executable).resolve(), Path(f"/usr/bin/python3.{sys.version_info[1]}"))
    return next(filter(is_public, candidates), None)


def need_root():
    need(os.geteuid() == 0 and public_python(), "root, and a Python that every user can read")


def borrow_environment(folder):
    """Make a virtual environment that has this one's libraries, and not probbook."""
    python = public_python() or sys.executable
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    libraries = Path(sysconfig.get_path("purelib"))
    if os.geteuid() == 0 and not is_public(libraries):  # as in a clone under /root
        copy = folder / "lib" / "borrowed"
        libraries = shutil.copytree(libraries, copy, ignore=UNUSED, copy_function=_link_or_copy)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(str(libraries))
    return packages
