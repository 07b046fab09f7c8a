"""What `excuse`, `void`, `rescale` and `groups` have in common."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from autograder.assignment.assignment import Assignment
from autograder.commands.reviewing import renew_copies
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.adjustments import (
    Adjustment,
    Adjustments,
    Kind,
    add_adjustment,
    in_force,
    read_adjustments,
)
from autograder.gradebook.database import connected
from autograder.gradebook.roster import Roster, read_roster
from autograder.gradebook.safekeeping import changing
from autograder.preparation.loading import load
from autograder.reports.feedback import refresh_feedback
from autograder.terminal import print_lines


def require_reason(arguments: Namespace) -> str:
    if not (reason := arguments.reason.strip()):
        raise CourseError("Give a reason with --reason. It is kept with the change.")
    return reason


def renew(course: Course, name: str, roster: Roster) -> None:
    if course.students(name):
        with connected(course) as engine:
            assignment = load(course, name)
            refresh_feedback(assignment, renew_copies(engine, assignment, roster), None)


def _question(assignment: Assignment, text: str) -> str:
    keys = list(assignment.graded_slots)
    found = [key for key in keys if text in (key, key.partition("/")[2])]
    if len(found) != 1:
        names = [key.partition("/")[2] for key in keys] if len(assignment.masters) == 1 else keys
        raise CourseError(
            f"{text!r} is not one question of {assignment.name}. Choose from: "
            f"{', '.join(found or names)}."
        )
    return found[0]


def adjust(
    course: Course,
    arguments: Namespace,
    kind: Kind,
    questions: Sequence[str],
    *,
    student: str = "",
    points: float | None = None,
) -> int:
    """With no `questions`, it is about the whole assignment; with no `student`, about everyone."""
    name, reason = arguments.assignment, require_reason(arguments)
    course.require(name)
    with changing(course, f"{arguments.command} {name}"):
        assignment, roster = load(course, name), read_roster(course)
        person = roster.find(student, name) if student else None
        keys = [_question(assignment, text) for text in questions] or [""]
        worth = {key: slot.points or 0 for key, slot in assignment.graded_slots.items()}
        if points and not worth[keys[0]]:
            raise CourseError(f"{questions[0]} has no points to scale. Give it some in the master.")
        made = [
            Adjustment(kind, name, person.id if person else "", k, reason, points) for k in keys
        ]
        with connected(course) as engine, engine.begin() as db:
            if arguments.undo:
                made = _undoing(made, in_force(read_adjustments(db, name)), roster)
            for adjustment in made:
                add_adjustment(db, adjustment)
            out_of = Adjustments(db, name, worth, roster).weighting.out_of
        renew(course, name, roster)
    lines = [adjustment.in_words for adjustment in made]
    for folder in roster.folders(name, person) if person and questions else ():
        if len(members := roster.members(name, folder)) > 1:
            lines.append(
                f"A group has one mark, so this holds for {', '.join(m.id for m in members)}."
            )
    print_lines(
        [*lines, f"{name} is out of {out_of:g}. Marks that were exported need exporting again."]
    )
    return 0


def _undoing(
    wanted: list[Adjustment], current: list[Adjustment], roster: Roster
) -> list[Adjustment]:
    def subject(adjustment: Adjustment) -> tuple[str, ...]:
        # It may have been made under an id that the class list has since joined to another.
        ids = [s.id for s in roster.matches(adjustment.student)] if adjustment.student else []
        return adjustment.question, *ids

    subjects = set(map(subject, wanted))
    found = [each for each in current if subject(each) in subjects]
    if subjects - set(map(subject, found)):
        raise CourseError(
            f"There is nothing of the kind to undo. See: probbook status {wanted[0].assignment}"
        )
    undone = replace(wanted[0], kind=Kind.UNDONE, points=None)
    return [replace(undone, student=each.student, question=each.question) for each in found]
