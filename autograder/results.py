"""Marks, and the record of one grading that the gradebook stores as JSON."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from autograder.errors import CourseError

FORMAT = 2  # each field added since format 1 has a default, so its records open as they are
GRADED = "graded"  # the stored status of a result that has no fault


class State(StrEnum):
    """Where one student's submission stands."""

    MARKED = "marked"
    NEEDS_MARKING = "needs marking"
    UNREADABLE = "unreadable"
    ERROR = "error"
    NOT_GRADED = "not graded"
    MISSING = "missing"
    NEEDS_TIME = "needs a time"
    EXCUSED = "excused"


class Review(StrEnum):
    """Why a person should look again at what they gave."""

    ANSWER = "the answer changed"
    POINTS = "the question's points changed"
    OVERTAKEN = "the automatic mark changed"


@dataclass(frozen=True)
class CriterionMark:
    """How an answer did on one criterion, with a failing example if one was found."""

    name: str
    points: float
    passed: bool
    problem: str = ""
    example: dict[str, str] = field(default_factory=dict)
    partial: float = 0  # for the named outputs that were right, when others were not

    @property
    def earned(self) -> float:
        return self.points if self.passed else self.partial


@dataclass(frozen=True)
class Mark:
    """One question's points: what the grader gave and why, and what a person gave."""

    notebook: str
    grade_id: str
    title: str
    points: float
    automatic: float | None  # None: only a person can mark it
    note: str = ""
    criteria: list[CriterionMark] = field(default_factory=list)
    diagnosis: str = ""
    teaches: str = ""
    signature: str = ""  # equal for wrong answers that gave equal outputs
    hints: list[str] = field(default_factory=list)  # all that is told, `diagnosis` included
    doubt: str = ""  # why the automatic points may not be the student's doing; a person decides

    # These come from the gradebook's other tables, and are not part of the JSON.
    manual: float | None = None
    extra: float | None = None
    needs_marking: bool = False
    review: tuple[Review, ...] = ()
    weight: float = 1  # what each point counts for: 0 if the question is void or excused

    @property
    def key(self) -> str:
        return cell_key(self.notebook, self.grade_id)

    @property
    def is_settled(self) -> bool:
        """Whether the automatic points can stand without a person."""
        return self.automatic is not None and not self.doubt

    @property
    def advice(self) -> list[str]:
        """What a student is told of the cause. Older records have only a diagnosis."""
        return self.hints or [self.diagnosis] * bool(self.diagnosis)

    @property
    def score(self) -> float | None:
        """What counts: a person's mark if there is one, and any extra credit."""
        given = self.automatic if self.manual is None else self.manual
        return None if given is None else given + (self.extra or 0)

    def stored(self) -> dict[str, Any]:
        fields = asdict(self)
        for name in ("manual", "extra", "needs_marking", "review", "weight"):
            del fields[name]
        fields["score"], fields["verdicts"] = fields.pop("automatic"), fields.pop("criteria")
        return fields

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> "Mark":
        criteria = [CriterionMark(**criterion) for criterion in fields.pop("verdicts")]
        return cls(automatic=fields.pop("score"), criteria=criteria, **fields)


@dataclass(frozen=True)
class Result:
    """What one grading of one submission found."""

    fingerprint: str  # of the submission and the assignment
    software: str
    fault: State | None = None  # UNREADABLE or ERROR, when there are no marks
    cause: str = ""
    repairs: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # by cell: a digest of the work under it
    blank: list[str] = field(default_factory=list)  # answer cells with no response

    @property
    def automatic_score(self) -> float | None:
        return None if self.fault else sum(mark.automatic or 0 for mark in self.marks)

    def to_json(self) -> str:
        fields = vars(self) | {"marks": [mark.stored() for mark in self.marks]}
        return json.dumps({"format": FORMAT, "status": fields.pop("fault") or GRADED, **fields})

    @classmethod
    def from_json(cls, text: str) -> "Result":
        fields: dict[str, Any] = json.loads(text)
        if fields.pop("format") > FORMAT:
            raise CourseError("This gradebook was written by a newer probbook. Upgrade to open it.")
        status, marks = fields.pop("status"), list(map(Mark.from_stored, fields.pop("marks")))
        return cls(fault=None if status == GRADED else State(status), marks=marks, **fields)


def cell_key(notebook: str, grade_id: str) -> str:
    return f"{notebook}/{grade_id}"
