"""Run an ordinary assignment's own solution, to see that it works here."""

from dataclasses import replace

from autograder.assignment.assignment import Assignment
from autograder.authoring.master import Role
from autograder.errors import CourseError
from autograder.intake.layout import Layout, from_master
from autograder.judging.asserts import solution_fails
from autograder.judging.key import AnswerKey
from autograder.judging.running import run_in_turn, with_notebooks
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.runner import Step

# If the solution itself fails like this, the machine or the sandbox is at fault, and so would
# every student's zero be.
SETUP_ERRORS = {"ImportError", "ModuleNotFoundError", "URLError", "ConnectionError"}
SETUP_ERRORS |= {"OSError", "PermissionError", "FileNotFoundError"}


def _as_released(key: Layout, steps: list[Step]) -> list[Step]:
    pairs = zip(key.cells, steps, strict=True)
    return [replace(step, source=step.source and placed.cell.source) for placed, step in pairs]


def run_tests(assignment: Assignment, launcher: Launcher) -> tuple[Assignment, AnswerKey]:
    """Find which of an ordinary assignment's tests its own solution fails."""
    failed, cells = [], {}
    keys = [from_master(master, solved=True) for master in assignment.masters]
    steps = [assignment.solution_steps(key) for key in keys]
    files = with_notebooks(assignment, assignment.support, keys)
    runs = run_in_turn(assignment, launcher, files, steps)
    unexposed = runs
    if any(slot.is_secret for master in assignment.masters for slot in master.slots):
        unexposed = run_in_turn(assignment, launcher, files, list(map(_as_released, keys, steps)))
    for master, key, run, seen in zip(assignment.masters, keys, runs, unexposed, strict=True):
        # A student's output is safe to show if it is what the solution gives with no hidden test.
        cells[master.name] = [
            replace(outcome, outputs=shown.outputs, figures=shown.figures)
            for outcome, shown in zip(run.cells.values(), seen.cells.values(), strict=True)
        ]
        failures = [
            f"{master.name}/{slot.grade_id}: {outcome.traceback()[-1] or 'it gives no full credit'}"
            for slot, outcome in zip(master.slots, run.cells.values(), strict=True)
            if slot.role is Role.TEST and solution_fails(slot, outcome)
        ]
        failed += failures
        for placed, outcome in zip(key.cells, run.cells.values(), strict=True):
            if failures and (outcome.stopped or outcome.exception in SETUP_ERRORS):
                raise CourseError(
                    f"The solution of {master.name} cannot run here, so no marks can be trusted. "
                    f"The cell that begins {placed.cell.source[:60]!r} gave: "
                    f"{outcome.traceback()[-1]}\nInstall what it needs, or see c.Probbook's "
                    "readable, cell_seconds and memory_mb."
                )
    return assignment, AnswerKey(failures=failed, cells=cells)
