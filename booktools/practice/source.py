"""Find the exercises in a chapter's text."""

import ast
import sys
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.sources import imported_names
from booktools.myst import Directive, directives_in
from booktools.practice.checks import Checks, read_checks
from booktools.practice.errors import ExerciseError
from booktools.practice.questions import KINDS, Question, read_question

IN_THE_BROWSER = {*sys.stdlib_module_names, "numpy", "probbook"}
LIBRARY_NAMES = {"torch": "PyTorch", "scipy": "SciPy", "matplotlib": "Matplotlib"}


@dataclass(frozen=True)
class Code:
    """A coding task. An answer runs after the starter, and so has its imports and helpers."""

    name: str
    starter: str
    solution: str
    checks: Checks

    def after_starter(self, answer: str) -> str:
        return f"{self.starter}\n\n\n{answer}"

    @property
    def needs(self) -> str | None:
        """What it imports that the browser does not have, in words for the reader."""
        sources = [self.starter, self.solution, *self.checks.setup]
        names = imported_names("\n".join(sources))
        missing = {name for name in names if "." not in name} - IN_THE_BROWSER
        if missing:
            return " and ".join(sorted(LIBRARY_NAMES.get(name, name) for name in missing))
        parts = {name.split(".")[1] for name in names if name.startswith("probbook.")}
        if parts - {"selfcheck"}:
            return "the book's data sets" if parts <= {"selfcheck", "datasets"} else "SciPy"
        return None


@dataclass(frozen=True)
class Exercise:
    label: str
    code: Code | None
    questions: tuple[Question, ...]

    @property
    def in_page(self) -> bool:
        """Whether the page can check some part of it."""
        return bool(self.questions or (self.code and not self.code.needs))


@dataclass
class _Frame:
    task: list[Directive] = field(default_factory=list)
    solution: list[Directive] = field(default_factory=list)


def _bodies(directives: list[Directive], name: str) -> list[str]:
    return [directive.body.strip() for directive in directives if directive.name == name]


def _code(frame: _Frame) -> Code | None:
    if not (checks := _bodies(frame.task, "checks")):
        return None
    starters, solutions = _bodies(frame.task, "code-cell"), _bodies(frame.solution, "code-cell")
    if len(checks) > 1 or len(starters) != 1 or not solutions:
        raise ExerciseError("it needs one starter cell, one {checks} and a cell in its solution")
    (starter,), solution = starters, solutions[0]
    names = [
        n.name for n in ast.parse(starter).body if isinstance(n, ast.FunctionDef | ast.ClassDef)
    ]
    if not names:
        raise ExerciseError("the starter defines no function or class")
    return Code(names[-1], starter, solution, read_checks(checks[0], names[-1], solution))


def _frames(path: Path) -> dict[str, _Frame]:
    frames: dict[str, _Frame] = {}
    inside: list[Directive] | None = None
    for directive in directives_in(path.read_text(encoding="utf-8")):
        if directive.name == "exercise-start":
            inside = frames.setdefault(directive.options.get("label", ""), _Frame()).task
        elif directive.name == "solution-start":
            inside = frames.setdefault(directive.argument, _Frame()).solution
        elif directive.name in ("exercise-end", "solution-end"):
            inside = None
        elif inside is not None:
            inside.append(directive)
        elif directive.name in ("checks", *KINDS):
            raise ExerciseError(f"{path.name}: a {{{directive.name}}} is outside any exercise")
    return frames


def read_exercises(path: Path) -> list[Exercise]:
    exercises = []
    for label, frame in _frames(path).items():
        try:
            parts = [part for part in frame.task if part.name in KINDS]
            questions = (read_question(p.name, p.argument, p.options, p.body) for p in parts)
            exercises.append(Exercise(label, _code(frame), tuple(questions)))
        except SyntaxError as error:
            raise ExerciseError(f"{path.name}, {label}: {error.msg}: {error.text}") from None
        except ExerciseError as error:
            raise ExerciseError(f"{path.name}, {label}: {error}") from None
    return exercises
