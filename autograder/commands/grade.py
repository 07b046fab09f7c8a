"""`probbook grade`: mark what is new or changed, record each result as it comes, and sum up."""

import json
import statistics
import sys
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import sqlalchemy as sql

from autograder.assignment.assignment import Assignment
from autograder.assignment.fingerprints import software
from autograder.commands.reviewing import lateness_lines, renew_copies, unmatched_extensions
from autograder.course import Course
from autograder.errors import CourseError, GraderError, UnreadableError
from autograder.files import digest, write_atomically
from autograder.gradebook import recording
from autograder.gradebook.database import GRADE, connected, read_by_cell, read_results, snapshot
from autograder.gradebook.roster import Roster, read_roster
from autograder.gradebook.safekeeping import changing
from autograder.gradebook.submissions import Submission, read_submissions
from autograder.intake.choosing import list_files
from autograder.intake.digests import answer_digests
from autograder.intake.layout import lay_out
from autograder.intake.reading import read_cells
from autograder.judging.key import Grader
from autograder.judging.notebooks import mark_submission
from autograder.judging.rehearsal import start_proven
from autograder.preparation.loading import opened
from autograder.preparation.nbgrader_options import set_permissions
from autograder.reports.autograded import autograded_notebook
from autograder.reports.feedback import copy_receipts, pages, refresh_feedback, withdraw_feedback
from autograder.results import Result, State
from autograder.terminal import print_lines, section
from autograder.workers import in_parallel

PICTURES = (".png", ".jpg", ".jpeg", ".gif")
FAULTS = (State.UNREADABLE, State.ERROR, State.NOT_GRADED, State.NEEDS_TIME)
Moves = dict[str, tuple[float | None, float | None]]  # automatic totals, before and after


@dataclass(frozen=True)
class Summary:
    assignment: Assignment
    failures: list[str]  # tests that the solution itself fails
    submissions: list[Submission]
    graded: list[str]
    moved: Moves
    unmatched: list[str]  # names in extensions.csv


def _notebook_path(assignment: Assignment, student: str, notebook: str) -> Path:
    return assignment.course.autograded(assignment.name, student) / f"{notebook}.ipynb"


def _unrecorded(assignment: Assignment, student: str) -> Path:
    """Exists while the notebooks beside it may be of another run than the gradebook's marks."""
    return assignment.course.autograded(assignment.name, student) / ".unrecorded"


def _clear_earlier_run(assignment: Assignment, student: str, result: Result) -> None:
    for notebook, page in pages(assignment, student).items():
        page.unlink(missing_ok=True)
        if result.fault:
            _notebook_path(assignment, student, notebook).unlink(missing_ok=True)
    _unrecorded(assignment, student).unlink(missing_ok=True)


def _grade_one(grader: Grader, student: str) -> Result:
    assignment, course = grader.assignment, grader.assignment.course
    submitted = course.submitted(assignment.name, student)
    folder = course.autograded(assignment.name, student)
    try:
        result, executed = mark_submission(grader, submitted)
        write_atomically(_unrecorded(assignment, student), "")
        # The formgrader serves this folder, so a student's other files stay out of it.
        for name, path in assignment.files_for(list_files(submitted, course.layout.ignore)).items():
            if path.suffix.lower() in PICTURES:
                write_atomically(folder / name, path.read_bytes())
        copy_receipts(submitted, folder)
        for done in executed:
            text = json.dumps(autograded_notebook(done, result.marks))
            write_atomically(_notebook_path(assignment, student, done.master.name), text)
        return result
    except UnreadableError as error:
        fault, cause = State.UNREADABLE, str(error)
    except (GraderError, OSError) as error:
        fault, cause = State.ERROR, str(error)
    except Exception as error:  # a bug of ours must not stop the class, or pass for a zero
        fault, cause = State.ERROR, f"the grader failed with {error!r}"
    work = assignment.work_digest(submitted)
    answers = dict.fromkeys(assignment.graded_slots, work)  # a hand mark would be for all of it
    return Result(digest(assignment.fingerprint, work), software(), fault, cause, answers=answers)


def _earlier_answers(assignment: Assignment, student: str, result: Result | None) -> dict[str, str]:
    """What the manual marks were given for. nbgrader leaves only its notebook to tell."""
    if result is not None:
        return result.answers
    answers: dict[str, str] = {}
    for master in assignment.masters:
        with suppress(OSError, UnreadableError):
            cells = read_cells(_notebook_path(assignment, student, master.name))
            answers |= answer_digests(master, lay_out(cells, master))[0]
    return answers


def _is_due(assignment: Assignment, submission: Submission) -> bool:
    result, student = submission.result, submission.student
    if result is None or submission.is_from_other_software:
        return True
    if result.fault:
        return result.fault is State.ERROR
    paths = [_notebook_path(assignment, student, master.name) for master in assignment.masters]
    return not all(path.exists() for path in paths) or _unrecorded(assignment, student).exists()


def _grade_due(
    grader: Grader,
    engine: sql.Engine,
    structure: recording.Structure,
    due: list[str],
    jobs: int | None,
) -> Moves:
    assignment, moved = grader.assignment, {}
    with engine.begin() as db:
        results = read_results(db, assignment.name)
        automatic = read_by_cell(db, assignment.name, GRADE, "auto_score")
    earlier = {s: _earlier_answers(assignment, s, results[s]) for s in due if s in results}
    start_proven(grader)
    assignment.marked_cases, assignment.shown_cases  # noqa: B018 (drawn once, before the fork)
    for student, result in in_parallel(partial(_grade_one, grader), due, jobs, "Grading"):
        with engine.begin() as db:
            recording.record(db, structure, student, result, earlier.get(student, {}))
        _clear_earlier_run(assignment, student, result)
        if student in results:
            by_nbgrader = sum(score or 0 for (score,) in automatic[student].values())
            old = before.automatic_score if (before := results[student]) else by_nbgrader
            if old != result.automatic_score:
                moved[student] = (old, result.automatic_score)
    return moved


def _folders(roster: Roster, name: str, present: set[str], student: str) -> list[str]:
    found = [student] if student in present else roster.folders(name, roster.find(student, name))
    if not present.intersection(found):
        raise CourseError(f"{student} has handed in nothing for {name}.")
    return found


def grade(
    course: Course,
    name: str,
    *,
    jobs: int | None = None,
    only: Collection[str] = (),
    force: bool = False,
    trusted: bool = False,
) -> Summary:
    """Grade every submission, or `only` some. `trusted` says that no student wrote them."""
    course.require(name)
    with (
        changing(course, f"grade {name}"),
        opened(course, name, trusted=trusted) as grader,
        connected(course) as engine,
    ):
        assignment, roster, present = (
            grader.assignment,
            read_roster(course),
            set(course.students(name)),
        )
        wanted = {f for student in only for f in _folders(roster, name, present, student)} or None
        with snapshot(course) as db:
            everyone = read_submissions(db, assignment, roster, wanted)
            unmatched = unmatched_extensions(db, course, name, roster)
        with engine.begin() as db:
            structure = recording.sync_structure(db, assignment)
        due = [
            submission.student
            for submission in everyone
            if submission.student in present and (force or _is_due(assignment, submission))
        ]
        moved = _grade_due(grader, engine, structure, due, jobs) if due else {}
        everyone = renew_copies(engine, assignment, roster)
        chosen = [s for s in everyone if wanted is None or s.student in wanted]
        withdraw_feedback(assignment, chosen)
        refresh_feedback(assignment, chosen, jobs)
        set_permissions(course, name, due)
    return Summary(assignment, grader.key.failures, chosen, due, moved, unmatched)


def _points(score: float | None) -> str:
    return "no mark" if score is None else f"{score:g}"


def _doubts(everyone: list[Submission]) -> dict[str, list[str]]:
    """By cause, each student with the marks that still wait for a person."""
    found = defaultdict(list)
    for submission in everyone:
        waiting = [m for m in submission.marks.values() if m.needs_marking and m.manual is None]
        for cause in dict.fromkeys(mark.doubt for mark in waiting if mark.doubt):
            cells = ", ".join(mark.grade_id for mark in waiting if mark.doubt == cause)
            found[cause].append(f"{submission.student}: {cells}")
    return found


def _lines(summary: Summary) -> Iterator[str]:
    assignment, everyone = summary.assignment, summary.submissions
    fresh = set(summary.graded)
    yield from section("The master's own solution fails these tests", summary.failures)
    yield from section(
        "Repaired",
        [
            f"{submission.student}: {repair}"
            for submission in everyone
            if submission.result and submission.has_marks and submission.student in fresh
            for repair in submission.result.repairs
        ],
    )
    yield from section(
        "Automatic marks that moved",
        [
            f"{who}: {_points(old)} → {_points(new)}"
            for who, (old, new) in sorted(summary.moved.items())
        ],
    )
    yield from section(
        "Manual marks to look at again",
        [f"{s.student}: {', '.join(s.review_notes)}" for s in everyone if s.to_review],
    )
    yield from section(
        "Points lost that may not be the student's doing; decide them in `probbook formgrader`",
        [
            line
            for cause, students in sorted(_doubts(everyone).items())
            for line in (f"{cause}:", *(f"  {student}" for student in students))
        ],
    )
    yield from section(
        "No mark", [f"{s.student} ({s.state}): {s.cause}" for s in everyone if s.state in FAULTS]
    )
    yield from lateness_lines(everyone, summary.unmatched)
    present = set(assignment.course.students(assignment.name))
    handed_in = [submission for submission in everyone if submission.student in present]
    counts = Counter(submission.state for submission in everyone)
    yield ""
    yield (
        f"{assignment.name}: {len(handed_in)} submissions, {len(fresh)} graded now, "
        f"{len(handed_in) - len(fresh)} unchanged."
    )
    if not handed_in:
        yield f"Bring some in with: probbook collect {assignment.name} DOWNLOAD"
        return
    yield "; ".join(f"{state}: {count}" for state, count in counts.most_common()) + "."
    if scores := [submission.points_so_far for submission in everyone if submission.has_marks]:
        yield (
            f"Points so far, of {everyone[0].out_of:g}: lowest {min(scores):g}, "
            f"median {statistics.median(scores):g}, highest {max(scores):g}."
        )
    yield f"Feedback is in {assignment.course.feedback(assignment.name, 'STUDENT')}."


def print_summary(summary: Summary) -> int:
    """Print it, and return the exit status: 1 if an automatic mark is missing or in doubt."""
    print_lines(_lines(summary))
    has_fault = any(submission.state in FAULTS for submission in summary.submissions)
    return int(has_fault or bool(_doubts(summary.submissions)))


def run(course: Course, arguments: Namespace) -> int:
    if arguments.no_sandbox:
        course.settings.sandbox = False
    if not course.settings.sandbox:
        print("The sandbox is off: students' code runs with all your rights.", file=sys.stderr)
    name, jobs = arguments.assignment, arguments.jobs
    return print_summary(
        grade(course, name, jobs=jobs, only=arguments.student, force=arguments.force)
    )
