"""Mark the one submission in a Gradescope container. `run_autograder` starts this."""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.assignment.simulation import notebook_with
from autograder.course import Course
from autograder.errors import CourseError, GraderError, UnreadableError
from autograder.files import write_atomically
from autograder.gradescope.results import results_json
from autograder.judging.key import Grader
from autograder.judging.notebooks import mark_submission
from autograder.preparation.loading import opened
from autograder.results import Result, State
from autograder.sandbox.launcher import Launcher, NoSandboxError
from autograder.sandbox.runner import Step, run_notebook

STUDENT_USER = 61000  # no account has it, so it owns nothing
NO_SANDBOX = "Students' code cannot be confined in this container, so none was run"
UNREADABLE = f"Can every user read {sys.prefix} and {sys.base_prefix}?"
SHUT_OUT = "import os\nassert os.getuid() and not os.access({root!r}, os.X_OK)"


def _prove_fallback(grader: Grader, root: Path) -> None:
    """The user must be shut out, yet able to read the libraries: else its zeros would be ours."""
    trial = run_notebook(grader.launcher, {}, [Step(SHUT_OUT.format(root=str(root)))]).cells[0]
    if trial.exception == "AssertionError":
        raise CourseError(f"{NO_SANDBOX}: an unprivileged user can still enter {root}.")
    if trial.failed:
        raise CourseError(f"{NO_SANDBOX}: Python fails for an unprivileged user. {UNREADABLE}")
    with tempfile.TemporaryDirectory(dir=root) as folder:
        for master in grader.assignment.masters:
            solved = {slot.grade_id or "": slot.solved for slot in master.slots if slot.is_students}
            solved.pop("", None)
            notebook = json.dumps(notebook_with(master, solved))
            write_atomically(Path(folder, f"{master.name}.ipynb"), notebook)
        result, _ = mark_submission(grader, Path(folder))
    for mark in result.marks:
        if mark.score not in (None, mark.points) and mark.key not in result.blank:
            raise CourseError(
                f"The solution fails {mark.key} when an unprivileged user runs it, so nothing was "
                f"marked. {mark.note} {UNREADABLE}"
            )


@contextmanager
def _confined(grader: Grader, root: Path) -> Iterator[Grader]:
    course, modules = grader.assignment.course, grader.assignment.modules()
    with Launcher(course, modules) as launcher:
        try:
            launcher.start()
        except NoSandboxError as error:
            print(f"No Landlock sandbox ({error.__cause__}); trying an unprivileged user.")
        else:
            yield replace(grader, launcher=launcher)
            return
    if os.geteuid() != 0:
        raise CourseError(f"{NO_SANDBOX}: it needs either Landlock or root.")
    # The metadata holds earlier results, hidden ones too, so the whole folder is closed.
    os.chown(root, 0, 0)
    root.chmod(0o700)
    with Launcher(course, modules, user=STUDENT_USER) as launcher:
        try:
            launcher.start()
        except NoSandboxError as error:
            raise CourseError(f"{NO_SANDBOX}: {error.__cause__}.") from error
        _prove_fallback(replace(grader, launcher=launcher), root)
        yield replace(grader, launcher=launcher)


def run(root: Path, prepare_only: bool) -> None:
    output = root / "results" / "results.json"
    output.unlink(missing_ok=True)
    bundle = json.loads((root / "source" / "bundle.json").read_bytes())
    course = Course(root / "source" / "course")
    with opened(course, bundle["assignment"], trusted=True) as grader:
        if failures := grader.key.failures:
            raise CourseError(f"The solution fails {failures[0]} in this container.")
    if prepare_only:  # the solution's outputs are now stored in the image
        return
    with _confined(grader, root) as confined:
        try:
            result, _ = mark_submission(confined, root / "submission")
        except UnreadableError as error:
            result = Result("", "", State.UNREADABLE, str(error))
    reported = results_json(grader.assignment, result, bundle["visibility"])
    write_atomically(output, json.dumps(reported))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="Gradescope's /autograder")
    parser.add_argument("--prepare", action="store_true", help="only run the solution")
    arguments = parser.parse_args()
    try:
        run(arguments.root.resolve(), arguments.prepare)
    except (CourseError, GraderError, OSError) as error:
        # With no results, Gradescope reports a failed autograder instead of a mark.
        print(f"probbook: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
