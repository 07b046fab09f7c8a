"""Marks given by hand, and the rubrics behind them.

Points and comments are in nbgrader's tables, and those are the truth. Beside them we keep who gave
a mark and by which items, which holds only while the points are still the ones that we wrote.
"""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, replace

import sqlalchemy as sql

from autograder.assignment.rubrics import Item, Rubric
from autograder.gradebook.database import GRADE

MARKING = sql.MetaData()  # these tables are made when the marking page is first served
HAND_MARK = sql.Table(
    "probbook_hand_mark",
    MARKING,
    sql.Column("grade_id", sql.String(32), primary_key=True),
    sql.Column("assignment", sql.String(128), nullable=False, index=True),
    sql.Column("question", sql.Text, nullable=False),
    sql.Column("student", sql.String(128), nullable=False),
    sql.Column("mark", sql.Text, nullable=False),
)
RUBRIC = sql.Table(
    "probbook_rubric",
    MARKING,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("question", sql.String(260), primary_key=True),
    sql.Column("items", sql.Text, nullable=False),
    sql.Column("listed", sql.Text, nullable=False),  # the master's items, when last taken from it
)


@dataclass(frozen=True)
class Ticks:
    """How a mark was made from a rubric."""

    chosen: tuple[str, ...]
    offered: tuple[str, ...]  # an item that was added later was not missed
    offset: float  # the points that come from no item

    def points(self, rubric: Rubric, out_of: float) -> float:
        return round(min(max(self.offset + rubric.worth(self.chosen), 0.0), out_of), 6)


@dataclass(frozen=True)
class HandMark:
    """All that people have put on one answer."""

    points: float | None = None
    extra: float | None = None
    comment: str = ""
    needs_marking: bool = False
    ticks: Ticks | None = None
    marker: str = ""  # empty if the points were given with nbgrader's tools
    time: str = ""
    work: str = ""  # a digest of the answer that the marker saw

    @property
    def decision(self) -> tuple[object, ...]:
        """What was decided, whoever decided it. Revaluing an item leaves this as it is."""
        return self.ticks or self.points, self.extra, self.comment, self.needs_marking

    def numbers(self, rubric: Rubric) -> list[int]:
        """Of the items that are ticked."""
        chosen = self.ticks.chosen if self.ticks else ()
        return [number for number, item in enumerate(rubric.items, 1) if item.id in chosen]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "HandMark":
        fields = json.loads(text)
        if ticks := fields["ticks"]:
            fields["ticks"] = Ticks(
                tuple(ticks["chosen"]), tuple(ticks["offered"]), ticks["offset"]
            )
        return cls(**fields)

    def with_record(self, text: str | None) -> "HandMark":
        """Add what we stored about this mark, if it is still about this mark."""
        ours = HandMark.from_json(text) if text else None
        if ours is None or ours.points != self.points:
            return self
        return replace(self, ticks=ours.ticks, marker=ours.marker, time=ours.time, work=ours.work)


@dataclass(frozen=True)
class Grounds:
    """What stands behind a hand mark, for the student's feedback and the report."""

    marker: str
    work: str
    offered: tuple[Item, ...]
    missed: tuple[Item, ...]  # those that cost points


def items_to_json(rubric: Rubric) -> str:
    return json.dumps([asdict(item) for item in rubric.items])


def items_from_json(text: str) -> Rubric:
    return Rubric(tuple(Item(**fields) for fields in json.loads(text)))


def _grounds(mark: HandMark, rubric: Rubric) -> Grounds:
    ticks = mark.ticks or Ticks((), (), 0)
    offered = tuple(item for item in rubric.items if item.id in ticks.offered)
    missed = tuple(item for item in offered if (item.id in ticks.chosen) == (item.points <= 0))
    return Grounds(mark.marker, mark.work, offered, missed)


def read_grounds(db: sql.Connection, assignment: str) -> defaultdict[str, dict[str, Grounds]]:
    """By student, and then by `cell_key`."""
    found: defaultdict[str, dict[str, Grounds]] = defaultdict(dict)
    if not sql.inspect(db).has_table(HAND_MARK.name):
        return found
    stored = db.execute(RUBRIC.select().filter_by(assignment=assignment)).mappings()
    rubrics = {row["question"]: items_from_json(row["items"]) for row in stored}
    query = sql.select(HAND_MARK, GRADE.c.manual_score).filter_by(assignment=assignment)
    for row in db.execute(query.join(GRADE, GRADE.c.id == HAND_MARK.c.grade_id)):
        mark = HandMark(row.manual_score).with_record(row.mark)
        if mark.marker and mark.points is not None:
            found[row.student][row.question] = _grounds(mark, rubrics.get(row.question, Rubric()))
    return found
