"""What a sandbox may read and use."""

import math
import os
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

SYSTEM = """
/usr /bin /lib /lib64 /sbin /nix/store /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime
/etc/mime.types /etc/os-release /etc/timezone /dev/random /dev/urandom /dev/zero /proc/cpuinfo
/proc/meminfo /proc/stat /sys/devices/system/cpu /etc/passwd /etc/group /etc/nsswitch.conf
/etc/debian_version /etc/lsb-release /etc/ssl/certs /etc/ssl/openssl.cnf /proc/loadavg /proc/uptime
/proc/version
"""


@dataclass(frozen=True)
class Policy:
    confined: bool
    readable: list[Path]
    memory_bytes: int
    disk_bytes: int
    processes: int
    unprivileged: bool = False  # whether root's children change user, for want of Landlock
    closed: list[Path] = field(default_factory=list)  # what such a user must be unable to open
    deadline: float = math.inf  # by the monotonic clock, for all that the sandboxes run


def python_folders() -> Iterator[Path]:
    """The interpreter and its libraries, without the projects that they may sit in."""
    for prefix in {sys.prefix, sys.base_prefix}:
        yield from (Path(prefix, part) for part in ("bin", "lib", "lib64", "share", "pyvenv.cfg"))
    yield from map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    yield from editable_packages()


def editable_packages() -> Iterator[Path]:
    """An editable install puts a whole checkout on the path. Only its packages are needed."""
    installed = [*site.getsitepackages(), site.getusersitepackages()]
    for entry in import_path():
        if entry not in installed and not entry.startswith(f"{sys.base_prefix}/lib"):
            yield from (marker.parent for marker in Path(entry).glob("*/__init__.py"))


def import_path() -> list[str]:
    return [entry for entry in sys.path if Path(entry).is_absolute()]


def _around(path: Path, closed: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder that holds a closed one is allowed part by part."""
    if not any(folder.is_relative_to(path) for folder in closed):
        yield path
    elif path not in closed and os.access(path, os.R_OK):
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _around(child, closed)


def readable_paths(extra: Iterable[Path], closed: list[Path], private: list[Path]) -> list[Path]:
    """List what to allow.

    A `closed` folder is never allowed whole, though a library inside it is. Nothing in a
    `private` folder is allowed at all.
    """
    private = [folder.resolve() for folder in private]
    closed = [folder.resolve() for folder in closed] + private
    wanted = {path.resolve() for path in [*map(Path, SYSTEM.split()), *python_folders(), *extra]}
    allowed = {
        part
        for path in wanted
        if os.access(path, os.F_OK) and not any(map(path.is_relative_to, private))
        for part in _around(path, closed)
    }
    return sorted(path for path in allowed if allowed.isdisjoint(path.parents))
