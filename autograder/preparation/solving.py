"""Run the master's own solution: for the expected values, and to see that it works here."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from autograder.assignment.assignment import Assignment
from autograder.authoring.exercise import Case, Criterion, Exercise
from autograder.authoring.master import Role, prepare_master
from autograder.authoring.selfcheck_cell import selfcheck_source
from autograder.errors import CourseError
from autograder.intake.layout import from_master
from autograder.judging.asserts import mark_test
from autograder.judging.criteria import measured, probe_for, problem
from autograder.judging.key import AnswerKey, Reference
from autograder.judging.notebooks import run_in_turn
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.outcome import Outcome
from autograder.sandbox.runner import run_notebook

# If the solution itself fails like this, the machine or the sandbox is at fault, and so would
# every student's zero be.
SETUP_ERRORS = {"ImportError", "ModuleNotFoundError", "URLError", "ConnectionError"}
SETUP_ERRORS |= {"OSError", "PermissionError", "FileNotFoundError"}


def values_of(exercise: Exercise, cases: Sequence[Case], calls: Sequence[Outcome]) -> list[Any]:
    """The solution's outputs, which must be right by the exercise's own standard."""
    outcomes = measured(exercise, cases, calls)
    for case, outcome in zip(cases, outcomes, strict=True):
        if found := problem(exercise, case, outcome, outcome.value):
            story = "\n".join([found, *(outcome.traceback() if outcome.failed else [])])
            raise CourseError(
                f"The solution of {exercise.name} fails its check “{case.criterion.name}”: {story}"
            )
    return [outcome.value for outcome in outcomes]


def visible_cases(exercise: Exercise) -> list[Case]:
    return [
        Case(Criterion(title, 0, lambda rng: {}, 1, exercise.compare), inputs)
        for title, inputs in exercise.examples
    ]


def run_probes(assignment: Assignment, launcher: Launcher) -> tuple[Assignment, AnswerKey]:
    """The assignment with its self-checks written, and what the solution and mistakes gave."""
    probes = []
    for name, exercise in assignment.exercises.items():
        marked, seconds = assignment.marked_cases[name], assignment.seconds(name)
        for cases in (marked, assignment.shown_cases[name], visible_cases(exercise)):
            probes.append(probe_for(exercise, cases, seconds))
        for mistake in exercise.mistakes:
            wrong = mistake.source(name, assignment.solution(name))
            probes.append(probe_for(exercise, marked, seconds, wrong))
    key = from_master(assignment.masters[0], solved=True)
    run = run_notebook(launcher, assignment.support, assignment.steps(key), probes)
    for place, outcome in run.cells.items():
        if outcome.failed:
            start, story = key.cells[place].cell.source[:60], "\n".join(outcome.traceback())
            raise CourseError(
                f"In {assignment.name}, the cell that begins {start!r} fails:\n{story}"
            )
    assert assignment.source is not None
    source, references = copy.deepcopy(assignment.source), {}
    cells, calls = {cell.id: cell for cell in source.cells}, iter(run.calls)
    for name, exercise in assignment.exercises.items():
        marked = assignment.marked_cases[name]
        expected = values_of(exercise, marked, next(calls))
        shown = values_of(exercise, assignment.shown_cases[name], next(calls))
        visible = values_of(exercise, visible_cases(exercise), next(calls))
        mistakes = [measured(exercise, marked, next(calls)) for _ in exercise.mistakes]
        references[name] = Reference(expected, shown, mistakes)
        cells[name].source = selfcheck_source(exercise, visible)
    master = prepare_master(assignment.course, assignment.name, assignment.name, source)
    return replace(assignment, masters=[master], source=source), AnswerKey(references)


def run_tests(assignment: Assignment, launcher: Launcher) -> tuple[Assignment, AnswerKey]:
    """Find which of an ordinary assignment's tests its own solution fails."""
    failed = []
    keys = [from_master(master, solved=True) for master in assignment.masters]
    runs = run_in_turn(assignment, launcher, assignment.support, keys)
    for master, key, run in zip(assignment.masters, keys, runs, strict=True):
        failures = [
            f"{master.name}/{slot.grade_id}: {' '.join(outcome.traceback()[-1:]).strip(': ')}"
            for slot, outcome in zip(master.slots, run.cells.values(), strict=True)
            if slot.role is Role.TEST
            and (outcome.failed or mark_test(master, slot, outcome).automatic != slot.points)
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
    return assignment, AnswerKey(failures=failed)
