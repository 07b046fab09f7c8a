"""What the master's own solution gave, and all else that it takes to mark a submission."""

from dataclasses import dataclass, field
from functools import cached_property

from autograder.assignment.assignment import Assignment
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.outcome import Outcome
from probbook.selfcheck.examples import Example, Mistake


@dataclass(frozen=True)
class Reference:
    """What one exercise's solution and known mistakes gave."""

    marked: list[Example]
    shown: list[Example]  # which feedback may show, and are drawn apart
    mistakes: list[Mistake]  # on the marked examples
    selfcheck: str  # packed, as students get it


@dataclass(frozen=True)
class AnswerKey:
    references: dict[str, Reference] = field(default_factory=dict)  # by exercise
    failures: list[str] = field(default_factory=list)  # tests that the solution itself fails
    cells: dict[str, list[Outcome]] = field(default_factory=dict)  # by notebook, for each slot

    @cached_property
    def figures(self) -> dict[str, str]:
        """Every picture that the solution drew, by the digest of its figure."""
        outcomes = (outcome for notebook in self.cells.values() for outcome in notebook)
        return {digest: png for outcome in outcomes for digest, png in outcome.figures.items()}


@dataclass(frozen=True)
class Grader:
    assignment: Assignment
    key: AnswerKey
    launcher: Launcher
