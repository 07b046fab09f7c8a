"""Try an assignment's checks on many seeds and mutants, and print how each exercise did."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from autograder.assignment.assignment import Assignment
from autograder.commands.audit.mutants import try_mutants
from autograder.commands.audit.trials import Column, Miss, try_seed
from autograder.course import Course
from autograder.preparation.loading import opened
from autograder.workers import in_parallel

MUTANTS_CAUGHT = 0.98
Mutants = dict[str, dict[str, bool]]


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _counted(assignment: Assignment, name: str, mutants: Mutants) -> dict[str, bool]:
    """The mutants that are not listed as equivalent."""
    equivalents = assignment.exercises[name].equivalents
    return {m: caught for m, caught in mutants.get(name, {}).items() if m not in equivalents}


def _print_table(assignment: Assignment, misses: Sequence[Miss], mutants: Mutants) -> None:
    rows = [["exercise", "points", *Column]]
    for name, exercise in assignment.exercises.items():
        missed = {miss.column for miss in misses if miss.exercise == name}
        good = {
            Column.RIGHT: f"{1 + len(exercise.alternatives)} earn all",
            Column.WORTHLESS: "earn none",
            Column.MISTAKES: f"{len(exercise.mistakes)} diagnosed",
        }
        counted = _counted(assignment, name, mutants)
        caught = f"{sum(counted.values())}/{len(counted)}, {len(exercise.equivalents)} equivalent"
        cells = ["MISS" if column in missed else text for column, text in good.items()]
        rows.append([name, f"{exercise.points:g}", *cells, caught if mutants else "not run"])
    print(_table(rows))


def _omissions(assignment: Assignment, mutants: Mutants) -> Iterator[Miss]:
    for name, exercise in assignment.exercises.items():
        if len(exercise.mistakes) < 2:
            yield Miss(name, Column.MISTAKES, "it has fewer than two known mistakes")
        if not exercise.alternatives:
            yield Miss(name, Column.RIGHT, "it has no right answer written differently")
        for mutant in exercise.equivalents.keys() - mutants.get(name, exercise.equivalents).keys():
            yield Miss(name, Column.MUTANTS, f"no mutant is called “{mutant}”")


def audit_marking(course: Course, name: str, seeds: int, mutate: bool, jobs: int | None) -> bool:
    with opened(course, name, trusted=True) as grader:
        assignment, launcher = grader.assignment, grader.launcher
        launcher.start()
        names = list(assignment.exercises)
        trials = [(exercise, seed) for exercise in names for seed in range(seeds)]
        found = defaultdict(list)
        for (_, seed), misses in in_parallel(
            partial(try_seed, assignment, launcher), trials, jobs, name
        ):
            for miss in misses:
                found[Miss(miss.exercise, miss.column, miss.what)].append((seed, miss.detail))
        job = partial(try_mutants, assignment, launcher)
        mutants = dict(in_parallel(job, names if mutate else [], jobs, "Mutants"))
    omissions = list(_omissions(assignment, mutants))
    print(f"\n{name}: {len(names)} exercises, {seeds} seeds")
    _print_table(assignment, [*found, *omissions], mutants)
    for miss, where in found.items():
        seed, detail = min(where)
        print(f"MISS {miss.exercise}: {miss.what}, on {len(where)} seed(s) from {seed}. {detail}")
    for miss in omissions:
        print(f"MISS {miss.exercise}: {miss.what}")
    outcomes = []
    for exercise in mutants:
        for mutant, reason in assignment.exercises[exercise].equivalents.items():
            print(f"equivalent in {exercise}: {mutant} ({reason})")
        for mutant, caught in _counted(assignment, exercise, mutants).items():
            outcomes.append(caught)
            if not caught:
                print(f"survived in {exercise}: {mutant}")
    enough = sum(outcomes) >= MUTANTS_CAUGHT * len(outcomes)
    if outcomes:
        print(f"{'' if enough else 'MISS '}{sum(outcomes)} of {len(outcomes)} mutants caught")
    return enough and not found and not omissions
