"""`probbook bundle`: write an autograder for Gradescope."""

from argparse import Namespace

from autograder.authoring.master import Role
from autograder.commands.outputs import require_free, write_output
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.safekeeping import reading
from autograder.gradescope.bundle import bundle_bytes
from autograder.preparation.loading import opened


def run(course: Course, arguments: Namespace) -> int:
    name = arguments.assignment
    course.require(name)
    path = arguments.output or course.root / "gradescope" / f"{name}.zip"
    require_free(course, path, is_usual=not arguments.output)
    with reading(course), opened(course, name, trusted=True) as grader:
        if failures := grader.key.failures:
            raise CourseError(f"{name} is not bundled: its solution fails {failures[0]}")
        write_output(course, path, bundle_bytes(grader.assignment, arguments.visibility))
    slots = grader.assignment.graded_slots.values()
    automatic = sum(slot.points or 0 for slot in slots if slot.role is Role.TEST)
    manual = grader.assignment.points - automatic
    print(f"Wrote {path}. It holds the solutions: keep it from students.")
    by_hand = f", and add manual questions worth {manual:g}" if manual else ""
    print(f"In Gradescope, set the autograder's points to {automatic:g}{by_hand}.")
    return 0
