"""Run a Markdown master's solutions and known mistakes, for the marks and the self-checks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from autograder.assignment.assignment import Assignment
from autograder.authoring.exercise import Case, Exercise, error_in
from autograder.authoring.selfcheck_cell import packed_selfcheck, public_cases, with_data_cell
from autograder.errors import CourseError
from autograder.intake.layout import from_master
from autograder.judging.criteria import mistake_from, probe_for, trials_of
from autograder.judging.key import AnswerKey, Reference
from autograder.sandbox.failures import Failure
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.outcome import Outcome
from autograder.sandbox.runner import Probe, run_notebook
from probbook.selfcheck import Example
from probbook.selfcheck.display import form
from probbook.selfcheck.examples import MalformedError, Mistake, reduced
from probbook.selfcheck.trial import arguments_of

SIMPLIFIER = "from probbook.selfcheck.simplified import simplified_results as _probe"


def _example(exercise: Exercise, case: Case, call: Outcome) -> Example:
    expected = None
    if not call.failed:
        try:
            measure, outputs = exercise.measure_function, list(exercise.outputs)
            expected = reduced(call.value, case.inputs, measure, outputs)
        except MalformedError as error:
            story = error_in(exercise.file, error.__cause__ or error)
            raise exercise.error(f"on “{case.title}”, the measure fails: {story}") from error
    return Example(case.title, case.inputs, expected, case.compare, form(call.value))


def examples_from(
    exercise: Exercise, cases: Sequence[Case], calls: Sequence[Outcome]
) -> list[Example]:
    """The solution's outputs, which must be right by the exercise's own standard."""
    examples = [_example(exercise, *pair) for pair in zip(cases, calls, strict=True)]
    for example, call in zip(examples, calls, strict=True):
        if call.failure is Failure.NOT_PLAIN:
            story = f"{call.message}. A class needs an @exercise.probe that uses it."
        elif call.failure is Failure.UNDEFINED:
            story = "its cell in the master defines no function or class of that name."
        elif call.failure is Failure.FORBIDDEN:
            story = f"it calls {call.message}, which the exercise forbids."
        elif call.failed:
            story = "\n  ".join(call.traceback())
        else:
            assert example.compare is not None
            story = example.compare.difference(example.expected, example.expected) or ""
        if story:
            raise exercise.error(f"the solution fails “{example.title}”: {story}")
    return examples


def public_seconds(assignment: Assignment, name: str, cases: int) -> float:
    """The time limit is for the marked cases, and the self-check may have more."""
    return assignment.seconds(name) * max(1, cases / len(assignment.marked_cases[name]))


def _probes(assignment: Assignment, exercise: Exercise, public: list[Case]) -> Iterator[Probe]:
    name, seconds = exercise.name, assignment.seconds(exercise.name)
    yield probe_for(exercise, assignment.shown_cases[name], seconds)
    wrong = [mistake.source(name, assignment.solution(name)) for mistake in exercise.mistakes]
    for source in ["", *wrong]:
        yield probe_for(exercise, assignment.marked_cases[name], seconds, source)
        yield probe_for(exercise, public, public_seconds(assignment, name, len(public)), source)
    # A measure's results are too loose to tell one simplification from another.
    given = [] if exercise.measure_function else [arguments_of(case.inputs) for case in public]
    calls = [{"inputs": given, "probe": exercise.probe_source}] if given else []
    yield Probe(name, calls, seconds + 5, SIMPLIFIER)


def _reference(
    assignment: Assignment, exercise: Exercise, public: list[Case], calls: Iterator[list[Outcome]]
) -> Reference:
    shown = examples_from(exercise, assignment.shown_cases[exercise.name], next(calls))
    marked = examples_from(exercise, assignment.marked_cases[exercise.name], next(calls))
    examples = examples_from(exercise, public, next(calls))
    results = (example.expected for example in marked)
    names = exercise.weights.keys()
    if names and not any(isinstance(r, dict) and names <= r.keys() for r in results):
        given = form(marked[0].expected)
        raise exercise.error(f"outputs names {', '.join(names)}, but the solution gives {given}.")
    mistakes: list[Mistake] = []
    told: list[Mistake] = []
    for variant in exercise.mistakes:
        for found, cases in ((mistakes, marked), (told, examples)):
            found.append(mistake_from(variant.description, trials_of(exercise, cases, next(calls))))
    simplified: dict[str, Any] = next((call.value for call in next(calls) if not call.failed), {})
    seconds = assignment.seconds(exercise.name)
    packed = packed_selfcheck(exercise, examples, told, seconds, simplified)
    return Reference(marked, shown, mistakes, packed)


def run_probes(assignment: Assignment, launcher: Launcher) -> tuple[Assignment, AnswerKey]:
    """The assignment with its self-checks' data, and what the solution and mistakes gave."""
    exercises = assignment.exercises
    public = {n: public_cases(e, assignment.marked_cases[n]) for n, e in exercises.items()}
    probes = [p for n, e in exercises.items() for p in _probes(assignment, e, public[n])]
    key = from_master(assignment.masters[0], solved=True)
    run = run_notebook(launcher, assignment.support, assignment.solution_steps(key), probes)
    for place, outcome in run.cells.items():
        if outcome.failed:
            start, story = key.cells[place].cell.source[:60], "\n  ".join(outcome.traceback())
            master = assignment.course.markdown_master(assignment.name)
            raise CourseError(f"{master}: the cell that begins {start!r} fails:\n  {story}")
    calls = iter(run.calls)
    references = {n: _reference(assignment, e, public[n], calls) for n, e in exercises.items()}
    assert assignment.source is not None
    packed = {name: reference.selfcheck for name, reference in references.items()}
    source = with_data_cell(assignment.source, packed) if packed else assignment.source
    return replace(assignment, source=source), AnswerKey(
        references, cells={assignment.name: list(run.cells.values())}
    )


def run_on_key(
    assignment: Assignment, launcher: Launcher, probes: Sequence[Probe]
) -> list[list[Outcome]]:
    steps = assignment.steps(from_master(assignment.masters[0], solved=True), demos=False)
    return run_notebook(launcher, assignment.support, steps, probes).calls


def selfcheck_probe(assignment: Assignment, key: AnswerKey, name: str) -> Probe:
    """Runs the self-check as a student would. Its value is the verdict and the text."""
    source = (
        "from probbook.selfcheck import notebook\n"
        "def _probe(answer, name, packed):\n"
        "    notebook.load(**{name: packed})\n"
        "    report = notebook.report(name, {name: answer})\n"
        "    return report.passed, report.text"
    )
    inputs = {"name": name, "packed": key.references[name].selfcheck}
    return Probe(name, [inputs], 5 + 5 * assignment.seconds(name), source)
