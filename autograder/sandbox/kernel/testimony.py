"""What a test cell itself says, apart from what the answer under test prints or warns of."""

import sys
from collections import deque
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from autograder import limits

WRITES_KEPT = 5_000  # the last ones, since a verdict comes at the end
CROSS = "\n✗\n"  # stands for a sign of failure that is not in words
WARNING_MODULES = ("warnings", "_py_warnings")


def _reports_failure(value: Any) -> bool:
    library = type(value).__module__.partition(".")[0]
    if library == "unittest":
        report = getattr(value, "result", value)
        return hasattr(report, "wasSuccessful") and not report.wasSuccessful()
    if library == "doctest":
        return bool(getattr(value, "failed", 0))
    return library in ("pytest", "_pytest") and isinstance(value, int) and value != 0


def _holds_false(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, bool | np.bool_) for item in value) and not all(value)
    return str(getattr(value, "dtype", "")).endswith("bool") and not np.asarray(value).all()


class Testimony:
    def __init__(self, is_students: Callable[[FrameType], bool]) -> None:
        self.is_students = is_students
        self.said: dict[str, deque[str]] = {
            name: deque(maxlen=WRITES_KEPT) for name in ("stdout", "stderr")
        }

    def is_speaking(self) -> bool:
        """Whether the code that is running now is the test's own."""
        frame: FrameType | None = sys._getframe()
        while frame:
            if self.is_students(frame) or frame.f_globals.get("__name__") in WARNING_MODULES:
                return False
            frame = frame.f_back
        return True

    def hear(self, stream: str, text: str) -> None:
        if self.is_speaking():
            self.said[stream].append(text)

    def reply(self, value: Any) -> dict[str, Any]:
        if _holds_false(value):
            self.hear("stdout", CROSS)
        said = {n: "".join(texts)[-limits.CELL_TEXT_CHARACTERS :] for n, texts in self.said.items()}
        return said | {"reports_failure": _reports_failure(value)}
