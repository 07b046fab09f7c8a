"""An exercise's hidden checks, its known mistakes and its other right answers."""

import inspect
import math
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from autograder.authoring.sources import edited, standalone
from autograder.errors import CourseError
from autograder.files import digest
from probbook.selfcheck import Close, Comparison
from probbook.selfcheck.packing import can_pack
from probbook.selfcheck.trial import REPEAT, UNCHANGED

LEVELS = ("warm-up", "hard")
Function = Callable[..., Any]
Number = int | float | np.integer | np.floating
Inputs = dict[str, Any]
FALSE_ALARM = 1e-8  # for one case, so that even a hundred cases stay under one in a million


def sampling_tolerance(n: int, frequencies: int) -> float:
    """How far apart two right samplers' frequencies can be, with `n` independent draws each.

    By Hoeffding's inequality each pair differs by more than t with probability at most
    2 exp(-n t²). A union bound covers all the `frequencies` compared.
    """
    return math.ceil(1e4 * math.sqrt(math.log(2 * frequencies / FALSE_ALARM) / n)) / 1e4


@dataclass(frozen=True)
class Criterion:
    name: str
    points: float
    draw: Function
    cases: int
    compare: Comparison
    split: bool = True
    repeatable: bool = False
    unchanged: bool = False
    examples: int | None = None

    def inputs(self, rng: np.random.Generator, number: int) -> Any:
        """A function with a second parameter, and no default for it, gets the case's number."""
        others = list(inspect.signature(self.draw).parameters.values())[1:2]
        numbered = any(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in others)
        return self.draw(rng, number) if numbered else self.draw(rng)


@dataclass(frozen=True)
class Case:
    """One call's inputs, under the name of its criterion or the title of its example."""

    title: str
    inputs: Inputs
    compare: Comparison


@dataclass
class Variant:
    """Another answer: the solution with some text replaced, or a function written out."""

    exercise: "Exercise" = field(repr=False)
    description: str
    edits: Mapping[str, str] | None
    function: Function | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.description, str):
            raise self.exercise.error('describe the answer first: @exercise.alternative("…").')
        if not isinstance(self.edits, Mapping | None):
            raise self.exercise.error('edits are a dictionary: {"old text": "new text"}.')

    def __call__(self, function: Function) -> Function:
        self.function = function
        return function

    def source(self, name: str, solution: str) -> str:
        try:
            if self.function is not None:
                return standalone(self.function, name)
            if not self.edits:
                raise CourseError("it needs edits, or a function or class under it.")
            return edited(solution, self.edits)
        except CourseError as error:
            raise self.exercise.error(f"in “{self.description[:60]}”, {error}") from error


@dataclass
class Exercise:
    """The checks of the function or class called `name`."""

    name: str
    teaches: str = ""
    compare: Comparison = field(default_factory=Close)
    forbid: Sequence[str] = ()
    seconds: float = 5
    outputs: Sequence[str] | Mapping[str, float] = ()
    level: str = ""
    minutes: float | None = None

    file: Path | None = field(default=None, init=False)
    criteria: list[Criterion] = field(default_factory=list, init=False)
    examples: list[tuple[str, Inputs]] = field(default_factory=list, init=False)
    mistakes: list[Variant] = field(default_factory=list, init=False)
    alternatives: list[Variant] = field(default_factory=list, init=False)
    equivalents: dict[str, str] = field(default_factory=dict, init=False)
    probe_source: str = field(default="", init=False)
    measure_function: Function | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if self.level not in ("", *LEVELS):
            raise self.error(f"level is {' or '.join(map(repr, LEVELS))}, not {self.level!r}.")
        for option in ("forbid", "outputs"):
            if isinstance(getattr(self, option), str):
                raise self.error(f"{option} is a list of names, not one string.")
        if not isinstance(self.compare, Comparison):
            raise self.error("compare is Close(…), AtLeast(…) or AtMost(…).")
        amounts = [
            self.seconds,
            *self.weights.values(),
            1 if self.minutes is None else self.minutes,
        ]
        if not all(isinstance(amount, Number) and amount > 0 for amount in amounts):
            raise self.error("seconds, minutes and the weights of outputs are numbers above 0.")

    def error(self, complaint: str) -> CourseError:
        """An author's mistake, with where to find it."""
        place = f"{self.file}, " if self.file else ""
        return CourseError(f"{place}exercise {self.name}: {complaint}")

    @cached_property
    def given_modules(self) -> list[str]:
        """Those that students get beside the notebook. They may call what is forbidden."""
        folder = self.file and self.file.parent.with_name("files")
        paths = sorted(path.relative_to(folder) for path in folder.rglob("*.py")) if folder else []
        return [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths]

    @property
    def points(self) -> float:
        return sum(criterion.points for criterion in self.criteria)

    @property
    def weights(self) -> dict[str, float]:
        """Each named output's weight in the points of a criterion."""
        outputs = self.outputs
        return dict(outputs) if isinstance(outputs, Mapping) else dict.fromkeys(outputs, 1.0)

    def example(self, title: str, /, **inputs: Any) -> None:
        """Add a small visible example. The solution supplies its expected value."""
        if not can_pack(inputs):
            raise self.error(f"the inputs of “{title}” must be literals, arrays or generators.")
        self.examples.append((title, inputs))

    def criterion(
        self,
        name: str,
        points: float,
        *,
        cases: int = 3,
        compare: Comparison | None = None,
        split: bool = True,
        repeatable: bool = False,
        unchanged: bool = False,
        examples: int | None = None,
    ) -> Callable[[Function], Function]:
        """Decorate a function that draws inputs. All `cases` must agree to earn the points.

        Named outputs earn their shares separately, unless `split` is false. A `repeatable`
        answer must take its random numbers from the generator among the inputs, and an
        `unchanged` one must not write into them. `examples` is how many cases the self-check draws.
        """
        if any(criterion.name == name for criterion in self.criteria):
            raise self.error(f"two criteria are called “{name}”.")
        if not (isinstance(points, Number) and points >= 0 and cases >= 1):
            raise self.error(f"“{name}” needs a number of points, and at least one case.")
        options = (cases, compare or self.compare, split, repeatable, unchanged, examples)

        def register(draw: Function) -> Function:
            self.criteria.append(Criterion(name, points, draw, *options))
            return draw

        return register

    def probe(self, function: Function) -> Function:
        """Decorate `function(answer, **inputs)`, which calls the answer inside the sandbox."""
        self.probe_source = standalone(function, "_probe")
        return function

    def measure(self, function: Function) -> Function:
        """Decorate `function(result, inputs)`, which reduces a result outside the sandbox."""
        self.measure_function = function
        return function

    def mistake(self, diagnosis: str, edits: Mapping[str, str] | None = None) -> Variant:
        """Add a known wrong answer: give `edits` to the solution, or decorate a definition."""
        self.mistakes.append(Variant(self, diagnosis, edits))
        return self.mistakes[-1]

    def alternative(self, description: str, edits: Mapping[str, str] | None = None) -> Variant:
        """Add a right answer written differently, in either of the forms that `mistake` takes."""
        self.alternatives.append(Variant(self, description, edits))
        return self.alternatives[-1]

    def equivalent(self, mutant: str, reason: str) -> None:
        """Record why a mutant that the audit lists is still a right answer."""
        self.equivalents[mutant] = reason

    def case(self, criterion: Criterion, seed: int, purpose: str, number: int) -> Case:
        # A generator passed to an answer reveals its seed, so that is a hash of the secret.
        stream = digest(seed, purpose, self.name, criterion.name, number)
        try:
            inputs = criterion.inputs(np.random.default_rng(int(stream[:16], 16)), number)
        except Exception as error:
            story = error_in(self.file, error)
            raise self.error(f"“{criterion.name}” cannot draw its inputs: {story}") from error
        if not isinstance(inputs, Mapping) or not all(isinstance(key, str) for key in inputs):
            raise self.error(f"“{criterion.name}” must return a dictionary of inputs, by name.")
        inputs = dict(inputs)
        if criterion.repeatable:
            if not any(isinstance(value, np.random.Generator) for value in inputs.values()):
                raise self.error(f"“{criterion.name}” is repeatable, but passes no generator.")
            inputs[REPEAT] = True
        if criterion.unchanged:
            inputs[UNCHANGED] = True
        return Case(criterion.name, inputs, criterion.compare)

    def draw(self, seed: int, purpose: str) -> list[Case]:
        """Draw every criterion's cases. Changing one criterion leaves the others' as they were."""
        cases = [
            self.case(criterion, seed, purpose, number)
            for criterion in self.criteria
            for number in range(criterion.cases)
        ]
        return cases if purpose == "marks" else list(map(with_fresh_generators, cases))


def with_fresh_generators(case: Case) -> Case:
    """A generator that has been drawn from cannot be written down for a student to paste."""
    inputs = {
        name: np.random.default_rng(int(value.integers(10**6)))
        if isinstance(value, np.random.Generator)
        else value
        for name, value in case.inputs.items()
    }
    return replace(case, inputs=inputs)


def error_in(file: Path | None, error: BaseException) -> str:
    """An exception in one line, with the last line of the author's `file` that led to it."""
    lines = [
        at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(file)
    ]
    if isinstance(error, SyntaxError):
        return f"line {error.lineno}: {type(error).__name__}: {error.msg}"
    words = str(error) if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
    return f"line {lines[-1]}: {words}" if lines else words
