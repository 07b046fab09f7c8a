"""What one student is shown about one notebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.assignment.assignment import Assignment
from autograder.assignment.rubrics import Item, read_rubric
from autograder.authoring.master import Master, Role
from autograder.gradebook.submissions import Submission
from autograder.reports.excerpts import ShownCell, comment_key, excerpt, read_notebook
from autograder.reports.markup import CODE_COLOURS, TEMPLATES
from autograder.results import Mark

LINK = re.compile(r"\[([^\]]+)\]\(([^)\s]+)\)")


@dataclass(frozen=True)
class Explanation:
    """What stands beside a mark that a person had a hand in."""

    answer: Sequence[ShownCell]
    comments: Sequence[str]  # by their keys
    missed: Sequence[Item]
    reading: Sequence[tuple[str, str]]  # titles and addresses in the book


def _explain(
    assignment: Assignment,
    submission: Submission,
    master: Master,
    cells: list[ShownCell],
    mark: Mark,
) -> Explanation:
    keys = dict.fromkeys([comment_key(master, mark.grade_id), mark.key])
    comments = [key for key in keys if key in submission.comments]
    if mark.manual is None and not comments:
        return Explanation((), (), (), ())
    slot = next(slot for slot in master.slots if slot.grade_id == mark.grade_id)
    # A task's answer is the whole notebook, which follows.
    answer = [] if slot.role is Role.TASK else excerpt(cells, master, mark.grade_id)
    grounds = submission.grounds.get(mark.key)
    has_lost = mark.manual is not None and mark.manual < mark.points and not mark.needs_marking
    # An item's own text is the answer, so one with no wording for students is left out.
    missed = [item for item in grounds.missed if item.wording] if grounds and has_lost else []
    links = {
        address: title
        for item in (() if missed else read_rubric(slot).items)
        for title, section in LINK.findall(item.wording)
        if (address := assignment.course.address(section))
    }
    return Explanation(answer, comments, missed, [(title, url) for url, title in links.items()])


def render_page(assignment: Assignment, submission: Submission, notebook: str) -> str:
    master = next(master for master in assignment.masters if master.name == notebook)
    cells, marks = [], []
    if submission.has_marks:
        marks = [mark for mark in submission.marks.values() if mark.notebook == notebook]
    if submission.has_marks and submission.result and not submission.result.fault:
        folder = assignment.course.autograded(assignment.name, submission.student)
        cells = read_notebook(folder, master)
    explanations = {m.key: _explain(assignment, submission, master, cells, m) for m in marks}
    beside_marks = {key for why in explanations.values() for key in why.comments}
    return TEMPLATES.get_template("feedback.html").render(
        assignment=assignment,
        notebook=notebook,
        submission=submission,
        marks=marks,
        explanations=explanations,
        # A self-check is not what was marked.
        cells=[cell for cell in cells if cell.grade_id not in assignment.exercises],
        comments=submission.comments,
        other_comments={
            key.removeprefix(f"{notebook}/"): key
            for key in submission.comments.keys() - beside_marks
            if key.startswith(f"{notebook}/")
        },
        code_colours=CODE_COLOURS,
        link=assignment.course.address,
    )
