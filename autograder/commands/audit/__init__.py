"""`probbook audit`: prove each assignment's marking in a scratch course, and search for leaks."""

import tempfile
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from autograder.assignment.assignment import Assignment
from autograder.assignment.simulation import hand_in, notebook_with
from autograder.authoring.markdown_master import answer_id
from autograder.commands.audit.leaks import Secrets, secrets_of
from autograder.commands.audit.scorecard import audit_marking
from autograder.commands.audit.trials import WORTHLESS
from autograder.commands.demo import scratch_course
from autograder.commands.grade import grade
from autograder.commands.release import release
from autograder.course import Course
from autograder.errors import CourseError
from autograder.preparation.loading import opened
from probbook.selfcheck.packing import unpacked_text

PUBLISHED = ("_build/html", "dist")


def _feedback_on_wrong_work(assignment: Assignment) -> list[Path]:
    """Grade work that has no part of a solution in it, so any found in its feedback is a leak."""
    for student, answer in WORTHLESS.items():
        answers = {answer_id(name): answer.format(name=name) for name in assignment.exercises}
        for master in assignment.masters:
            hand_in(assignment, student, master, notebook_with(master, answers))
    grade(assignment.course, assignment.name, trusted=True)
    return [assignment.course.feedback(assignment.name, student) for student in WORTHLESS]


def audit(
    course: Course,
    names: Sequence[str],
    seeds: int,
    mutate: bool,
    scan: Sequence[Path],
    jobs: int | None,
    only: Sequence[str] = (),
) -> int:
    """Returns the exit status: 1 on any miss. `only` names some exercises, in place of all."""
    for path in scan:
        if not path.exists():
            raise CourseError(f"There is no {path} to scan.")
    passed, unknown = True, set(only)
    leaks: list[str] = []
    secrets: dict[str, str] = {}
    published = [course.home / path for path in PUBLISHED] + [
        course.release(name) for name in names
    ]
    published = [path for path in (*published, *scan) if path.exists()]
    with tempfile.TemporaryDirectory() as folder:
        fresh = []
        for name in names:
            scratch = scratch_course(course, name, Path(folder, name))
            assignment, selfchecks = release(scratch, name), []
            if chosen := [each for each in assignment.exercises if each in only or not only]:
                with opened(scratch, name, trusted=True) as grader:
                    passed &= audit_marking(grader, chosen, seeds, mutate, course.home, jobs)
                    references = grader.key.references.values()
                    selfchecks = [unpacked_text(each.selfcheck) for each in references]
            unknown -= set(chosen)
            secrets |= secrets_of(assignment)
            fresh += [scratch.release(name), *_feedback_on_wrong_work(assignment)]
            # The packed text writes a line break as two characters.
            said = "\0".join(selfchecks).replace("\\n", "\n")
            leaks += Secrets(secrets).in_text(f"a self-check or a diagnosis in {name}", said)
        if unknown:
            raise CourseError(f"No exercise of {', '.join(names)} is called {min(unknown)!r}.")
        sought = Secrets(secrets)
        for place in [*fresh, *published]:
            leaks += sought.in_files(place)
    print(
        f"\nSearched for {len(secrets)} secret passages in fresh releases and feedback",
        *published,
        sep="\n  ",
    )
    for leak in leaks:
        print(f"LEAK {leak}")
    passed &= not leaks
    print("The audit passed." if passed else "The audit failed.")
    return int(not passed)


def run(course: Course, arguments: Namespace) -> int:
    names = course.named(arguments.assignments)
    return audit(
        course,
        names,
        arguments.seeds,
        arguments.mutants,
        arguments.scan,
        arguments.jobs,
        arguments.exercise,
    )
