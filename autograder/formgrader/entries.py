"""Turn what a marker typed into a mark, or refuse it. Nothing is guessed, rounded or capped."""

import re
from dataclasses import dataclass

from autograder.assignment.rubrics import Rubric
from autograder.formgrader.answers import Answer
from autograder.formgrader.refusals import RefusedError, StaleError
from autograder.gradebook.hand_marks import HandMark, Ticks

LONGEST_COMMENT = 20_000
NUMBER = re.compile(r"[-+]?(\d{1,9}(\.\d{0,6})?|\.\d{1,6})", re.ASCII)


def read_number(text: str, what: str, least: float, most: float) -> float | None:
    """None if nothing was typed."""
    if not (text := text.strip().replace("−", "-")):
        return None
    if not NUMBER.fullmatch(text):
        raise RefusedError(f"{what}: “{text[:20]}” is not a number such as 2 or 2.5.")
    if not least <= float(text) <= most:
        raise RefusedError(f"{what}: {text} is not between {least:g} and {most:g}.")
    return float(text) + 0  # never -0.0


def exact(number: float | None) -> str:
    """As a box holds it."""
    return "" if number is None else f"{number:f}".rstrip("0").rstrip(".")


def read_text(text: str, what: str) -> str:
    if len(text) > LONGEST_COMMENT:
        raise RefusedError(f"{what} has more than {LONGEST_COMMENT:,} characters.")
    return text


@dataclass(frozen=True)
class Entry:
    """The form, as the marker left it."""

    chosen: list[str]
    offered: list[str]
    none_apply: bool
    points: str  # if typed, these count in place of the items'
    extra: str
    comment: str

    def _ticks(self, rubric: Rubric, typed: float | None, out_of: float) -> Ticks | None:
        known = [item.id for item in rubric.items]
        if not set(self.chosen) <= set(known):
            raise StaleError("An item that you ticked has been taken out of the rubric.")
        start = rubric.start(out_of)
        if not known or not (self.chosen or self.none_apply or typed == start):
            return None
        chosen = tuple(item for item in known if item in self.chosen)
        ticks = Ticks(chosen, tuple(i for i in known if i in (*self.offered, *chosen)), start)
        if typed is None or typed == ticks.points(rubric, out_of):
            return ticks
        return Ticks(ticks.chosen, ticks.offered, typed - rubric.worth(chosen))

    def as_mark(self, answer: Answer, rubric: Rubric, *, is_settled: bool) -> HandMark:
        question, comment = answer.question, read_text(self.comment, "The comment")
        points = read_number(self.points, "Points", 0, question.points)
        # More may have been given with nbgrader's tools, and can stay.
        given = answer.mark.extra or 0
        limits = min(0, given), max(question.most_extra, given)
        extra = read_number(self.extra, "Extra credit", *limits)
        if ticks := self._ticks(rubric, points, question.points):
            points = ticks.points(rubric, question.points)
        if points is None and not is_settled:
            how = "Tick the items that apply, or 0 for none" if rubric.items else "Type the points"
            raise RefusedError(f"No mark has been given. {how}.")
        if exact(points) == exact(answer.automatic):  # a third of a point has no exact spelling
            points = answer.automatic
        is_override = answer.automatic is not None and points not in (None, answer.automatic)
        if is_override and not (comment.strip() or self.chosen):
            raise RefusedError("Give a reason for changing the automatic mark, in the comment.")
        return HandMark(points, extra, comment, ticks=ticks)
