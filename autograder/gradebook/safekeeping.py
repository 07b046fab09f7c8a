"""No command starts on records that are missing or damaged, or changes them without a copy."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sql

from autograder.course import Course, is_seed
from autograder.errors import CourseError
from autograder.files import hash_of, is_locked, locked
from autograder.gradebook.attempts import (
    ACCOUNT,
    finish_delivery,
    is_delivery_unfinished,
    parse_attempts,
)
from autograder.gradebook.backups import (
    EXTENSIONS,
    GRADEBOOK,
    Backup,
    back_up,
    live_path,
    read_backups,
    state_files,
)
from autograder.gradebook.database import RESULT, open_file
from autograder.gradebook.roster import parse_roster

SEED, ROSTER = "seed", "roster.json"
UNFINISHED_TERM = ".unfinished"
CHECKED = "checked"  # locked while a command works on records that it has checked and copied


def _count_results(path: Path) -> int | None:
    """None if probbook has never written to this gradebook."""
    with open_file(path) as db:
        if db.execute("select 1 from sqlite_master where name = ?", [RESULT.name]).fetchone():
            return db.execute(f"select count(*) from {RESULT.name}").fetchone()[0]
    return None


def _has_graded(course: Course) -> bool:
    """Whether probbook has left feedback here, which a term without backups has to go by."""
    for name in course.assignments():
        for student in course.students(name)[:20]:
            for page in course.feedback(name, student).glob("*.html"):
                with page.open("rb") as file:
                    if file.read(20) == b"<!doctype html><!-- ":
                        return True
    return False


def _gradebook_fault(course: Course, path: Path, last: Backup | None) -> str:
    copy = last.folder / GRADEBOOK if last and GRADEBOOK in last.hashes else None
    if not path.exists() or not path.stat().st_size:
        is_expected = copy or _has_graded(course)
        return ("is empty" if path.exists() else "is missing") if is_expected else ""
    try:
        with open_file(path) as db:
            if db.execute("pragma quick_check(1)").fetchone() != ("ok",):
                return "is damaged"
        if _count_results(path) is not None:
            return ""
        had_results = _count_results(copy) if copy and copy.exists() else _has_graded(course)
    except sqlite3.OperationalError as error:  # locked or forbidden, which no backup would mend
        raise CourseError(f"{path} cannot be opened: {error}.") from error
    except sqlite3.DatabaseError:
        return "is damaged"
    return "has been replaced by one without probbook's marks" if had_results else ""


def _state_fault(course: Course, name: str, last: Backup | None) -> str:
    path = live_path(course, name)
    if not path.exists():
        return "is missing"
    if name == EXTENSIONS:  # staff edit it, so its reader names what is wrong in it
        return ""
    if name == SEED:
        if not is_seed(path.read_bytes()):
            return "is damaged"
        is_same = not last or last.hashes.get(SEED) in (None, hash_of(path))
        return "" if is_same else "is not the one that the marks were given with"
    parse: Callable[[bytes], object] = parse_roster if name == ROSTER else parse_attempts
    try:
        parse(path.read_bytes())
    except (ValueError, TypeError, KeyError, AttributeError):
        return "is damaged"
    return ""


def find_faults(course: Course) -> dict[str, str]:
    """What is wrong with each file, by its name in a backup."""
    last, path = next(reversed(read_backups(course)), None), course.gradebook
    faults = {GRADEBOOK: _gradebook_fault(course, path, last)} if path else {}
    expected = {*state_files(course), *(last.hashes if last else ())} - {GRADEBOOK}
    expected |= {f"collected/{a.parent.name}.json" for a in course.attempts.glob(f"*/{ACCOUNT}")}
    if SEED not in expected and course.settings.seed is None and _has_graded(course):
        expected.add(SEED)
    if is_delivery_unfinished(course):  # it is about to write its own
        expected = {
            name for name in expected if live_path(course, name).exists() or "/" not in name
        }
    faults |= {name: _state_fault(course, name, last) for name in sorted(expected)}
    return {name: fault for name, fault in faults.items() if fault}


def describe(course: Course, faults: dict[str, str]) -> str:
    return " ".join(f"{live_path(course, name)} {fault}." for name, fault in faults.items())


def _advice(course: Course, faults: dict[str, str]) -> str:
    advice = "Nothing was changed."
    stray = Path(sql.make_url(f"sqlite:///{course.root / GRADEBOOK}").database or "")
    if GRADEBOOK in faults and stray != course.gradebook and stray.is_file():
        advice += f" If {stray} is this course's gradebook, move it to {course.gradebook}."
    if EXTENSIONS in faults:
        advice += " To withdraw every extension, keep the file with only its header."
    if faults.keys() - {GRADEBOOK, EXTENSIONS}:
        advice += " If this folder is a copy, bring the hidden folder .probbook from the original."
    backups = read_backups(course)
    if all(any(name in backup.hashes for backup in backups) for name in faults):
        return f"{advice} To restore from the newest backup: probbook restore latest"
    return (
        f"{advice} There is no backup here, so restore it from a copy of your own. To go on "
        "without it: probbook restore --start-afresh"
    )


def check_records(course: Course) -> None:
    if (course.past_terms / UNFINISHED_TERM).exists():
        raise CourseError("`probbook new-term` was interrupted. Run it again to finish.")
    if faults := find_faults(course):
        raise CourseError(f"{describe(course, faults)} {_advice(course, faults)}")


@contextmanager
def reading(course: Course) -> Iterator[None]:
    """For a command that only looks."""
    with locked(course.lock):
        check_records(course)
        if is_delivery_unfinished(course):
            raise CourseError("`probbook collect` was interrupted. Run it again to finish.")
        yield


@contextmanager
def changing(course: Course, command: str) -> Iterator[None]:
    """For a command that changes the records. They are copied afterwards too, so none is lost."""
    with locked(course.lock):
        check_records(course)
        finish_delivery(course)
        course.make_seed()
        back_up(course, f"before {command}")
        try:
            with locked(course.state / CHECKED):
                yield
        finally:
            (course.state / CHECKED).unlink(missing_ok=True)
        back_up(course, f"after {command}")


def _joins_another(course: Course) -> bool:
    """Wait until no command is running, or one that marking can run beside, such as `grade`."""
    while is_locked(course.lock):
        if (course.state / CHECKED).exists() and is_locked(course.state / CHECKED):
            return True
        time.sleep(0.1)
    return False


@contextmanager
def marking_session(course: Course) -> Iterator[bool]:
    """For the marking page, which runs beside other commands and so cannot hold the lock.

    Gives whether one of them is running already.
    """
    sign = course.state / "marking" / str(os.getpid())
    with locked(sign):
        if not (is_beside_another := _joins_another(course)):
            with changing(course, "marking"):
                pass
        try:
            yield is_beside_another
        finally:
            if not find_faults(course):
                back_up(course, "after marking")
    sign.unlink(missing_ok=True)


def require_no_marking(course: Course) -> None:
    if any(map(is_locked, course.state.glob("marking/*"))):
        raise CourseError("`probbook formgrader` is running in this course. Stop it first.")
