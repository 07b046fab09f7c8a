"""Run a submission's notebooks: once for the marks and, if need be, again for what is shown.

Code that has run beside a hidden test may have copied it, so a later output of that run is shown
only if the solution gives the very same with no hidden test. The rest comes from a second run.
"""

import ast
import json
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.assignment.assignment import Assignment
from autograder.authoring.master import Master, Role
from autograder.intake.choosing import list_files
from autograder.intake.layout import Layout, Placed
from autograder.judging.criteria import probe_for
from autograder.judging.key import Grader
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.outcome import Outcome
from autograder.sandbox.outputs import Drawing
from autograder.sandbox.runner import Files, Probe, Run, Step, run_notebook

Place = tuple[int, int]  # a notebook, and a cell in it


@dataclass(frozen=True)
class Executed:
    master: Master
    layout: Layout
    files: Files
    run: Run  # which the marks come from
    keys: list[Outcome]  # for each cell, what came of it in the solution's run
    shown: list[Outcome]  # for each cell, what anyone may see


def _notebook_bytes(master: Master, layout: Layout) -> bytes:
    cells: list[dict[str, Any]] = [
        {
            "cell_type": placed.cell.cell_type,
            "id": f"cell-{place}",
            "source": placed.cell.source.splitlines(keepends=True),
        }
        | {"metadata": placed.slot.metadata if placed.slot else {}}
        | ({"outputs": [], "execution_count": None} if placed.cell.cell_type == "code" else {})
        for place, placed in enumerate(layout.cells)
    ]
    notebook = {"cells": cells, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()


def with_notebooks(assignment: Assignment, files: Files, layouts: Sequence[Layout]) -> Files:
    """A notebook may open itself or run another. Neither has its hidden tests."""
    pairs = zip(assignment.masters, layouts, strict=True)
    return {**files, **{f"{m.name}.ipynb": _notebook_bytes(m, layout) for m, layout in pairs}}


def run_in_turn(
    assignment: Assignment,
    launcher: Launcher,
    files: Files,
    notebooks: Sequence[Sequence[Step]],
    probes: Sequence[Probe] = (),
    earlier: Sequence[Run] = (),
) -> list[Run]:
    """Run each notebook beside the files that the one before it left, as nbgrader does."""
    launcher.start()
    runs = []
    restored = {name: file for name, file in files.items() if isinstance(file, bytes)}
    with tempfile.TemporaryDirectory(dir=launcher.scratch, ignore_cleanup_errors=True) as folder:
        for number, steps in enumerate(notebooks):
            keep = Path(folder, str(number)) if number + 1 < len(notebooks) else None
            stops = earlier[number].stops if earlier else None
            runs.append(run_notebook(launcher, files, steps, probes, stops, keep))
            if keep is not None and keep.exists():
                files = {**list_files(keep), **assignment.files_for({}), **restored}
    return runs


def _only_asserts(source: str) -> bool:
    try:
        return all(isinstance(node, ast.Assert) for node in ast.parse(source).body)
    except SyntaxError:
        return False


def _is_as_key(outcome: Outcome, key: Outcome) -> bool:
    """Two figures that were not drawn read alike, but may differ."""
    has_figure = any(text.startswith("<Figure") for _, text in outcome.outputs)
    return not (outcome.failed or has_figure) and outcome.outputs in ([], key.outputs)


def _keys(grader: Grader, master: Master, layout: Layout) -> list[Outcome]:
    by_slot = iter(grader.key.cells[master.name])
    return [next(by_slot) if placed.slot else Outcome() for placed in layout.cells]


class _Plan:
    """Which cells each of the two runs has, and which of them draw their figures."""

    def __init__(self, grader: Grader, layouts: Sequence[Layout]) -> None:
        assignment = grader.assignment
        self.steps = [
            [replace(step, figures=grader.key.figures) for step in assignment.steps(layout)]
            for layout in layouts
        ]
        self.tests_figures = assignment.tests_figures
        self.cells: dict[Place, Placed] = {
            (number, place): placed
            for number, layout in enumerate(layouts)
            for place, placed in enumerate(layout.cells)
        }
        slots = {at: placed.slot for at, placed in self.cells.items() if placed.slot}
        self.secret = {at for at, slot in slots.items() if slot.is_secret}
        end = (len(layouts), 0)
        self.exposed = min(self.secret, default=end)
        tests = [at for at, slot in slots.items() if slot.role is Role.TEST]
        last_test = max(tests) if self.secret and tests and not assignment.exercises else end
        # The master's closing cells often come out as in the solution, and then one run will do.
        # A student's own will not, so they are left to the second.
        needs_second_run = any(
            at > last_test and not placed.is_untouched and self.steps[at[0]][at[1]].source.strip()
            for at, placed in self.cells.items()
        )
        self.last_marked = last_test if needs_second_run else end

    def _drawing(self, is_shown: bool, unshown: Drawing = Drawing.NONE) -> Drawing:
        return Drawing.ALL if self.tests_figures else Drawing.NEW if is_shown else unshown

    def for_marks(self) -> list[list[Step]]:
        return [
            [
                Step()
                if (n, place) > self.last_marked
                else replace(step, drawing=self._drawing((n, place) < self.exposed, Drawing.KNOWN))
                for place, step in enumerate(steps)
            ]
            for n, steps in enumerate(self.steps)
        ]

    def to_show(self, runs: Sequence[Run], keys: Sequence[Sequence[Outcome]]) -> list[Place]:
        """The cells whose output has to come from a second run."""
        return [
            (n, place)
            for n, place in self.cells.keys() - self.secret
            if (n, place) > self.exposed
            and self.steps[n][place].source.strip()
            and (
                (n, place) > self.last_marked
                or not _is_as_key(runs[n].cells[place], keys[n][place])
            )
        ]

    def for_showing(self, wanted: Sequence[Place], *, asserts: bool) -> list[list[Step]]:
        last = max(wanted)

        def shown(at: Place, step: Step) -> Step:
            source = self.cells[at].cell.source if step.source else ""
            is_assert = step.given is not None and at not in wanted and _only_asserts(source)
            if at > last or (is_assert and not asserts):
                return Step()
            return replace(step, source=source, given=None, drawing=self._drawing(at in wanted))

        return [
            [shown((n, place), step) for place, step in enumerate(steps)]
            for n, steps in enumerate(self.steps[: last[0] + 1])
        ]


def run_submission(grader: Grader, submitted: Files, layouts: Sequence[Layout]) -> list[Executed]:
    assignment, launcher = grader.assignment, grader.launcher
    files, plan = with_notebooks(assignment, submitted, layouts), _Plan(grader, layouts)
    probes = [
        probe_for(exercise, assignment.marked_cases[name], assignment.seconds(name))
        for name, exercise in assignment.exercises.items()
    ]
    runs = run_in_turn(assignment, launcher, files, plan.for_marks(), probes)
    keys = [_keys(grader, *pair) for pair in zip(assignment.masters, layouts, strict=True)]
    if pattern := assignment.ignored_stderr:
        for run in runs:
            for place, outcome in run.cells.items():
                if re.search(pattern, outcome.testimony.stderr):
                    run.cells[place] = replace(
                        outcome, testimony=replace(outcome.testimony, stderr="")
                    )
    shown = [list(run.cells.values()) for run in runs]
    for n, place in plan.secret:
        shown[n][place] = Outcome()
    if wanted := plan.to_show(runs, keys):
        for asserts in (False, True):  # a later cell seldom needs what a bare assertion did
            steps = plan.for_showing(wanted, asserts=asserts)
            again = run_in_turn(assignment, launcher, files, steps, (), runs)
            errors = [again[n].cells[place].exception for n, place in wanted]
            known = [runs[n].cells[place].exception for n, place in wanted]
            if errors == known or steps == plan.for_showing(wanted, asserts=True):
                break
        for n, place in wanted:
            shown[n][place] = again[n].cells[place]
    parts = zip(assignment.masters, layouts, runs, keys, shown, strict=True)
    return [
        Executed(master, layout, files, run, key, seen) for master, layout, run, key, seen in parts
    ]
