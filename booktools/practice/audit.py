"""Try each coding exercise's checks on right answers, mistakes and mutants."""

import io
import signal
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field

from autograder.commands.audit.mutants import mutants_of
from booktools.practice.answering import check_answer
from booktools.practice.cell import check_cell
from booktools.practice.errors import ExerciseError
from booktools.practice.source import Code
from probbook.selfcheck import Report

CPU_SECONDS = 3
WORTHLESS = {
    "the starter": "",
    "a constant": "def {name}(*args, **options):\n    return 0",
    "returning the first input": "def {name}(*args, **options):\n    return args[0]",
}


class _EndlessError(BaseException):
    """Not an `Exception`, which the self-check would catch before going on to loop again."""


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    mutants: int = 0


@contextmanager
def _time_limit() -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _EndlessError

    previous = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _try(code: Code, cell: str, answer: str) -> Report:
    try:
        with _time_limit(), redirect_stdout(io.StringIO()):
            return check_answer(code.after_starter(answer), cell)
    except _EndlessError:
        return Report(False, f"It ran for more than {CPU_SECONDS} seconds.")


def audit(code: Code) -> Findings:
    try:
        cell = check_cell(code)
    except ExerciseError as error:
        return Findings([str(error)])
    checks, faults = code.checks, []
    if len(checks.cases) < 2 or not (checks.mistakes and checks.alternatives):
        faults.append("it needs two examples, a mistake() and an alternative()")
    for name, answer in {"the solution": code.solution, **checks.alternatives}.items():
        if not (report := _try(code, cell, answer)).passed:
            faults.append(f"a right answer fails: {name}\n{report.text}")
    for name, answer in WORTHLESS.items():
        if _try(code, cell, answer.format(name=code.name)).passed:
            faults.append(f"{name} passes")
    for reply, answer in checks.mistakes.items():
        if (report := _try(code, cell, answer)).passed:
            faults.append(f"a mistake passes: {reply}")
        elif not any(reply in hint for hint in report.hints):
            faults.append(f"the examples do not single out a mistake: {reply}\n{report.text}")

    mutants = mutants_of(f"# BEGIN SOLUTION\n{code.solution}\n# END SOLUTION")
    passing = {name for name, answer in mutants.items() if _try(code, cell, answer).passed}
    faults += [f"a mutant passes: {name}" for name in sorted(passing - set(checks.equivalents))]
    faults += [
        f"no such mutant passes: {name}" for name in checks.equivalents if name not in passing
    ]
    return Findings(faults, len(mutants) - len(checks.equivalents))
