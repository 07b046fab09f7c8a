"""Write files so that a kill or a full disk leaves the old version, never half of the new."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


def write_atomically(path: Path, content: str | bytes, *, like: Path | None = None) -> None:
    """The file gets the permissions of the file `like`, before it holds anything."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next run overwrites what a killed one left.
    draft = path.with_name(f".{path.name}.draft")
    try:
        if like:
            draft.touch(0o600)
        with draft.open("wb") as file:
            if like:
                with suppress(PermissionError, AttributeError):  # not our group; or Windows
                    os.chown(draft, -1, like.stat().st_gid)
                shutil.copymode(like, draft)
            file.write(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_folder(new: Path, target: Path) -> None:
    """Move the finished folder `new` to `target`, on the same file system."""
    target.parent.mkdir(parents=True, exist_ok=True)
    previous = target.with_name(f".{target.name}.previous")
    if target.exists():
        shutil.rmtree(previous, ignore_errors=True)
        target.rename(previous)
    new.rename(target)
    shutil.rmtree(previous, ignore_errors=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Take turns with other commands. The system frees the lock if this process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another probbook command in this course.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def is_locked(path: Path) -> bool:
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


def hash_of(path: Path) -> str:
    with path.open("rb") as handle:
        return hashlib.file_digest(handle, "sha256").hexdigest()


def digest(*parts: object) -> str:
    """Fingerprint values whose repr is the same in every run."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def digest_files(files: Mapping[str, Path]) -> str:
    """Fingerprint files by their contents and the names given."""
    return digest([(name, hash_of(file)) for name, file in sorted(files.items())])
