"""List what a zip or a folder holds, without writing any of it to disk."""

import fnmatch
import io
import lzma
import os
import re
import stat
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.intake.choosing import LITTER
from autograder.limits import MB
from autograder.lms.names import Parts

DOWNLOAD_BYTES = 20 * 1024 * MB
DOWNLOAD_FILES = 200_000
ZIP_DEPTH = 4
UTF8_FLAG, ENCRYPTED_FLAG = 0x800, 0x1
# What zipfile raises for a damaged or exotic archive.
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError)
_LITTER = re.compile(
    "|".join(map(fnmatch.translate, [*LITTER, "__pycache__", ".git", ".venv", "~$*"])), re.I
)


class ArchiveError(Exception):
    """The text completes "The archive …"."""


@dataclass(frozen=True)
class Member:
    label: str  # where it lies in the download, through any zips
    parts: Parts
    size: int
    modified: float
    read: Callable[[], bytes]
    is_link: bool = False
    is_zipped: bool = False  # so its date has survived any copying

    @property
    def is_litter(self) -> bool:
        return any(map(_LITTER.match, self.parts))


def _parts(name: str) -> Parts:
    # macOS stores accents apart from their letters, and Windows tools write backslashes.
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    return tuple(part for part in name.split("/") if part not in ("", "."))


def _name(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS, among others, writes UTF-8 without saying so
            return info.filename.encode("cp437").decode()
    return info.filename


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)  # bounded, since the stated size may be false
    except (*DAMAGE, OSError) as error:
        raise ArchiveError(f"is damaged at {_name(info)} ({error})") from error


def zip_members(source: io.BufferedIOBase, label: str = "") -> list[Member]:
    try:
        archive = zipfile.ZipFile(source)
    except DAMAGE as error:
        raise ArchiveError("is not a zip file, or was cut short") from error
    members = []
    for info in archive.infolist():
        parts = _parts(name := _name(info))
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", name):
            raise ArchiveError(f"has a path that leads out of it: {name}")
        if info.flag_bits & ENCRYPTED_FLAG:
            raise ArchiveError("needs a password")
        if not info.compress_size and info.file_size:
            raise ArchiveError(f"is damaged at {name}")
        if parts and not name.endswith(("/", "\\")):
            modified = time.mktime((*info.date_time, 0, 0, -1))
            read, is_link = partial(_read, archive, info), stat.S_ISLNK(info.external_attr >> 16)
            size = info.file_size
            members.append(Member(label + name, parts, size, modified, read, is_link, True))
    return members


def inner_members(member: Member) -> list[Member]:
    return zip_members(io.BytesIO(member.read()), f"{member.label}/")


def file_member(path: Path) -> Member:
    status = path.stat()
    return Member(
        path.name, _parts(path.name)[-1:], status.st_size, status.st_mtime, path.read_bytes
    )


def folder_members(folder: Path, prefix: str = "") -> Iterator[Member]:
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        path, label = Path(entry), prefix + entry.name
        if entry.is_dir(follow_symlinks=False):
            yield from folder_members(path, f"{label}/")
        else:
            status = entry.stat(follow_symlinks=False)
            # A backslash is legal in a name here, and must not become a way out of the folder.
            parts = tuple(part for part in _parts(label) if part != "..") or ("file",)
            is_link = not stat.S_ISREG(status.st_mode)
            yield Member(label, parts, status.st_size, status.st_mtime, path.read_bytes, is_link)


@dataclass
class Allowance:
    """What may still be unpacked, counted by the sizes that the archives state."""

    size: int
    files: int

    def check(self, members: list[Member]) -> None:
        if sum(member.size for member in members) > self.size:
            raise ArchiveError(f"unpacks to more than the {self.size // MB:,} MB allowed")
        if len(members) > self.files:
            raise ArchiveError(f"holds more than the {self.files:,} files allowed")

    def spend(self, members: list[Member]) -> None:
        self.check(members)
        self.size -= sum(member.size for member in members)
        self.files -= len(members)
