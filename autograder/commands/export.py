"""`probbook export`: bring feedback up to date, then write each file that was asked for."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.commands.reviewing import reviewing
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.gradebook.late.deadlines import Deadlines
from autograder.gradebook.late.extensions import read_extensions
from autograder.gradebook.roster import aliases
from autograder.gradebook.submissions import Submission
from autograder.lms.exporting import Filling, fill, marks_csv, pack_feedback
from autograder.lms.sheets import Sheet, read_sheet
from autograder.reports.feedback import refresh_feedback
from autograder.results import State
from autograder.terminal import print_lines, section


def _class_lines(everyone: Sequence[Submission], unused_extensions: Sequence[str]) -> Iterator[str]:
    blank = [f"{s.student} ({s.state}): {s.cause}" for s in everyone if s.total is None]
    yield from section("No mark, so left blank", blank)
    yield from section("Late", [f"{s.student}: {s.late_note}" for s in everyone if s.late_note])
    yield from section("Extensions that match no submission", list(unused_extensions))
    if earlier := sum(submission.is_from_other_software for submission in everyone):
        yield ""
        yield f"Graded before the installed packages changed: {earlier}. `grade` would rerun them."
    untimed = sum(s.has_marks and s.lateness.due is not None and not s.timestamp for s in everyone)
    if untimed:
        yield ""
        yield f"With no time of submission, and so no late penalty: {untimed}. See collect --times."


def _filling_lines(sheet: Sheet, filling: Filling, path: Path) -> Iterator[str]:
    yield from section("In the sheet, but handed in nothing", filling.absent)
    yield from section("Excused, or without a mark now, so not changed", filling.untouched)
    yield from section("Handed in, but match no row of the sheet", filling.no_row)
    yield from section("Above the maximum, so Moodle will skip them", filling.too_high)
    yield from section("Marks that changed", filling.changed)
    title = sheet.table.header[sheet.column]
    yield ""
    yield f"Filled in {title!r} for {filling.entered} of {len(sheet.people)} students in {path}."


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
    sheet = read_sheet(into, name, column) if into else None
    with reviewing(course, name) as (assignment, everyone):
        refresh_feedback(assignment, everyone, None)
        extensions = read_extensions(course, name, course.options(Deadlines).zone(name))
        known = set().union(*(aliases(s.student, s.enrolled) for s in everyone))
        lines = list(_class_lines(everyone, sorted(extensions.keys() - known)))
        finals = sum(submission.total is not None for submission in everyone)
        is_complete = finals == sum(
            submission.state is not State.MISSING for submission in everyone
        )
        if sheet:
            filling, path = (
                fill(assignment, everyone, sheet, scale=scale),
                output or sheet.table.path,
            )
            write_atomically(path, sheet.table.to_bytes())
            lines += _filling_lines(sheet, filling, path)
            is_complete &= not (filling.no_row or filling.too_high)
        elif output:
            write_atomically(output, marks_csv(assignment, everyone))
            lines += ["", f"Wrote {len(everyone)} rows, {finals} with a final mark, to {output}."]
        else:
            lines.append("")
        if feedback:
            packed, count = pack_feedback(assignment, everyone)
            write_atomically(feedback, packed)
            lines.append(f"Packed feedback for {count} of {len(everyone)} students in {feedback}.")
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
