"""What runs inside a sandbox: cells, and then probes of the answers that they defined."""

import builtins
import os
import random
import sys
import traceback
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.sandbox.failures import Failure
from autograder.sandbox.kernel.notebook import Notebook
from autograder.sandbox.outputs import Drawing
from probbook.selfcheck.forbidden import ForbiddenCallError, needs_watching
from probbook.selfcheck.plain import NotPlainError
from probbook.selfcheck.trial import attempt

Reply = dict[str, Any]
MESSAGE_CHARACTERS = 2000
FRAMES = 4


def seed_generators() -> None:
    """Code that uses a global generator gets the same mark on every regrade."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


def _failure(error: BaseException) -> Reply:
    """Describe an error by its type, its message and the notebook's own lines."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__, limit=50)
        if frame.filename.startswith("<ipython-input")
    ]
    message = str(error)[:MESSAGE_CHARACTERS]
    if isinstance(error, SyntaxError):
        message = f"{error.msg}, in line {error.lineno}: {(error.text or '').strip()[:200]}"
    kind = type(error).__name__
    if isinstance(error, MemoryError) or "can't allocate memory" in message:  # torch's wording
        kind = "MemoryError"
    trace = [f"line {at.lineno}, in {at.name}: {(at.line or '')[:200]}" for at in frames]
    line = frames[0].lineno if frames else 0
    return {
        "failure": Failure.RAISED,
        "exception": kind,
        "message": message,
        "line": line,
        "trace": trace[-FRAMES:],
    }


def _credit(value: Any) -> Reply:
    """Report a cell's last value if it is a number or a truth value, for partial credit."""
    native = isinstance(value, int | float) and not isinstance(value, np.generic)
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    elif isinstance(value, Fraction | Decimal):
        value = float(value)
    return {"value": value, "native": native} if type(value) in (bool, int, float) else {}


class Interpreter:
    """Each public method answers one kind of request."""

    def __init__(self, notebook: Notebook) -> None:
        self.notebook, self.namespace = notebook, notebook.shell.user_ns
        self.snapshots: dict[str, dict[str, Any]] = {}
        self.final: dict[str, Any] | None = None
        seed_generators()

    def cell(
        self,
        source: str,
        stop: int | None,
        students: bool,
        given: list[str] | None,
        drawing: Drawing,
        known_figures: list[str],
    ) -> Reply:
        notebook = self.notebook
        figures = notebook.shell.figures
        figures.begin(drawing, known_figures)
        value = notebook.run(source, stop, students, given)
        for name, snapshot in self.snapshots.items():
            # Of two definitions the later stands, even if it comes after the check.
            if callable(answer := self.namespace.get(name)) and answer is not snapshot.get(name):
                self.snapshot(name)
        reply = _credit(value) if notebook.error is None else _failure(notebook.error)
        if notebook.testimony:
            reply["testimony"] = notebook.testimony.reply(value)
        return reply | {"outputs": notebook.outputs.finished(), "figures": figures.recorded}

    def snapshot(self, name: str) -> Reply:
        """Keep the names as they stand at an exercise's check, safe from later cells."""
        self.snapshots[name] = dict(self.namespace)
        return {}

    def select(
        self, name: str, probe: str, replacement: str, forbid: list[str], given_modules: list[str]
    ) -> Reply:
        """Get ready to try the answer called `name`, or a `replacement` for it."""
        if self.final is None:
            self.final = {k: v for k, v in self.namespace.items() if not hasattr(builtins, k)}
        self.namespace.clear()
        self.namespace.update(self.final | self.snapshots[name])
        self.notebook.reset_streams()
        self.notebook.shell.figures.begin(Drawing.NONE, ())
        os.chdir(self.notebook.work)
        seed_generators()
        scope: dict[str, Any] = {"__name__": "__main__"}
        try:
            exec(replacement, self.namespace)
            exec(probe, scope)
        except BaseException as error:
            return _failure(error)
        if not callable(self.namespace.get(name)):
            return {"failure": Failure.UNDEFINED}
        self.trial = (self.namespace[name], scope.get("_probe"), forbid, given_modules)
        return {"watched": needs_watching(self.namespace[name], forbid)}

    def call(self, inputs: dict[str, Any]) -> Reply:
        answer, probe, forbid, given_modules = self.trial
        self.notebook.begin_request()
        try:
            return {"value": attempt(answer, inputs, probe, forbid, given_modules=given_modules)}
        except ForbiddenCallError as call:
            return {"failure": Failure.FORBIDDEN, "message": str(call)}
        except NotPlainError as error:
            return {"failure": Failure.NOT_PLAIN, "message": str(error)}
        except BaseException as error:
            self.notebook.watch.in_error(error)
            return _failure(error)
