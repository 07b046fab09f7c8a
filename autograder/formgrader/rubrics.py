"""Change a rubric while it is in use. Every mark that was made from it follows.

A rubric is read from the master until it is first used, and from the gradebook after that. So an
edit to the master changes no mark until a person takes it over.
"""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass, replace

import sqlalchemy as sql

from autograder.assignment.rubrics import Item, Rubric
from autograder.files import digest
from autograder.formgrader.answers import read_answers
from autograder.formgrader.history import Action, Kind
from autograder.formgrader.questions import Question
from autograder.formgrader.refusals import StaleError
from autograder.gradebook.database import GRADE
from autograder.gradebook.hand_marks import RUBRIC, items_from_json, items_to_json

SAME_ITEM = 0.5  # the share of its words that a reworded item keeps


@dataclass(frozen=True)
class InUse:
    rubric: Rubric
    listed: Rubric  # the master's list, when it was last taken over

    def stored(self) -> dict[str, str]:
        return {"items": items_to_json(self.rubric), "listed": items_to_json(self.listed)}

    @classmethod
    def from_stored(cls, row: dict[str, str]) -> "InUse":
        return cls(items_from_json(row["items"]), items_from_json(row["listed"]))


def _key(question: Question) -> dict[str, str]:
    return {"assignment": question.assignment.name, "question": question.key}


def in_use(db: sql.Connection, question: Question) -> InUse:
    row = db.execute(RUBRIC.select().filter_by(**_key(question))).mappings().first()
    return InUse.from_stored(dict(row)) if row else InUse(question.listed, question.listed)


def _store(db: sql.Connection, question: Question, state: InUse) -> None:
    db.execute(RUBRIC.delete().filter_by(**_key(question)))
    db.execute(RUBRIC.insert(), _key(question) | state.stored())


def keep_rubric(db: sql.Connection, question: Question) -> Rubric:
    """The rubric, now that a mark is about to rest on it."""
    _store(db, question, state := in_use(db, question))
    return state.rubric


def item_version(item: Item | None) -> str:
    return digest(item)[:16] if item else ""


def describe(old: Rubric, new: Rubric) -> Iterator[str]:
    before = {item.id: item for item in old.items}
    for number, item in enumerate(new.items, 1):
        if (was := before.pop(item.id, None)) is None:
            yield f"item {number} added, worth {item.points:g}"
        elif was.points != item.points:
            yield f"item {number} revalued from {was.points:g} to {item.points:g}"
        elif was != item:
            yield f"item {number} reworded"
    yield from (f"“{item.text[:40]}” removed" for item in before.values())


def revising(db: sql.Connection, question: Question, new: InUse) -> Action:
    """Store the new rubric, and work out the marks that move."""
    old, changes = in_use(db, question), []
    _store(db, question, new)
    for answer in read_answers(db, question, GRADE.c.manual_score.is_not(None)):
        ticks = answer.mark.ticks
        if ticks and old.rubric.worth(ticks.chosen) != new.rubric.worth(ticks.chosen):
            points = ticks.points(new.rubric, question.points)
            if points != answer.mark.points:
                changes.append((answer, replace(answer.mark, points=points)))
    what = ", ".join(describe(old.rubric, new.rubric)) or "no item changed"
    summary = f"{what}; marks that moved: {len(changes):,}"
    return Action(Kind.RUBRIC, question, summary, changes, (old.stored(), new.stored()))


def with_item(state: InUse, item_id: str, version: str, item: Item | None) -> InUse:
    """Add or replace an item, or remove it if `item` is None."""
    items: dict[str, Item | None] = {each.id: each for each in state.rubric.items}
    if item_version(items.get(item_id)) != version:
        raise StaleError("Someone changed this item while you had it open.")
    return replace(state, rubric=Rubric(tuple(filter(None, (items | {item_id: item}).values()))))


def _recognised(old: Rubric, new: Rubric) -> Rubric:
    """The new list, in which each reworded item has the id that its ticks refer to."""

    def likeness(pair: tuple[Item, Item]) -> float:
        return difflib.SequenceMatcher(None, pair[0].text.split(), pair[1].text.split()).ratio()

    ids: dict[str, str] = {}
    for was, item in sorted(((a, b) for a in old.items for b in new.items), key=likeness)[::-1]:
        if likeness((was, item)) >= SAME_ITEM and item.id not in ids and was.id not in ids.values():
            ids[item.id] = was.id
    if len(old.items) == len(new.items):  # one that was written afresh keeps its place
        for was, item in zip(old.items, new.items, strict=True):
            if item.id not in ids and was.id not in ids.values():
                ids[item.id] = was.id
    taken = {item.id for item in old.items}
    fresh = {i.id: digest(i.id, sorted(taken))[:12] if i.id in taken else i.id for i in new.items}
    return Rubric(tuple(replace(item, id=(fresh | ids)[item.id]) for item in new.items))


def with_masters_changes(state: InUse, question: Question) -> InUse | None:
    """None if the master's list is as it was. What was changed only on the page is kept."""

    def content(rubric: Rubric) -> list[Item]:
        return [replace(item, id="") for item in rubric.items]

    if content(question.listed) == content(state.listed):
        return None
    listed = _recognised(state.listed, question.listed)
    was, ours = ({item.id: item for item in r.items} for r in (state.listed, state.rubric))
    items = []
    for item in listed.items:
        if item.id in was and item.id in ours:
            edits = {k: v for k, v in vars(item).items() if v != getattr(was[item.id], k)}
            items.append(replace(ours[item.id], **edits))
        elif item != was.get(item.id):
            items.append(item)
    added = [item for item in state.rubric.items if item.id not in was]
    return InUse(Rubric((*items, *added)), listed)
