"""What the hand marks on one question show: the items that were missed, and how markers differ."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.assignment.rubrics import Item
from autograder.gradebook.hand_marks import Grounds
from autograder.gradebook.submissions import Submission

# A difference is pointed out if it is this many standard errors, over this many answers.
STANDS_OUT, ENOUGH = 3, 10


@dataclass(frozen=True)
class Tendency:
    """One marker on one question. The queue's order is random, so their shares are comparable."""

    marker: str
    answers: int
    mean: float
    difference: float | None  # from the mean of the other markers' marks
    error: float | None  # the standard error of that

    @property
    def stands_out(self) -> bool:
        if self.difference is None or self.error is None or self.answers < ENOUGH:
            return False
        return abs(self.difference) > STANDS_OUT * self.error


def _given(everyone: Sequence[Submission], key: str) -> list[tuple[float, Grounds]]:
    """The marks that stand, on answers that only a person could mark."""
    return [
        (mark.manual, grounds if mark.manual < mark.points else replace(grounds, missed=()))
        for submission in everyone
        if (grounds := submission.grounds.get(key)) and (mark := submission.marks.get(key))
        if mark.manual is not None and mark.automatic is None and not mark.needs_marking
    ]


def _tendency(marker: str, own: list[float], others: list[float]) -> Tendency:
    mean = statistics.fmean(own)
    difference, error = mean - statistics.fmean(others) if others else None, None
    if min(len(own), len(others)) > 1:
        error = math.sqrt(sum(statistics.variance(marks) / len(marks) for marks in (own, others)))
    return Tendency(marker, len(own), mean, difference, error)


def compare_markers(everyone: Sequence[Submission], key: str) -> list[Tendency]:
    marks: dict[str, list[float]] = defaultdict(list)
    # Identical answers were one decision, and count once.
    for marker, _, points in sorted({(g.marker, g.work, p) for p, g in _given(everyone, key)}):
        marks[marker].append(points)
    return [
        _tendency(marker, own, [p for other in marks if other != marker for p in marks[other]])
        for marker, own in marks.items()
    ]


def missed_items(everyone: Sequence[Submission], key: str) -> list[tuple[Item, int, int]]:
    """Each item, how many lost points by it, and of how many. The most missed first."""
    grounds = [each for _, each in _given(everyone, key)]
    offered = Counter(item for each in grounds for item in each.offered)
    missed = Counter(item for each in grounds for item in each.missed)
    return [(item, number, offered[item]) for item, number in missed.most_common()]
