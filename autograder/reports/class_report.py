"""One page on how the class did, for the next lecture."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.assignment.assignment import Assignment
from autograder.assignment.rubrics import Item, read_notes, read_rubric
from autograder.gradebook.submissions import Submission
from autograder.reports.hand_marking import compare_markers, missed_items
from autograder.reports.markup import TEMPLATES
from autograder.results import Mark, State

BINS = 10
Group = list[tuple[str, Mark]]  # students whose answers went wrong alike


@dataclass
class Difficulty:
    key: str
    title: str
    points: float
    scores: list[float] = field(default_factory=list)
    waiting: int = 0
    failures: dict[str, int] = field(default_factory=lambda: defaultdict(int))  # by criterion

    @property
    def share(self) -> float | None:
        """The mean score, as a share of the points."""
        return statistics.fmean(self.scores) / self.points if self.scores and self.points else None

    @property
    def full(self) -> int:
        return sum(score >= self.points for score in self.scores)

    @property
    def zero(self) -> int:
        return sum(score <= 0 < self.points for score in self.scores)


def histogram(scores: Sequence[float], out_of: float) -> list[int]:
    """Counts by tenth of the points. The last bin includes full marks and anything above."""
    counts = [0] * BINS
    for score in scores:
        place = int(round(BINS * score / out_of, 9)) if out_of else 0
        counts[min(max(place, 0), BINS - 1)] += 1
    return counts


def _largest_first(groups: dict[tuple[str, str], Group], least: int) -> list[Group]:
    return sorted((g for g in groups.values() if len(g) >= least), key=len, reverse=True)


def _rubrics(assignment: Assignment) -> dict[str, tuple[str, tuple[Item, ...]]]:
    """The master's notes and items, for the questions that have either."""
    slots = assignment.graded_slots.items()
    rubrics = {key: (read_notes(slot), read_rubric(slot).items) for key, slot in slots}
    return {key: rubric for key, rubric in rubrics.items() if any(rubric)}


def render_report(assignment: Assignment, everyone: Sequence[Submission], *, staff: bool) -> str:
    """Without `staff`, the page holds no name and no rubric."""
    exercises = {
        key: Difficulty(key, slot.grade_id or "", slot.points or 0)
        for key, slot in assignment.graded_slots.items()
    }
    diagnosed: dict[tuple[str, str], Group] = defaultdict(list)
    alike: dict[tuple[str, str], Group] = defaultdict(list)
    marked = [submission for submission in everyone if submission.has_marks]
    for submission in marked:
        for mark in submission.marks.values():
            exercise = exercises[mark.key]
            exercise.title = mark.title if len(assignment.masters) == 1 else mark.key
            if mark.needs_marking:
                exercise.waiting += 1
            elif mark.score is not None:
                exercise.scores.append(mark.score)
            for criterion in mark.criteria:
                exercise.failures[criterion.name] += not criterion.passed
            if mark.diagnosis:
                diagnosed[mark.key, mark.diagnosis].append((submission.student, mark))
            elif mark.signature:
                alike[mark.key, mark.signature].append((submission.student, mark))
    scores = [submission.points_so_far for submission in marked]
    out_of = everyone[0].out_of if everyone else assignment.points
    return "<!doctype html>\n" + TEMPLATES.get_template("report.html").render(
        assignment=assignment,
        handed_in=[
            submission
            for submission in everyone
            if submission.state not in (State.MISSING, State.EXCUSED)
        ],
        scores=scores,
        median=statistics.median(scores) if scores else None,
        out_of=out_of,
        bins=histogram(scores, out_of),
        unfinished=sum(submission.total is None for submission in marked),
        exercises=exercises,
        mistakes=_largest_first(diagnosed, 1),
        groups=_largest_first(alike, 2),
        staff=staff,
        no_mark=[submission for submission in everyone if not submission.has_marks],
        to_review=[submission for submission in marked if submission.to_review],
        late=[submission for submission in everyone if submission.late_note],
        rubrics=_rubrics(assignment),
        missed={key: items for key in exercises if (items := missed_items(marked, key))},
        markers={key: rows for key in exercises if (rows := compare_markers(marked, key))},
    )
