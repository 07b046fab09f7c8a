"""Put together the view of one answer: the question, the work and the form."""

from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sql

from autograder.assignment.rubrics import Rubric
from autograder.formgrader.answers import Answer, common_comments
from autograder.formgrader.entries import exact
from autograder.formgrader.history import history_of
from autograder.formgrader.office import Office
from autograder.formgrader.progress import read_progress
from autograder.formgrader.queue import Seat, claim
from autograder.formgrader.rendering import render
from autograder.formgrader.rubrics import describe, in_use, with_masters_changes
from autograder.formgrader.twins import marked_alike
from autograder.formgrader.work import (
    Work,
    differences,
    read_work,
    recall,
    submitted_files,
    text_of_last_attempt,
)
from autograder.gradebook.flags import why_flagged
from autograder.gradebook.hand_marks import HandMark
from autograder.results import Review

MOST_COMMENTS = 100


@dataclass(frozen=True)
class Form:
    """A mark as the page's fields hold it."""

    chosen: tuple[str, ...]
    none_apply: bool
    points: str
    extra: str
    comment: str

    @classmethod
    def of(cls, mark: HandMark, rubric: Rubric, out_of: float) -> "Form":
        ticks = mark.ticks
        chosen = tuple(item.id for item in rubric.items if ticks and item.id in ticks.chosen)
        is_by_items = bool(ticks and rubric.items and ticks.offset == rubric.start(out_of))
        points = "" if is_by_items else exact(mark.points)
        return cls(chosen, is_by_items and not chosen, points, exact(mark.extra), mark.comment)


def _is_replaced(work: Work) -> bool:
    """Whether the student has handed in again since this was graded."""
    answer, question = work.answer, work.answer.question
    assignment, course = question.assignment, question.assignment.course
    handed_in = assignment.work_digest(course.submitted(assignment.name, answer.student))
    if work.result is None or assignment.is_current(work.result.fingerprint, handed_in):
        return False
    # A change to the checks alters the fingerprint too, and is nothing to a marker.
    graded = course.autograded(assignment.name, answer.student) / f"{question.master.name}.ipynb"
    with suppress(FileNotFoundError):
        times = (path.stat().st_ctime for path in submitted_files(answer).values())
        return max(times, default=0) > graded.stat().st_mtime
    return False


def show_answer(db: sql.Connection, office: Office, seat: Seat, answer: Answer) -> str:
    """Also claims it for this page, unless another marker has it."""
    question, mark, work = answer.question, answer.mark, read_work(db, answer)
    state, twins = in_use(db, question), office.twins.of(db, answer)
    newer = with_masters_changes(state, question)
    is_new = mark.needs_marking and mark == HandMark(needs_marking=True)
    done = (t.mark for t in twins if t.mark.points is not None and not t.mark.needs_marking)
    precedent = next(done, None) if is_new else None
    is_flagged = mark.needs_marking and not is_new
    reviews = why_flagged(db, answer.id, question.key, question.points) if is_flagged else ()
    earlier = recall(db, mark.work) if is_flagged else None
    if earlier is None and Review.ANSWER in reviews:  # it was marked with nbgrader's tools
        earlier = text_of_last_attempt(answer)
    return render(
        "answer.html",
        question=question,
        answer=answer,
        work=work,
        rubric=state.rubric,
        masters_changes=newer and (", ".join(describe(state.rubric, newer.rubric)) or "no effect"),
        form=Form.of(precedent or mark, state.rubric, question.points),
        precedent=precedent,
        numbers=mark.numbers(state.rubric),
        reviews=reviews,
        twins=len(marked_alike(answer, twins)),
        holder=claim(db, office, seat, answer),
        progress=read_progress(db, office, question),
        differences=differences(earlier, work.text) if earlier not in (None, work.text) else [],
        is_replaced=_is_replaced(work),
        comments=common_comments(db, question, MOST_COMMENTS),
        history=history_of(db, answer),
    )
