"""`probbook restore`: mend lost or damaged records from a backup, or go back to earlier marks."""

import shutil
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import locked, write_atomically
from autograder.gradebook.backups import (
    EXTENSIONS,
    GRADEBOOK,
    Backup,
    back_up,
    copy_gradebook,
    keep_out_of_git,
    live_path,
    read_backups,
)
from autograder.gradebook.database import connected
from autograder.gradebook.roster import Roster, write_roster
from autograder.gradebook.safekeeping import (
    ROSTER,
    SEED,
    describe,
    find_faults,
    require_no_marking,
)
from autograder.terminal import columns, print_lines


def _listing(course: Course, backups: list[Backup], faults: dict[str, str]) -> Iterator[str]:
    yield from columns([[str(backup.number), backup.time, backup.occasion] for backup in backups])
    if faults:
        yield describe(course, faults)
    if not backups:
        yield f"There is no backup in {course.backups}."
    elif faults:
        yield "To mend that from the newest backup: probbook restore latest"
    else:
        yield "To put the marks back as they were in one of these: probbook restore NUMBER"


def _set_aside(course: Course, name: str) -> Iterator[str]:
    """Even a damaged file may hold marks that someone can recover."""
    path = live_path(course, name)
    # SQLite would apply a leftover journal to the restored file.
    companions = [path.with_name(path.name + end) for end in ("", "-journal", "-wal", "-shm")]
    if present := [each for each in companions if each.exists()]:
        keep_out_of_git(course.backups)
        shelf = tempfile.mkdtemp(prefix=f"damaged-{date.today()}-", dir=course.backups)
        for each in present:
            shutil.move(each, shelf)
        yield f"What was left of {path.name} is in {shelf}."


def _put_back(course: Course, backup: Backup, name: str) -> str:
    path, copy = live_path(course, name), backup.folder / name
    if name == GRADEBOOK and path.exists():
        copy_gradebook(copy, path)
    else:
        write_atomically(path, copy.read_bytes(), like=copy)
    return f"Restored {path} from backup {backup.number} ({backup.time}, {backup.occasion})."


def _start_afresh(course: Course, name: str) -> str:
    if name == GRADEBOOK:
        with connected(course):
            return "The gradebook starts empty. Grade again; marks given by hand are lost."
    if name == SEED:
        course.make_seed()
        return "There is a new seed. Grade again, and bundle again for Gradescope."
    if name == ROSTER:
        write_roster(course, Roster())
        return "The roster starts empty. Read in the class list and any groups again."
    if name == EXTENSIONS:
        write_atomically(live_path(course, name), "assignment,student,until,reason\n")
        return f"{name} starts empty. Enter the extensions again."
    write_atomically(live_path(course, name), "{}")
    return f"Collect the download of {Path(name).stem} again, to say whose each folder is."


def _mend(
    course: Course,
    backups: list[Backup],
    chosen: Backup | None,
    faults: dict[str, str],
    afresh: bool,
) -> Iterator[str]:
    """The small files describe the folders as they are now, so theirs is always the newest copy."""
    sources = {
        name: next(
            (
                b
                for b in ([chosen] if chosen and name == GRADEBOOK else backups[::-1])
                if b.has(name)
            ),
            None,
        )
        for name in faults
    }
    if not afresh and (lost := {name: faults[name] for name in faults if not sources[name]}):
        raise CourseError(
            f"{describe(course, lost)} No sound copy was found, so nothing was changed. To go on "
            "without it: probbook restore --start-afresh"
        )
    for name, source in sources.items():
        yield from _set_aside(course, name)
        yield _put_back(course, source, name) if source else _start_afresh(course, name)


def _go_back(course: Course, backup: Backup) -> Iterator[str]:
    if not backup.has(GRADEBOOK):
        raise CourseError(f"Backup {backup.number} holds no sound gradebook. Choose another.")
    # Making the next backup may drop the oldest, which may be this one.
    with tempfile.TemporaryDirectory(dir=course.backups) as folder:
        backup = replace(
            backup, folder=shutil.copytree(backup.folder, Path(folder, backup.folder.name))
        )
        back_up(course, "before restore")
        present = read_backups(course)[-1]
        yield _put_back(course, backup, GRADEBOOK)
        if backup.has(ROSTER):
            _put_back(course, backup, ROSTER)
        elif ROSTER not in backup.hashes and ROSTER in present.hashes:
            write_roster(course, Roster())
    yield f"To undo this: probbook restore {present.number}"
    yield "Submitted work is as it was. `probbook status` shows what needs grading again."


def run(course: Course, arguments: Namespace) -> int:
    course.named([])
    wanted = arguments.backup
    with locked(course.lock):
        backups, faults = read_backups(course), find_faults(course)
        if not (wanted or arguments.start_afresh):
            print_lines(_listing(course, backups, faults))
            return int(bool(faults))
        chosen = next((backup for backup in backups if str(backup.number) == wanted), None)
        if wanted not in (None, "latest") and not chosen:
            raise CourseError(f"There is no backup {wanted}. To list them: probbook restore")
        require_no_marking(course)
        lines = (
            list(_mend(course, backups, chosen, faults, arguments.start_afresh)) if faults else []
        )
        if chosen and GRADEBOOK not in faults:
            lines += _go_back(course, chosen)
        elif not faults:
            raise CourseError(
                "Nothing is missing or damaged. To go back to earlier marks, give a backup's "
                "number. To list them: probbook restore"
            )
        back_up(course, "after restore")
    print_lines(lines)
    return 0
