"""`probbook export`: bring feedback up to date, then write each file that was asked for."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import sqlalchemy as sql

from autograder.assignment.assignment import Assignment
from autograder.commands.outputs import note_export, require_free, rewrite, write_output
from autograder.commands.reviewing import lateness_lines, unmatched_extensions
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.adjustments import read_adjustments
from autograder.gradebook.attempts import System
from autograder.gradebook.database import snapshot
from autograder.gradebook.late.extensions import FILE_NAME as EXTENSIONS
from autograder.gradebook.roster import Roster, read_roster
from autograder.gradebook.safekeeping import reading
from autograder.gradebook.submissions import Submission, read_submissions
from autograder.lms.exporting import Filling, fill, marks_csv
from autograder.lms.returning import pack_feedback, upload_steps
from autograder.lms.sheets import Sheet, read_sheet
from autograder.preparation.loading import load
from autograder.reports.feedback import refresh_feedback
from autograder.results import State
from autograder.terminal import print_lines, section


def _class_lines(everyone: Sequence[Submission], unmatched: list[str]) -> Iterator[str]:
    blank = [s for s in everyone if s.total is None and s.state is not State.EXCUSED]
    yield from section(
        "No mark, so left blank", [f"{s.student} ({s.state}): {s.cause}" for s in blank]
    )
    yield from section("Excused", [id_ for submission in everyone for id_ in submission.excused])
    yield from lateness_lines(everyone, unmatched)
    if earlier := sum(submission.is_from_other_software for submission in everyone):
        yield ""
        yield f"Graded before the installed packages changed: {earlier}. `grade` would rerun them."
    marked = [submission for submission in everyone if submission.state is State.MARKED]
    if untimed := sum(s.lateness.due is not None and not s.timestamp for s in marked):
        yield ""
        yield f"With no time of submission, and so no late penalty: {untimed}. See collect --times."


def _filling_lines(sheet: Sheet, filling: Filling, path: Path) -> Iterator[str]:
    yield from section("In the sheet, but handed in nothing", filling.absent)
    yield from section("Excused, or without a mark now, so not changed", filling.untouched)
    yield from section("Excused: exclude their grades in Moodle's gradebook", filling.to_exclude)
    yield from section("Handed in, but match no row of the sheet", filling.no_row)
    yield from section(
        "Handed in under another name. If it is a group's, see `probbook groups`",
        filling.other_name,
    )
    yield from section("Above the maximum, so Moodle will skip them", filling.too_high)
    yield from section("Marks that changed", filling.changed)
    title = sheet.table.header[sheet.column]
    yield ""
    yield f"Filled in {title!r} for {filling.entered} of {len(sheet.people)} students in {path}."


def _by_the_sheet(
    db: sql.Connection,
    assignment: Assignment,
    wider: Roster,
    everyone: list[Submission],
    path: Path,
) -> list[Submission]:
    """The sheet may show whose an extension or an excuse is. Only `roster` may change a mark so."""
    if not (
        (assignment.course.root / EXTENSIONS).exists() or read_adjustments(db, assignment.name)
    ):
        return everyone
    again = read_submissions(db, assignment, wider)
    before = {(submission.student, submission.total) for submission in everyone}
    if moved := [s.student for s in again if (s.student, s.total) not in before]:
        raise CourseError(
            f"{path} shows that an extension or an excuse is {moved[0]}'s, which the roster did "
            f"not know. First run: probbook roster {path} --assignment {assignment.name}"
        )
    return again


def _system(sheet: Sheet | None, everyone: Sequence[Submission]) -> System:
    systems = Counter(s.attempt.system for s in everyone if s.attempt)
    del systems[System.FOLDER]
    return sheet.system if sheet else max(systems, key=systems.__getitem__, default=System.FOLDER)


def deliver(
    course: Course,
    name: str,
    output: Path | None,
    into: Path | None,
    feedback: Path | None,
    *,
    column: str | None = None,
    scale: bool = False,
) -> int:
    """Return the exit status: 1 if any work that was handed in is left without its mark."""
    course.require(name)
    if feedback and feedback.resolve() in [path.resolve() for path in (output, into) if path]:
        raise CourseError("--feedback needs a file of its own.")
    if output and into and output.resolve() == into.resolve():
        output = None
    for path in filter(None, (output, feedback)):
        require_free(course, path)
    sheet = read_sheet(into, name, column, course.assignments()) if into else None
    with reading(course), snapshot(course) as db:
        assignment, roster = load(course, name), read_roster(course)
        everyone = as_stored = read_submissions(db, assignment, roster)
        unmatched = unmatched_extensions(db, course, name, roster)
        lines = list(_class_lines(everyone, unmatched))
        is_complete = not any(submission.is_outstanding for submission in everyone)
        is_complete &= not (unmatched and any(s.lateness.penalty for s in everyone))
        refresh_feedback(assignment, everyone, None)
        if sheet and into:
            stored, (roster, people) = roster, roster.with_list([s for s, _ in sheet.people])
            if roster is not stored:
                everyone = _by_the_sheet(db, assignment, roster, everyone, into)
            filling = fill(name, everyone, sheet, roster, people, scale=scale)
            if output:
                write_output(course, output, sheet.table.to_bytes(), like=into)
            else:
                rewrite(into, sheet.table.to_bytes())
            lines += _filling_lines(sheet, filling, output or into)
            is_complete &= not (filling.no_row or filling.too_high)
        elif output:
            write_output(course, output, marks_csv(assignment, everyone))
            rows = [(s, member) for s in everyone for member in s.members]
            finals = sum(s.total is not None and m.id not in s.excused for s, m in rows)
            lines += ["", f"Wrote {len(rows)} rows, {finals} with a final mark, to {output}."]
        else:
            lines.append("")
        if into or output:
            note_export(course, name, as_stored)
        system = _system(sheet, everyone)
        if feedback:
            if doubt := next(filter(None, (roster.doubt(name, s.student) for s in everyone)), ""):
                raise CourseError(f"No feedback is packed. {doubt}")
            parcel = pack_feedback(assignment, roster, everyone)
            write_output(course, feedback, parcel.zipped)
            lines.append(
                f"Packed feedback for {parcel.served} of {len(everyone)} students in {feedback}."
            )
            if system is not System.FOLDER:
                heading = f"{system} has nowhere to put these pages, so send them from the zip"
                lines += section(heading, parcel.by_hand)
    if system is not System.FOLDER and (into or feedback):
        steps = upload_steps(system, into and (output or into), feedback)
        lines += section(f"To upload to {system}", steps)
    print_lines(lines)
    return int(not is_complete)


def run(course: Course, arguments: Namespace) -> int:
    output, into, feedback = arguments.output, arguments.into, arguments.feedback
    if not (output or into or feedback):
        raise CourseError("Say what to export, with --output, --into or --feedback.")
    if not into and (arguments.column or arguments.scale):
        raise CourseError("--column and --scale apply to the file named with --into.")
    options = {"column": arguments.column, "scale": arguments.scale}
    return deliver(course, arguments.assignment, output, into, feedback, **options)
