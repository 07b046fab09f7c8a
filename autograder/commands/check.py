"""`probbook check`: see an answer as its student will, before the deadline and after."""

import json
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from autograder.assignment.simulation import notebook_with
from autograder.authoring.markdown_master import answer_id
from autograder.authoring.master import defined_names
from autograder.course import Course
from autograder.errors import CourseError
from autograder.judging.key import Grader
from autograder.judging.notebooks import mark_submission
from autograder.preparation.loading import opened
from autograder.preparation.references import selfcheck_probe
from autograder.results import Mark
from autograder.sandbox.runner import run_notebook


def try_answers(grader: Grader, source: str) -> Iterator[tuple[Mark, bool, str]]:
    """For each exercise that `source` answers: its mark, and the self-check's verdict and text."""
    assignment, master = grader.assignment, grader.assignment.masters[0]
    names = [name for name in assignment.exercises if name in defined_names(source)]
    notebook = notebook_with(master, {answer_id(name): source for name in names})
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"{master.name}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
        result, (done,) = mark_submission(grader, Path(folder))
    steps = assignment.steps(done.layout, demos=False)
    probes = [selfcheck_probe(assignment, grader.key, name) for name in names]
    replies = run_notebook(grader.launcher, assignment.support, steps, probes).calls
    marks = {mark.grade_id: mark for mark in result.marks}
    for name, (call,) in zip(names, replies, strict=True):
        passed, text = (False, call.cause()) if call.failed else call.value
        yield marks[name], passed, text


def run(course: Course, arguments: Namespace) -> int:
    with opened(course, arguments.assignment) as grader:
        exercises = grader.assignment.exercises
        if not exercises:
            raise CourseError(f"{arguments.assignment} is not a Markdown master with exercises.")
        for file in arguments.files:
            source = file.read_text(encoding="utf-8-sig", errors="replace")
            if defined_names(source).isdisjoint(exercises):
                raise CourseError(f"{file} defines none of {', '.join(exercises)}.")
            for mark, _, text in try_answers(grader, source):
                print(f"== {file}: the self-check of {mark.grade_id}\n{text}\n")
                print(f"== {file}: {mark.automatic:g} of {mark.points:g} points. {mark.note}")
                for each in mark.criteria:
                    print(
                        f"{each.earned:g} of {each.points:g}: {each.name}. {each.problem}".strip()
                    )
                print(*mark.advice, "", sep="\n")
    return 0
