"""Try an assignment's checks on many seeds and mutants, and print how each exercise did."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from autograder.authoring.exercise import Exercise
from autograder.commands.audit.habits import free_habits
from autograder.commands.audit.links import why_dead
from autograder.commands.audit.mutants import Fate, try_mutants
from autograder.commands.audit.trials import Column, Miss, try_seed
from autograder.judging.key import Grader
from autograder.workers import in_parallel

MUTANTS_CAUGHT = 0.98
Mutants = dict[str, dict[str, Fate]]


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _counted(exercise: Exercise, mutants: Mutants) -> dict[str, Fate]:
    """The mutants that are not listed as equivalent."""
    own = mutants.get(exercise.name, {})
    return {name: fate for name, fate in own.items() if name not in exercise.equivalents}


def _row(exercise: Exercise, misses: Sequence[Miss], mutants: Mutants) -> list[str]:
    missed = {miss.column for miss in misses if miss.exercise == exercise.name}
    fates = _counted(exercise, mutants).values()
    marked = f"{sum(fate.loses_points for fate in fates)}/{len(fates)}"
    warned = f"{sum(fate.fails_selfcheck for fate in fates)}/{len(fates)} mutants"
    good = {
        Column.RIGHT: f"{1 + len(exercise.alternatives)} earn all",
        Column.WORTHLESS: "earn none",
        Column.MISTAKES: f"{len(exercise.mistakes)} diagnosed",
        Column.MUTANTS: f"{marked}, {len(exercise.equivalents)} equivalent"
        if mutants
        else "not run",
        Column.SELFCHECK: warned if mutants else "agrees",
    }
    cells = ["MISS" if column in missed else text for column, text in good.items()]
    return [exercise.name, f"{exercise.points:g}", *cells]


def _omissions(exercise: Exercise, mutants: Mutants, book: Path) -> Iterator[Miss]:
    name = exercise.name
    if len(exercise.mistakes) < 2:
        yield Miss(name, Column.MISTAKES, "it has fewer than two known mistakes")
    if not exercise.alternatives:
        yield Miss(name, Column.RIGHT, "it has no right answer written differently")
    for mutant in exercise.equivalents.keys() - mutants.get(name, exercise.equivalents).keys():
        yield Miss(name, Column.MUTANTS, f"no mutant is called “{mutant}”")
    if why := why_dead(book, exercise.teaches):
        yield Miss(name, None, f"`teaches` in {exercise.file} is a dead link: {why}")


def _print_mutants(exercises: Sequence[Exercise], mutants: Mutants) -> bool:
    fates = []
    for exercise in exercises:
        for mutant, reason in exercise.equivalents.items():
            print(f"equivalent in {exercise.name}: {mutant} ({reason})")
        for mutant, fate in _counted(exercise, mutants).items():
            fates.append(fate)
            if not fate.loses_points:
                print(f"survived in {exercise.name}: {mutant}")
            elif not fate.fails_selfcheck:
                print(f"passed the self-check of {exercise.name}: {mutant}")
    counts = {
        "caught": sum(fate.loses_points for fate in fates),
        "fail the self-check": sum(fate.fails_selfcheck for fate in fates),
    }
    needed = MUTANTS_CAUGHT * len(fates)
    for words, count in counts.items():
        print(f"{'MISS ' * (count < needed)}{count} of {len(fates)} mutants {words}")
    return min(counts.values()) >= needed


def audit_marking(
    grader: Grader, names: Sequence[str], seeds: int, mutate: bool, book: Path, jobs: int | None
) -> bool:
    """Audit the exercises called `names`. `book` is the folder that their links point into."""
    grader.launcher.start()
    title = grader.assignment.name
    exercises = [grader.assignment.exercises[name] for name in names]
    trials = [(name, seed) for name in names for seed in (None, *range(seeds))]
    found = defaultdict(list)
    for (_, seed), misses in in_parallel(partial(try_seed, grader), trials, jobs, title):
        for miss in misses:
            found[Miss(miss.exercise, miss.column, miss.what)].append((seed, miss.detail))
    mutated = names if mutate else []
    mutants = dict(in_parallel(partial(try_mutants, grader), mutated, jobs, "Mutants"))
    habits = dict(in_parallel(partial(free_habits, grader), mutated, jobs, "Habits"))
    omissions = [miss for exercise in exercises for miss in _omissions(exercise, mutants, book)]
    print(f"\n{title}: {len(names)} exercises, {seeds} seeds")
    rows = [_row(exercise, [*found, *omissions], mutants) for exercise in exercises]
    print(_table([["exercise", "points", *Column], *rows]))
    for miss, where in found.items():
        seed, detail = min(where)
        when = "" if seed is None else f", on {len(where)} seed(s) from {seed}"
        print(f"MISS {miss.exercise}: {miss.what}{when}. {detail}".rstrip())
    for miss in omissions:
        print(f"MISS {miss.exercise}: {miss.what}")
    for name in mutated:
        for habit in habits[name]:
            print(f"NOTE {name}: a habit earns full marks: {habit}")
    enough = not mutate or _print_mutants(exercises, mutants)
    return enough and not found and not omissions
