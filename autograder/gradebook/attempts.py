"""Where each folder of submitted work came from, and the attempts that it replaced."""

import itertools
import json
import re
import shutil
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from autograder.course import Course
from autograder.files import write_atomically
from autograder.gradebook.late.times import write_receipt

ACCOUNT = "last-download.csv"
SET_ASIDE = "not-taken"  # work that arrived, but never counted


class System(StrEnum):
    """Where a student's work came from."""

    CANVAS = "Canvas"
    MOODLE = "Moodle"
    FOLDER = "folder"


@dataclass(frozen=True)
class Attempt:
    """The work that is now in a submitted folder. Dates are seconds since 1970."""

    system: System
    number: str  # Canvas's user id, Moodle's participant or group id, or the file's own name
    name: str
    digest: str = ""
    attachment: int = 0  # the highest of Canvas's ids for its files
    modified: float = 0  # the date on its files
    late: bool = False  # by Canvas's flag
    seen: list[str] = field(default_factory=list)  # the digests of this and every earlier attempt
    uploads: dict[str, str] = field(default_factory=dict)  # names of files, by Canvas's id
    as_of: float = 0  # the date of the newest download that had it
    collected: float = 0
    handed_in: float | None = None  # as last written to its timestamp.txt
    not_before: float | None = None  # set while its time is wanted: the last one known, or 0
    reasons: list[str] = field(default_factory=list)  # why it came from outside the LMS, if it did


def ledger_path(course: Course, assignment: str) -> Path:
    return course.state / "collected" / f"{assignment}.json"


def parse_attempts(text: bytes) -> dict[str, Attempt]:
    stored = json.loads(text)
    return {who: Attempt(System(fields.pop("system")), **fields) for who, fields in stored.items()}


def read_attempts(course: Course, assignment: str) -> dict[str, Attempt]:
    path = ledger_path(course, assignment)
    return parse_attempts(path.read_bytes()) if path.exists() else {}


def former_uploads(course: Course, assignment: str) -> dict[str, str]:
    """Format 1 noted the names of Canvas's attachments only in its account of the download."""
    path = course.attempts / assignment / ACCOUNT
    text = path.read_text("utf-8", errors="replace") if path.exists() else ""
    return dict(re.findall(r"_[0-9]+_([0-9]+)_([^/\n]+?\.\w+)\"?[,/]", text))


def earlier_attempts(course: Course, assignment: str, student: str) -> list[Path]:
    """The folders of the work that was replaced, oldest first."""
    kept = (course.attempts / assignment / student).glob("[0-9]*")
    return sorted((path for path in kept if path.name.isdecimal()), key=lambda p: int(p.name))


def _keep(folder: Path, shelf: Path) -> None:
    shelf.mkdir(parents=True, exist_ok=True)
    places = (shelf / str(number) for number in itertools.count(1))
    folder.rename(next(place for place in places if not place.exists()))


def _staging(course: Course) -> Path:
    return course.state / "collecting"


def _plan(course: Course) -> Path:
    return course.state / "collecting.json"


class Delivery:
    """One download's changes. None is made until all are ready, and a kill cannot lose any."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.steps: list[tuple[str, bool]] = []  # the student, and whether the work is to count
        self.times: dict[str, datetime] = {}
        shutil.rmtree(_staging(course), ignore_errors=True)

    def stage(self, student: str, contents: dict[tuple[str, ...], bytes], *, counts: bool) -> None:
        folder = _staging(self.course) / str(len(self.steps))
        folder.mkdir(parents=True)
        for parts, data in contents.items():
            path = folder.joinpath(*parts)
            if len(parts) > 1:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        self.steps.append((student, counts))

    def commit(self, attempts: dict[str, Attempt]) -> None:
        plan = {
            "assignment": self.assignment,
            "steps": self.steps,
            "times": {student: time.isoformat() for student, time in self.times.items()},
            "attempts": {student: vars(attempt) for student, attempt in attempts.items()},
        }
        write_atomically(_plan(self.course), json.dumps(plan))
        finish_delivery(self.course)


def is_delivery_unfinished(course: Course) -> bool:
    return _plan(course).exists()


def finish_delivery(course: Course) -> None:
    """Carry out the plan, if there is one, or what a killed command left of it."""
    if not is_delivery_unfinished(course):
        return
    plan = json.loads(_plan(course).read_bytes())
    name = plan["assignment"]
    for number, (student, counts) in enumerate(plan["steps"]):
        staged, folder = _staging(course) / str(number), course.submitted(name, student)
        if not staged.exists():
            continue
        if not counts:
            _keep(staged, course.attempts / name / student / SET_ASIDE)
            continue
        if folder.exists():
            _keep(folder, course.attempts / name / student)
        folder.parent.mkdir(parents=True, exist_ok=True)
        staged.rename(folder)
    for student, time in plan["times"].items():
        write_receipt(course.submitted(name, student), datetime.fromisoformat(time))
    write_atomically(ledger_path(course, name), json.dumps(plan["attempts"]))
    _plan(course).unlink()
