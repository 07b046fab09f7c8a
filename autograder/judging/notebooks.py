"""Mark one submission: take its notebooks in, run them, and judge what came back."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.assignment.assignment import Assignment
from autograder.assignment.fingerprints import software
from autograder.authoring.master import Master, Role
from autograder.intake.choosing import choose, list_files
from autograder.intake.digests import answer_digests
from autograder.intake.layout import Layout, from_master
from autograder.judging.asserts import mark_test
from autograder.judging.criteria import probe_for
from autograder.judging.exercises import mark_exercises
from autograder.judging.key import Grader
from autograder.results import Mark, Result, cell_key
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.runner import Run, run_notebook


@dataclass(frozen=True)
class Executed:
    master: Master
    layout: Layout
    run: Run


def run_in_turn(
    assignment: Assignment, launcher: Launcher, files: dict[str, Path], layouts: Sequence[Layout]
) -> list[Run]:
    """Run each notebook beside the files that the one before it left, as nbgrader does."""
    probes = [
        probe_for(exercise, assignment.marked_cases[name], assignment.seconds(name))
        for name, exercise in assignment.exercises.items()
    ]
    launcher.start()
    runs = []
    with tempfile.TemporaryDirectory(dir=launcher.scratch, ignore_cleanup_errors=True) as folder:
        for number, layout in enumerate(layouts, 1):
            keep = Path(folder, str(number)) if number < len(layouts) else None
            runs.append(run_notebook(launcher, files, assignment.steps(layout), probes, keep=keep))
            if keep is not None and keep.exists():
                files = list_files(keep) | assignment.files_for({})
    return runs


def _marks(done: Executed, probed: dict[str, Mark], blank: list[str]) -> Iterator[Mark]:
    trouble = ""  # with the latest answer cell, which would explain a lost mark
    for place, placed in enumerate(done.layout.cells):
        slot, outcome = placed.slot, done.run.cells[place]
        if slot is None:
            continue
        if slot.role is Role.ANSWER and placed.deleted:
            trouble = "The answer cell is missing from the submission."
        elif slot.role is Role.ANSWER:
            failed = outcome.failed and not outcome.is_unattempted
            trouble = f"The answer cell failed. {outcome.traceback()[-1]}" if failed else ""
        if slot.points is None or slot.grade_id is None:
            continue
        if slot.role is Role.TEST:
            mark = probed.get(slot.grade_id) or mark_test(done.master, slot, outcome)
            if trouble and mark.automatic != mark.points:
                mark = replace(mark, note=f"{mark.note} {trouble}".strip())
        else:
            is_blank = cell_key(done.master.name, slot.grade_id) in blank
            score, note = (0.0, trouble or "No response.") if is_blank else (None, "")
            mark = Mark(done.master.name, slot.grade_id, slot.grade_id, slot.points, score, note)
        # An ordinary notebook has many tests under one heading.
        yield replace(mark, title=slot.heading) if probed and slot.heading else mark


def _stops(done: Executed) -> Iterator[str]:
    for place, outcome in done.run.cells.items():
        placed = done.layout.cells[place]
        if outcome.stopped and not (placed.slot and placed.slot.is_secret):
            start = placed.cell.source.strip().partition("\n")[0][:40]
            yield f"The cell that begins “{start}” {outcome.stopped}. The run went on after it."


def mark_submission(grader: Grader, folder: Path) -> tuple[Result, list[Executed]]:
    """Mark the work in `folder`. Also gives the notebooks as they were run."""
    assignment, masters = grader.assignment, grader.assignment.masters
    fingerprint = assignment.fingerprint_with(folder)
    submitted = list_files(folder, assignment.course.layout.ignore)
    layouts, missing, repairs, blank = [], set(), [], []
    answers: dict[str, str] = {}
    for master in masters:
        choice = choose(submitted, master, [other for other in masters if other is not master])
        layout = choice.layout if choice else from_master(master, solved=False)
        if choice is None:
            missing.add(master.name)
        prefix = f"{master.name}: " if len(masters) > 1 else ""
        repairs += [prefix + r for r in (layout.repairs if choice else ["It was not handed in."])]
        digests, unanswered = answer_digests(master, layout)
        answers |= digests
        blank += unanswered
        layouts.append(layout)
    files = assignment.files_for(submitted)
    runs = run_in_turn(assignment, grader.launcher, files, layouts)
    executed = [Executed(*parts) for parts in zip(masters, layouts, runs, strict=True)]
    marks = [
        replace(mark, automatic=0.0, note="The notebook was not handed in.")
        if done.master.name in missing
        else mark
        for done in executed
        for mark in _marks(
            done, mark_exercises(grader, files, done.master.name, done.layout, done.run), blank
        )
    ]
    repairs += [stop for done in executed for stop in _stops(done)]
    return Result(fingerprint, software(), None, "", repairs, marks, answers, blank), executed
