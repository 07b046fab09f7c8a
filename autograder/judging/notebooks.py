"""Mark one submission: take its notebooks in, run them, and judge what came back."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.assignment.fingerprints import software
from autograder.authoring.master import Role
from autograder.intake.choosing import choose, list_files
from autograder.intake.digests import answer_digests
from autograder.intake.layout import from_master
from autograder.judging.asserts import mark_test
from autograder.judging.doubts import doubts
from autograder.judging.exercises import mark_exercises
from autograder.judging.key import Grader
from autograder.judging.running import Executed, run_submission
from autograder.results import Mark, Result, cell_key


def _marks(done: Executed, probed: dict[str, Mark], blank: list[str], work: str) -> Iterator[Mark]:
    trouble = ""  # with the latest answer cell, which would explain a lost mark
    for place, placed in enumerate(done.layout.cells):
        slot, shown = placed.slot, done.shown[place]
        if slot is None:
            continue
        if slot.role is Role.ANSWER and placed.deleted:
            trouble = "The answer cell is missing from the submission."
        elif slot.role is Role.ANSWER:
            failed = shown.failed and not shown.is_unattempted
            trouble = f"The answer cell failed. {shown.traceback()[-1]}" if failed else ""
        if slot.points is None or slot.grade_id is None:
            continue
        if slot.role is Role.TEST:
            outcome, key = done.run.cells[place], done.keys[place]
            mark = probed.get(slot.grade_id) or mark_test(done.master, slot, outcome, key, work)
            if trouble and mark.automatic != mark.points:
                mark = replace(mark, note=f"{mark.note} {trouble}".strip())
        else:
            is_blank = cell_key(done.master.name, slot.grade_id) in blank
            score, note = (0.0, trouble or "No response.") if is_blank else (None, "")
            mark = Mark(done.master.name, slot.grade_id, slot.grade_id, slot.points, score, note)
        # An ordinary notebook has many tests under one heading.
        yield replace(mark, title=slot.heading) if probed and slot.heading else mark


def _stops(done: Executed) -> Iterator[str]:
    for placed, shown in zip(done.layout.cells, done.shown, strict=True):
        if shown.stopped:
            start = placed.cell.source.strip().partition("\n")[0][:40]
            yield f"The cell that begins “{start}” {shown.stopped}. The run went on after it."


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
    executed = run_submission(grader, assignment.files_for(submitted), layouts)
    work = "\n".join(
        c.cell.source for layout in layouts for c in layout.cells if c.is_students_work
    )
    doubted, marks = dict(doubts(executed, list(assignment.exercises), work)), []
    for done in executed:
        probed = mark_exercises(grader, done.files, done.master.name, done.layout, done.run)
        for mark in _marks(done, probed, blank, work):
            if done.master.name in missing:
                mark = replace(
                    mark, automatic=0.0, note="The notebook was not handed in.", doubt=""
                )
            elif mark.key in doubted and mark.automatic != mark.points and not mark.doubt:
                mark = replace(mark, doubt=doubted[mark.key])
            marks.append(mark)
    repairs += [stop for done in executed for stop in _stops(done)]
    return Result(fingerprint, software(), None, "", repairs, marks, answers, blank), executed
