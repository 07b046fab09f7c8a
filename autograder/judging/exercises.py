"""Mark a Markdown master's exercises from their probes, and explain each lost point."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.authoring.exercise import Exercise
from autograder.intake.layout import Layout
from autograder.judging import diagnosis
from autograder.judging.criteria import judge, probe_for, score_of, trials_of
from autograder.judging.key import Grader
from autograder.results import Mark
from autograder.sandbox.failures import Failure
from autograder.sandbox.outcome import Outcome
from autograder.sandbox.outputs import Drawing
from autograder.sandbox.runner import Files, Probe, Run, run_notebook
from probbook.selfcheck import Example
from probbook.selfcheck.diagnosis import Match, in_order
from probbook.selfcheck.examples import Trial


@dataclass(frozen=True)
class _Wrong:
    """An answer that lost points, and what is to be run to explain why."""

    exercise: Exercise
    marked: list[Trial]
    match: Match | None
    shown: list[Example]
    probes: list[Probe]


def _is_absent(call: Outcome) -> bool:
    return call.is_unattempted or call.failure in (Failure.UNDEFINED, Failure.FORBIDDEN)


def _plan(
    grader: Grader, exercise: Exercise, trials: list[Trial], calls: Sequence[Outcome]
) -> _Wrong:
    reference = grader.key.references[exercise.name]
    seconds = grader.assignment.seconds(exercise.name)
    match = diagnosis.matching_mistake(trials, reference.mistakes)
    failed = {trial.example.title for trial in trials if trial.problem}
    stopped = {t.example.title for t, call in zip(trials, calls, strict=True) if call.stopped}
    shown = [example for example in reference.shown if example.title in failed - stopped]
    probes = [probe_for(exercise, shown, seconds)] if shown else []
    if shown and not (match or stopped):
        probes.append(diagnosis.locator(exercise, reference, failed, seconds))
    return _Wrong(exercise, trials, match, shown, probes)


def _explained(mark: Mark, wrong: _Wrong, replies: Iterator[list[Outcome]]) -> Mark:
    exercise, match = wrong.exercise, wrong.match
    calls, search = [*(next(replies) for _ in wrong.probes), [], []][:2]
    shown = trials_of(exercise, wrong.shown, calls)
    observed = [] if match and match.proven else diagnosis.observed(exercise, wrong.marked, shown)
    return replace(
        mark,
        criteria=[diagnosis.illustrated(exercise, c, shown, calls) for c in mark.criteria],
        diagnosis=match.diagnosis if match else "",
        hints=in_order(match, observed, diagnosis.located(search[0]) if search else []),
        signature=diagnosis.signature(wrong.marked),
    )


def mark_exercises(
    grader: Grader, files: Files, notebook: str, layout: Layout, run: Run
) -> dict[str, Mark]:
    """Each exercise's mark, by name, from the `run` of a submission on the marked inputs."""
    assignment, marks, wrong = grader.assignment, {}, []
    for (name, exercise), calls in zip(assignment.exercises.items(), run.calls, strict=True):
        trials = trials_of(exercise, grader.key.references[name].marked, calls)
        criteria = judge(exercise, trials)
        score = score_of(criteria)
        barred = any(call.failure is Failure.FORBIDDEN for call in calls)
        note = criteria[0].problem if barred or (not score and _is_absent(calls[0])) else ""
        marks[name] = Mark(
            notebook, name, name, exercise.points, score, note, criteria, teaches=exercise.teaches
        )
        if not note and not all(criterion.passed for criterion in criteria):
            wrong.append(_plan(grader, exercise, trials, calls))
    replies: list[list[Outcome]] = []
    if probes := [probe for answer in wrong for probe in answer.probes]:
        # A sandbox that has never seen a marked input cannot put one into the feedback.
        steps = [replace(s, drawing=Drawing.NONE) for s in assignment.steps(layout, demos=False)]
        replies = run_notebook(grader.launcher, files, steps, probes, run.stops).calls
    in_turn = iter(replies)
    for answer in wrong:
        name = answer.exercise.name
        marks[name] = _explained(marks[name], answer, in_turn)
    return marks
