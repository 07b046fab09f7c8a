"""Who each student is: the LMS's class list, joined to the work that has been collected.

Only the list and the groups are stored. Whose each folder is follows from them and from the names
in the downloads, so a list that is read late still puts right all that came before it.
"""

import difflib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.gradebook.attempts import Attempt, System, read_attempts
from autograder.gradebook.students import (
    Directory,
    Student,
    distinct,
    group_key,
    readable_id,
    spellings,
    unused_id,
)
from autograder.table import plain_id, simplified

FORMAT = 2
MOST_CANDIDATES = 5
Place = tuple[str, str]  # an assignment, and a folder of work on it


@dataclass(frozen=True)
class Groups:
    """Who hands in one assignment together."""

    members: dict[str, list[str]]  # ids, by the group's name
    reason: str


def labels(students: Sequence[Student]) -> str:
    more = ", …" * (len(students) > MOST_CANDIDATES)
    return ", ".join(student.label for student in students[:MOST_CANDIDATES]) + more


@dataclass(frozen=True)
class Roster:
    listed: list[Student] = field(default_factory=list)
    groups: dict[str, Groups] = field(default_factory=dict)  # by assignment
    # By assignment and folder. None stands for work that `collect` did not bring.
    work: dict[str, dict[str, Attempt | None]] = field(default_factory=dict)

    @cached_property
    def _class_list(self) -> Directory:
        return Directory(self.listed)

    @cached_property
    def worksheets(self) -> set[str]:
        """The assignments whose Moodle participants are known."""
        return {assignment for student in self.listed for assignment in student.participants}

    def _from_moodle(self, assignment: str, attempt: Attempt, namesakes: int) -> list[Student]:
        listed = self._class_list
        if assignment not in self.worksheets:
            return listed.named(attempt.name) if namesakes == 1 else []
        # A group's folder carries the group's id, which may equal a stranger's participant id.
        found, name = listed.under("participant", assignment, attempt.number), attempt.name
        if exact := [student for student in found if simplified(name) in spellings(student.name)]:
            return exact
        if listed.under("group", assignment, group_key(name)):
            return []
        # Some versions put the group's name, or a username, before the student's.
        return [s for s in found if simplified(name).endswith((*spellings(s.name), "\0"))]

    def _from_folder(self, known: Directory, folder: str, called: str) -> list[Student]:
        return (
            [student for student in known.under("id", folder.casefold()) if student.id == folder]
            or known.under("folder", folder)
            or known.under("handle", plain_id(called))
            or self._class_list.named(called)
        )

    @cached_property
    def _joined(self) -> tuple[Directory, dict[Place, Student]]:
        known, owners = Directory(self.listed), {}
        places = [(a, f, attempt) for a, work in self.work.items() for f, attempt in work.items()]
        names = Counter((a, attempt.name) for a, _, attempt in places if attempt)
        # The LMS's numbers come first, so that a plain name can be matched against them.
        places.sort(key=lambda place: not place[2] or place[2].system is System.FOLDER)
        for assignment, folder, attempt in places:
            attempt = attempt or Attempt(System.FOLDER, folder, "")
            if attempt.system is System.CANVAS:
                found = known.under("canvas", attempt.number)
            elif attempt.system is System.MOODLE:
                found = self._from_moodle(assignment, attempt, names[assignment, attempt.name])
            else:
                found = self._from_folder(known, folder, attempt.number)
            if len(found) == 1:
                owner = found[0]
            else:
                canvas = attempt.number if attempt.system is System.CANVAS else ""
                own_id = unused_id(folder, {folder.casefold()} if folder in known.students else ())
                owner = known.add(Student(own_id, attempt.name, canvas))
            owners[assignment, folder] = owner
            known.note(owner, "folder", folder)
            if attempt.system is System.MOODLE:
                known.note(owner, "participant", assignment, attempt.number)
                known.note(owner, "any participant", attempt.number)
                known.note(
                    owner, "folder", readable_id(attempt.system, attempt.number, attempt.name)
                )
            elif attempt.system is System.FOLDER:
                known.note(owner, "folder", attempt.number)
        return known, owners

    @property
    def students(self) -> Mapping[str, Student]:
        """Everyone, by id: those on the class list, and those known only from their work."""
        return self._joined[0].students

    def is_listed(self, student: Student) -> bool:
        return student.id in self._class_list.students

    def owner(self, assignment: str, folder: str) -> Student:
        """Whom a folder is named for. A Moodle group's is named for no one on the class list."""
        return self._joined[1].get((assignment, folder)) or self.students.get(
            folder, Student(folder)
        )

    def participant(self, assignment: str, number: str) -> Student | None:
        """Who has this number in the assignment's worksheet."""
        return next(iter(self._class_list.under("participant", assignment, number)), None)

    def on_canvas(self, number: str) -> Student | None:
        return next(iter(self._joined[0].under("canvas", number)), None)

    @cached_property
    def _groups_of(self) -> dict[Place, list[Student]]:
        """By assignment, and by a member's id or else the group's name after a slash."""
        found: dict[Place, list[Student]] = {}
        for assignment, groups in self.groups.items():
            for name, ids in groups.members.items():
                members = distinct(student for id_ in ids for student in self.matches(id_))
                keys = [f"/{group_key(name)}", *(student.id for student in members)]
                found |= {(assignment, key): members for key in keys}
        return found

    def members(self, assignment: str, folder: str) -> list[Student]:
        """Everyone who gets the mark for the work in this folder."""
        owner, attempt = self.owner(assignment, folder), self.work.get(assignment, {}).get(folder)
        if given := self._groups_of.get((assignment, owner.id)):
            return given
        if attempt is None or self.is_listed(owner):
            return [owner]
        name = group_key(attempt.name)
        return (
            self._groups_of.get((assignment, f"/{name}"))
            or self._class_list.under("group", assignment, name)
            or [owner]
        )

    @cached_property
    def _folders(self) -> dict[Place, list[str]]:
        found = defaultdict(list)
        for (assignment, folder), owner in self._joined[1].items():
            for student in distinct([owner, *self.members(assignment, folder)]):
                found[assignment, student.id].append(folder)
        return found

    def folders(self, assignment: str, student: Student) -> list[str]:
        """The work that counts for this student, a group's included. Two folders are a fault."""
        return self._folders.get((assignment, student.id), [])

    def doubt(self, assignment: str, folder: str) -> str:
        """Why a folder from Moodle cannot be given to the participant whose number it carries."""
        attempt = self.work.get(assignment, {}).get(folder)
        if not attempt or attempt.system is not System.MOODLE:
            return ""
        rival = self.participant(assignment, attempt.number)
        if not rival or any(map(self.is_listed, self.members(assignment, folder))):
            return ""
        return (
            f"The folder {attempt.name}_{attempt.number} is not participant {attempt.number}'s, "
            f"who is {rival.name}, and no group in the worksheet has its name. If a name has "
            "changed, download the work again and collect it. If it is a group's, name its members "
            f"with: probbook groups {assignment} FILE"
        )

    def matches(self, text: str, assignment: str = "", *, surely: bool = False) -> list[Student]:
        """Whom this could mean: an id here, the LMS's number, a login, an address or a name.

        Only the class list can `surely` show that a name is one student's alone.
        """
        known, handle = self._joined[0], plain_id(text)
        numbered = known.under("participant", assignment, handle)
        return (
            ([known.students[text]] if text in known.students else [])
            or known.under("id", handle)
            or known.under("folder", text)
            or distinct([*known.under("handle", handle), *numbered])
            or known.under("any participant", handle)
            or (self._class_list if surely else known).named(text)
        )

    @cached_property
    def from_lms(self) -> set[str]:
        """The ids of those whom an LMS has named, in a list or a download."""
        return {student.id for student in self.listed} | {
            self.owner(assignment, folder).id
            for assignment, work in self.work.items()
            for folder, attempt in work.items()
            if attempt and attempt.system is not System.FOLDER
        }

    @cached_property
    def _descriptions(self) -> dict[str, str]:
        return {
            student.id: " ".join(map(simplified, [student.id, student.name, *student.logins]))
            for student in self.students.values()
            if student.id in self.from_lms
        }

    def candidates(self, text: str) -> list[Student]:
        """Those from the LMS who share a word or a number with a name that matches no one."""
        words = re.findall(r"[^\W\d_]{2,}|\d{2,}", text.casefold())
        shared = Counter(
            id_ for word in words for id_, said in self._descriptions.items() if word in said
        )
        best = max(shared.values(), default=0)
        return [self.students[id_] for id_, count in shared.items() if count == best]

    def near(self, text: str) -> list[Student]:
        """The `candidates`, and those for whom it could be a typing slip. Slow, so for errors."""
        handles = {
            handle: student
            for student in self.students.values()
            for handle in (student.id, student.canvas, *student.logins)
        }
        close = difflib.get_close_matches(text.casefold(), handles, MOST_CANDIDATES, 0.75)
        return distinct([*self.candidates(text), *map(handles.__getitem__, close)])

    def find(self, text: str, assignment: str = "", where: str = "") -> Student:
        """The one student whom `text` means. Anything less is refused, with the candidates."""
        found, start = self.matches(text, assignment), f"{where}: " * bool(where)
        if len(found) == 1:
            return found[0]
        if found:
            raise CourseError(f"{start}{text!r} could be {labels(found)}. Give one of these ids.")
        near = self.near(text)
        hint = f" Is it {labels(near)}?" if near else ""
        raise CourseError(
            f"{start}{text!r} is no one on the roster.{hint} To add students from the LMS's "
            "gradebook or worksheet: probbook roster FILE"
        )

    def with_work(self, assignment: str, attempts: Mapping[str, Attempt]) -> "Roster":
        return replace(
            self, work=self.work | {assignment: {**self.work.get(assignment, {}), **attempts}}
        )

    def _already_listed(self, row: Student, is_only_one: bool) -> Student | None:
        listed = self._class_list
        found = distinct(s for login in row.logins for s in listed.under("login", plain_id(login)))
        if row.canvas:
            found = listed.under("canvas", row.canvas) or [s for s in found if not s.canvas]
        numbered = [
            s for pair in row.participants.items() for s in listed.under("participant", *pair)
        ]
        namesakes = listed.named(row.name) if is_only_one else []
        # With a login on both sides that differs, the name or the number is someone else's.
        possible = [
            student
            for student in numbered or namesakes
            if not (student.canvas and row.canvas)
            and not (student.logins and row.logins and bool(student.canvas) == bool(row.canvas))
        ]
        found = found or possible
        return found[0] if len(found) == 1 else None

    def with_list(self, rows: Sequence[Student]) -> tuple["Roster", list[Student]]:
        """Add a sheet's students, and say who each row is. No one is ever dropped."""
        names, sheets = Counter(row.name for row in rows), {a for r in rows for a in r.participants}
        numbers = {pair for row in rows for pair in row.participants.items()}
        listed = {s.id: _without(s, numbers & s.participants.items()) for s in self.listed}
        ids: list[str] = []
        matched: set[str] = set()
        for place, row in enumerate(rows):
            old = self._already_listed(row, names[row.name] == 1)
            id_ = old.id if old and old.id not in matched else f"/{place}"
            listed[id_] = _merged(listed.get(id_, Student(id_)), row, sheets)
            matched.add(id_)
            ids.append(id_)
        # Someone whose work came before the list keeps the id that it was given.
        had: dict[str, str] = {}
        if len(listed) > len(self.listed):
            for (_, folder), owner in replace(self, listed=[*listed.values()])._joined[1].items():
                had.setdefault(owner.id, folder)
        kept = {student.id.casefold() for student in self.listed}
        taken = kept | {folder.casefold() for work in self.work.values() for folder in work}
        for id_, row in zip(ids, rows, strict=True):
            if id_.startswith("/"):
                new = unused_id(had[id_], kept) if id_ in had else unused_id(row.id, taken)
                listed[id_] = replace(listed[id_], id=new)
                kept.add(new.casefold())
                taken.add(new.casefold())
        everyone = list(listed.values())
        wider = self if everyone == self.listed else replace(self, listed=everyone)
        return wider, [listed[id_] for id_ in ids]


def _without(student: Student, numbers: Iterable[tuple[str, str]]) -> Student:
    gone = dict(numbers)
    kept = {name: number for name, number in student.participants.items() if name not in gone}
    return replace(student, participants=kept) if gone else student


def _merged(old: Student, row: Student, sheets: set[str]) -> Student:
    return Student(
        old.id,
        row.name or old.name,
        row.canvas or old.canvas,
        list(dict.fromkeys([*row.logins, *old.logins])),
        old.participants | row.participants,
        {name: groups for name, groups in old.groups.items() if name not in sheets} | row.groups,
    )


def roster_path(course: Course) -> Path:
    return course.state / "roster.json"


def parse_roster(text: bytes) -> Roster:
    stored = json.loads(text)
    if stored["format"] > FORMAT:
        raise CourseError("This roster was written by a newer probbook. Upgrade to open it.")
    groups = {name: Groups(**fields) for name, fields in stored["groups"].items()}
    return Roster([Student(**fields) for fields in stored["students"]], groups)


def read_roster(course: Course) -> Roster:
    path = roster_path(course)
    work: dict[str, dict[str, Attempt | None]] = {
        name: {**dict.fromkeys(course.students(name)), **read_attempts(course, name)}
        for name in course.assignments()
    }
    return replace(parse_roster(path.read_bytes()) if path.exists() else Roster(), work=work)


def write_roster(course: Course, roster: Roster) -> None:
    groups = {name: vars(each) for name, each in roster.groups.items()}
    stored = {"format": FORMAT, "students": list(map(vars, roster.listed)), "groups": groups}
    write_atomically(roster_path(course), json.dumps(stored))
