"""What the master's own solution gave, and all else that it takes to mark a submission."""

from dataclasses import dataclass, field
from typing import Any

from autograder.assignment.assignment import Assignment
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.outcome import Outcome


@dataclass(frozen=True)
class Reference:
    """What one exercise's solution and known mistakes gave."""

    marked: list[Any]
    shown: list[Any]  # on the cases that feedback may show, which are drawn apart
    mistakes: list[list[Outcome]]


@dataclass(frozen=True)
class AnswerKey:
    references: dict[str, Reference] = field(default_factory=dict)  # by exercise
    failures: list[str] = field(default_factory=list)  # tests that the solution itself fails


@dataclass(frozen=True)
class Grader:
    assignment: Assignment
    key: AnswerKey
    launcher: Launcher
