"""Mark the one submission in a Gradescope container. `run_autograder` starts this."""

import argparse
import json
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError, GraderError, UnreadableError
from autograder.files import write_atomically
from autograder.gradescope.limits import LEAST_MB, Limits
from autograder.gradescope.results import results_json
from autograder.judging.key import Grader
from autograder.judging.notebooks import mark_submission
from autograder.judging.rehearsal import solution_failure, start_proven
from autograder.preparation.loading import opened
from autograder.results import Result, State
from autograder.sandbox.launcher import Launcher, NoSandboxError

MEASURED = "source/measured.json"


def _prepare(grader: Grader, limits: Limits) -> dict[str, float]:
    """Find how much memory a submission can have, and prove that the solution needs no more."""
    course, modules = grader.assignment.course, grader.assignment.modules()
    with Launcher(course, modules, trusted=True) as launcher:
        launcher.start()
        spare = limits.spare_mb()
    larger = "Bundle it for a larger container, with --memory."
    if spare < LEAST_MB:
        raise CourseError(f"The libraries alone all but fill {limits.memory_mb} MB. {larger}")
    course.settings.memory_mb = min(course.settings.memory_mb, spare)
    started = time.monotonic()
    with Launcher(course, modules, trusted=True) as launcher:
        if failure := solution_failure(replace(grader, launcher=launcher)):
            raise CourseError(
                f"With {course.settings.memory_mb} MB to use, the solution fails {failure} {larger}"
            )
    return {"memory_mb": course.settings.memory_mb, "seconds": time.monotonic() - started}


def _mark(grader: Grader, root: Path, deadline: float) -> Result:
    course = grader.assignment.course
    course.settings.memory_mb = json.loads((root / MEASURED).read_bytes())["memory_mb"]
    if os.geteuid() == 0:
        # The metadata holds earlier results, hidden ones too, so the whole folder is closed.
        os.chown(root, 0, 0)
        root.chmod(0o700)
    with Launcher(course, grader.assignment.modules(), deadline=deadline) as launcher:
        start_proven(confined := replace(grader, launcher=launcher))
        try:
            return mark_submission(confined, root / "submission")[0]
        except UnreadableError as error:
            return Result("", "", State.UNREADABLE, str(error))


def run(root: Path, prepare_only: bool) -> None:
    output = root / "results" / "results.json"
    output.unlink(missing_ok=True)
    bundle = json.loads((root / "source" / "bundle.json").read_bytes())
    limits = Limits(**bundle["limits"])
    deadline = time.monotonic() + limits.seconds_to_mark
    course = Course(root / "source" / "course")
    with opened(course, bundle["assignment"], trusted=True) as grader:
        if failures := grader.key.failures:
            raise CourseError(f"The solution fails {failures[0]} in this container.")
    if prepare_only:  # the solution's outputs are now stored in the image
        write_atomically(root / MEASURED, json.dumps(_prepare(grader, limits)))
        return
    reported = results_json(grader.assignment, _mark(grader, root, deadline), bundle["visibility"])
    write_atomically(output, json.dumps(reported))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="Gradescope's /autograder")
    parser.add_argument("--prepare", action="store_true", help="only run the solution")
    arguments = parser.parse_args()
    # With no results, Gradescope reports a failed autograder instead of a mark.
    try:
        run(arguments.root.resolve(), arguments.prepare)
    except NoSandboxError as error:
        print(
            f"probbook: Students' code cannot be confined in this container ({error.cause}), so "
            "none was run. Download the submissions, and mark them with `probbook grade`.",
            file=sys.stderr,
        )
        return 1
    except (CourseError, GraderError, OSError) as error:
        print(f"probbook: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
