"""Excuses, and questions made void or rescaled. Each is kept with its reason, even once undone.

They change how marks are added up, and never a mark itself.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum

import sqlalchemy as sql

from autograder.gradebook.database import ADJUSTMENT
from autograder.gradebook.roster import Roster
from autograder.results import Mark


class Kind(StrEnum):
    EXCUSED = "excused"
    RESCALED = "rescaled"  # to `points`; 0 makes the question void
    FULL_MARKS = "full marks"
    UNDONE = "undone"


@dataclass(frozen=True)
class Adjustment:
    kind: Kind
    assignment: str
    student: str  # or nothing, for the whole class
    question: str  # its `cell_key`; or nothing, for the whole assignment
    reason: str
    points: float | None = None
    day: str = field(default_factory=lambda: date.today().isoformat())

    @property
    def in_words(self) -> str:
        question = self.question.partition("/")[2]
        subject = " ".join(filter(None, (self.student, question)))
        what = {
            Kind.EXCUSED: f"{self.student} is excused from {question or self.assignment}",
            Kind.RESCALED: f"{question} counts for {self.points or 0:g} points"
            if self.points
            else f"{question} is void",
            Kind.FULL_MARKS: f"everyone has full marks for {question}",
            Kind.UNDONE: f"{subject} counts as usual again",
        }
        return f"{what[self.kind]}: {self.reason} ({self.day})"


def add_adjustment(db: sql.Connection, adjustment: Adjustment) -> None:
    db.execute(ADJUSTMENT.insert(), vars(adjustment) | {"kind": adjustment.kind.value})


def read_adjustments(db: sql.Connection, assignment: str) -> list[Adjustment]:
    """All that were ever made, oldest first."""
    rows = db.execute(ADJUSTMENT.select().filter_by(assignment=assignment).order_by("id"))
    return [
        Adjustment(Kind(r.kind), r.assignment, r.student, r.question, r.reason, r.points, r.day)
        for r in rows
    ]


def in_force(history: Iterable[Adjustment]) -> list[Adjustment]:
    latest = {(each.student, each.question): each for each in history}
    return [each for each in latest.values() if each.kind is not Kind.UNDONE]


@dataclass(frozen=True)
class Weighting:
    """How one assignment's questions are added up."""

    points: dict[str, float]  # in the master, by `cell_key`
    worth: dict[str, float]  # as they count
    given: frozenset[str]  # the questions for which everyone has full marks

    @classmethod
    def of(cls, points: dict[str, float], adjustments: Sequence[Adjustment]) -> "Weighting":
        known = [each for each in adjustments if each.question in points]
        rescaled = {a.question: a.points or 0 for a in known if a.kind is Kind.RESCALED}
        given = frozenset(a.question for a in known if a.kind is Kind.FULL_MARKS)
        return cls(points, points | rescaled, given)

    @property
    def out_of(self) -> float:
        return sum(self.worth.values())

    def left_after(self, excused: Collection[str]) -> float:
        return sum(worth for key, worth in self.worth.items() if key not in excused)

    def weighed(self, mark: Mark, excused: Collection[str]) -> Mark:
        """The other questions of an excused student count for more, to make up the total."""
        key, points = mark.key, self.points[mark.key]
        weight = self.worth[key] / points if points else 1
        if key in excused or key in self.given:
            weight = 0
        elif excused:
            weight *= self._stretch(excused)
        if weight == 1:
            return mark
        return replace(mark, weight=weight, needs_marking=mark.needs_marking and weight > 0)

    def _stretch(self, excused: Collection[str]) -> float:
        return self.out_of / left if (left := self.left_after(excused)) else 1

    def counted(self, mark: Mark, excused: Collection[str]) -> float:
        """What a weighed mark adds to the total."""
        if mark.key in self.given and mark.key not in excused:
            return self.worth[mark.key] * self._stretch(excused)
        return (mark.score or 0) * mark.weight

    def notes(self, marks: Iterable[Mark], excused: Collection[str]) -> list[str]:
        """For the student. The reasons are for staff."""
        notes = []
        for mark in marks:
            title, worth = f"“{mark.title}”", self.worth[mark.key]
            if mark.key in excused:
                notes.append(f"You were excused from {title}; the rest is scaled up in its place.")
            elif mark.key in self.given:
                notes.append(f"Everyone was given full marks for {title}.")
            elif worth != mark.points and worth:
                notes.append(f"{title} is marked out of {mark.points:g}, and counts for {worth:g}.")
            elif worth != mark.points:
                notes.append(f"{title} was withdrawn, and counts for no one.")
        return notes


@dataclass(frozen=True)
class Excuse:
    """What one folder's work is excused from. A group has one mark, so it shares its members'."""

    questions: frozenset[str] = frozenset()
    members: tuple[str, ...] = ()  # those who are excused from the whole assignment
    is_whole: bool = False  # nothing is left to mark
    reasons: str = ""


class Adjustments:
    """Those in force for one assignment, whose questions have these `points` in the master."""

    def __init__(
        self, db: sql.Connection, assignment: str, points: dict[str, float], roster: Roster
    ) -> None:
        self.assignment, self.roster = assignment, roster
        current = in_force(read_adjustments(db, assignment))
        self.weighting = Weighting.of(points, current)
        self._excuses: dict[str, dict[str, str]] = defaultdict(dict)  # by student and question
        for each in current:
            if each.kind is Kind.EXCUSED and each.question in ("", *points):
                for student in roster.matches(each.student)[:1]:
                    self._excuses[student.id][each.question] = each.reason

    @property
    def wholly_excused(self) -> set[str]:
        return {id_ for id_, questions in self._excuses.items() if "" in questions}

    def excuse(self, folder: str) -> Excuse:
        owner = self.roster.owner(self.assignment, folder)
        members = [member.id for member in self.roster.members(self.assignment, folder)]
        theirs = {id_: self._excuses[id_] for id_ in (owner.id, *members) if id_ in self._excuses}
        if not theirs:
            return Excuse()
        questions = frozenset(question for each in theirs.values() for question in each if question)
        excused = [id_ for id_ in members if "" in theirs.get(id_, ())]
        is_whole = (
            excused == members
            or (owner.id not in members and "" in theirs.get(owner.id, ()))
            or bool(questions and not self.weighting.left_after(questions))
        )
        reasons = dict.fromkeys(reason for each in theirs.values() for reason in each.values())
        return Excuse(
            questions, tuple(members if is_whole else excused), is_whole, "; ".join(reasons)
        )

    def counts(self, folder: str, key: str) -> bool:
        """Whether a mark for this question would make any difference."""
        excuse, weighting = self.excuse(folder), self.weighting
        is_void = weighting.points.get(key) and not weighting.worth[key]
        return not (excuse.is_whole or key in excuse.questions or key in weighting.given or is_void)
