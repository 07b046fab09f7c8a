"""`probbook bundle`: write an autograder for Gradescope."""

import io
import json
import subprocess
import sys
import tempfile
import zipfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from autograder.assignment.assignment import Assignment
from autograder.authoring.master import Role
from autograder.commands import gradescope
from autograder.commands.outputs import require_free, write_output
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.safekeeping import reading
from autograder.gradescope.bundle import bundle_bytes
from autograder.gradescope.limits import CONTAINERS, Limits
from autograder.preparation.loading import opened
from autograder.terminal import print_lines

RUNS = 3  # the solution's, to prove the sandbox; one for the marks; and one for the feedback


def _try_out(course: Course, name: str, packed: bytes) -> dict[str, float]:
    """Do what the image's build will do, in a process that holds nothing else."""
    with tempfile.TemporaryDirectory(dir=course.state) as root:
        zipfile.ZipFile(io.BytesIO(packed)).extractall(Path(root, "source"))
        command = [sys.executable, "-P", "-m", gradescope.__name__, "--prepare", root]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            cause = done.stderr.strip().removeprefix("probbook: ")
            raise CourseError(f"{name} is not bundled, as it would fail in Gradescope. {cause}")
        return json.loads(Path(root, gradescope.MEASURED).read_bytes())


def _settings(assignment: Assignment, limits: Limits, measured: dict[str, float]) -> Iterator[str]:
    slots = assignment.graded_slots.values()
    automatic = sum(slot.points or 0 for slot in slots if slot.role is Role.TEST)
    yield "In Gradescope, choose these settings:"
    yield f"  Autograder points: {automatic:g}"
    if manual := assignment.points - automatic:
        yield f"  Manual grading: on, with questions worth {manual:g}"
    yield f"  Container specifications: {limits.specification}"
    yield f"  Autograder timeout: {limits.minutes} minutes"
    yield (
        f"A submission can use about {measured['memory_mb']:g} MB, and gets its marks so far after "
        f"{limits.seconds_to_mark // 60} minutes. The solution took {measured['seconds']:.0f} s."
    )
    if measured["memory_mb"] < (here := assignment.course.settings.memory_mb):
        yield f"`probbook grade` allows {here} MB. To allow more, bundle again with --memory."
    if RUNS * measured["seconds"] / min(1, CONTAINERS[limits.memory_mb]) > limits.seconds_to_mark:
        yield "Right answers may run out of time there: bundle again with --minutes."


def run(course: Course, arguments: Namespace) -> int:
    name, limits = arguments.assignment, Limits(arguments.memory, arguments.minutes)
    course.require(name)
    path = arguments.output or course.root / "gradescope" / f"{name}.zip"
    require_free(course, path, is_usual=not arguments.output)
    with reading(course), opened(course, name, trusted=True) as grader:
        if failures := grader.key.failures:
            raise CourseError(f"{name} is not bundled: its solution fails {failures[0]}")
        packed = bundle_bytes(grader.assignment, arguments.visibility, limits)
        measured = _try_out(course, name, packed)
        write_output(course, path, packed)
    print(f"Wrote {path}. It holds the solutions: keep it from students.")
    print_lines(_settings(grader.assignment, limits, measured))
    return 0
