"""Copies of the gradebook, and of the small files without which it cannot be read."""

import json
import os
import shutil
import sqlite3
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import hash_of, locked
from autograder.gradebook.database import open_file
from autograder.gradebook.late import extensions
from autograder.gradebook.roster import roster_path

GRADEBOOK, EXTENSIONS, ABOUT = "gradebook.db", extensions.FILE_NAME, "about.json"
NEWEST, DAYS = 20, 30  # the copies that are kept: the newest, and the last of each day


@dataclass(frozen=True)
class Backup:
    folder: Path
    time: str
    occasion: str
    hashes: dict[str, str]  # of its files, by name

    @property
    def number(self) -> int:
        return int(self.folder.name)

    def has(self, name: str) -> bool:
        """Whether it holds this file, as it was when copied."""
        path = self.folder / name
        return path.is_file() and hash_of(path) == self.hashes.get(name)


def live_path(course: Course, name: str) -> Path:
    """Where the file that a backup has under this name belongs."""
    places = {GRADEBOOK: course.gradebook, EXTENSIONS: course.root / EXTENSIONS}
    return places.get(name) or course.state / name


def state_files(course: Course) -> list[str]:
    paths = [course.seed_file, roster_path(course), *course.state.glob("collected/*.json")]
    return [path.relative_to(course.state).as_posix() for path in paths if path.exists()]


def read_backups(course: Course) -> list[Backup]:
    """Oldest first."""
    found = []
    for about in course.backups.glob(f"[0-9]*/{ABOUT}"):
        try:
            found.append(
                (int(about.parent.name), Backup(about.parent, **json.loads(about.read_bytes())))
            )
        except (ValueError, TypeError):
            continue  # one damaged copy must not hide the others
    return [backup for _, backup in sorted(found, key=lambda pair: pair[0])]


def copy_gradebook(source: Path, target: Path) -> None:
    """Through SQLite, which is safe while a marker is saving."""
    try:
        with open_file(source) as original, open_file(target) as copy:
            original.backup(copy)
    except sqlite3.Error as error:
        raise CourseError(f"{source} could not be copied to {target}: {error}.") from error


def keep_out_of_git(folder: Path) -> None:
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n")


def _prune(backups: list[Backup]) -> None:
    last_of_day = list({backup.time[:10]: backup for backup in backups}.values())
    for backup in backups[:-NEWEST]:
        if backup not in last_of_day[-DAYS:]:
            shutil.rmtree(backup.folder)


def _copy_records(course: Course, draft: Path) -> dict[str, str]:
    (draft / "collected").mkdir(parents=True)
    names = [n for n in (*state_files(course), EXTENSIONS) if live_path(course, n).exists()]
    for name in names:
        shutil.copy(live_path(course, name), draft / name)
    if (gradebook := course.gradebook) and gradebook.exists() and gradebook.stat().st_size:
        copy_gradebook(gradebook, draft / GRADEBOOK)
        shutil.copymode(gradebook, draft / GRADEBOOK)
        names.append(GRADEBOOK)
    return {name: hash_of(draft / name) for name in names}


def back_up(course: Course, occasion: str) -> None:
    """Copy the records, unless the newest copy is the same."""
    keep_out_of_git(course.backups)
    draft = course.backups / ".draft"
    with locked(course.backups / ".lock"):
        shutil.rmtree(draft, ignore_errors=True)
        hashes, backups = _copy_records(course, draft), read_backups(course)
        last = backups[-1] if backups else None
        if not hashes or (last and last.hashes == hashes):
            shutil.rmtree(draft)
            return
        if last and last.hashes.get(GRADEBOOK) == hashes.get(GRADEBOOK) and last.has(GRADEBOOK):
            try:  # an unchanged gradebook takes no more room
                os.link(last.folder / GRADEBOOK, draft / "same")
                (draft / "same").replace(draft / GRADEBOOK)
            except OSError:
                pass  # this file system has no links
        about = {
            "time": f"{datetime.now():%Y-%m-%d %H:%M:%S}",
            "occasion": occasion,
            "hashes": hashes,
        }
        (draft / ABOUT).write_text(json.dumps(about))
        numbers = [int(path.name) for path in course.backups.iterdir() if path.name.isdecimal()]
        draft.rename(course.backups / str(max(numbers, default=0) + 1))
        _prune(read_backups(course))
