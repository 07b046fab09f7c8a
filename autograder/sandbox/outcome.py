"""What came of one cell or one call. Nothing in a sandbox's reply is taken on trust."""

import builtins
import re
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from autograder import limits
from autograder.sandbox.failures import Failure
from autograder.sandbox.outputs import CUT, IMAGE_TYPES
from autograder.sandbox.refusals import Refusal
from probbook.selfcheck.plain import MAX_DEPTH

TEXT_KINDS = ("stdout", "stderr", "text/plain")
KNOWN_ERRORS = {name for name in dir(builtins) if name.endswith("Error")} | {"LinAlgError"}
EXPLAINED = {
    "NotImplementedError": "Not attempted.",
    "SystemExit": "Your code called exit().",
    "StdinNotImplementedError": "Your code called input(), but nobody is at the keyboard.",
}
# A sandbox cannot claim the failures that only the grader finds.
REPORTED = {f.value: f for f in Failure if f not in (Failure.STOPPED, Failure.MALFORMED)}
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")


def _text(value: Any, most: int = limits.CELL_TEXT_CHARACTERS) -> str:
    return _TERMINAL_CODES.sub("", value[:most]) if isinstance(value, str) else ""


def _items(value: Any, most: int) -> list[Any]:
    return value[:most] if isinstance(value, list) else []


def is_base64(text: Any) -> bool:
    return isinstance(text, str) and _BASE64.fullmatch(text) is not None


def nested_deeper(value: Any, most: int) -> bool:
    """For what `json.loads` returns."""
    level = [value]
    for _ in range(most + 1):
        if {list, dict}.isdisjoint(map(type, level)):
            return False
        holders = (item for item in level if type(item) in (list, dict))
        level = list(chain.from_iterable(h.values() if type(h) is dict else h for h in holders))
    return True


def _outputs(items: Any, room: int) -> list[tuple[str, str]]:
    kept: list[tuple[str, str]] = []
    for item in _items(items, limits.CELL_OUTPUTS + 1):
        match item:
            case [str(kind), str(content)] if kind in TEXT_KINDS:
                content = _text(content)
            case [str(kind), str(content)] if kind in IMAGE_TYPES and is_base64(content):
                pass
            case _:
                continue
        room -= len(content)
        if room < 0:
            return [*kept, ("stderr", CUT)]
        kept.append((kind, content))
    return kept


@dataclass(frozen=True)
class Testimony:
    """What a test cell itself printed or reported, without the answer's output or warnings."""

    stdout: str = ""
    stderr: str = ""
    reports_failure: bool = False  # its last value is a test runner's report of failure

    @classmethod
    def from_reply(cls, said: Any) -> "Testimony":
        said = said if isinstance(said, dict) else {}
        return cls(
            _text(said.get("stdout")),
            _text(said.get("stderr")),
            said.get("reports_failure") is True,
        )


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    native: bool = False  # whether a cell's value was one of Python's own numbers
    failure: Failure | None = None
    exception: str = ""  # the name of its class, if one was raised
    message: str = ""
    line: int = 0
    trace: list[str] = field(default_factory=list)
    outputs: list[tuple[str, str]] = field(default_factory=list)
    testimony: Testimony = Testimony()
    refusals: tuple[Refusal, ...] = ()
    figures: dict[str, str] = field(default_factory=dict)  # the solution's pictures, by digest

    @classmethod
    def from_reply(
        cls, reply: dict[str, Any], room: int, refusals: tuple[Refusal, ...]
    ) -> "Outcome":
        if nested_deeper(reply.get("value"), MAX_DEPTH + 1):
            return cls(failure=Failure.TOO_LARGE)
        failure = _text(reply.get("failure"))
        return cls(
            value=reply.get("value"),
            native=reply.get("native") is True,
            failure=REPORTED.get(failure, Failure.RAISED) if failure else None,
            exception=_text(reply.get("exception"), 100),
            message=_text(reply.get("message")),
            line=reply["line"] if type(reply.get("line")) is int else 0,
            trace=[_text(entry, 300) for entry in _items(reply.get("trace"), 10)],
            outputs=_outputs(reply.get("outputs"), room),
            testimony=Testimony.from_reply(reply.get("testimony")),
            refusals=refusals,
        )

    @property
    def failed(self) -> bool:
        return self.failure is not None

    @property
    def stopped(self) -> str:
        """Why the grader stopped it, if it did. The text completes "Your code …"."""
        return self.message if self.failure is Failure.STOPPED else ""

    @property
    def is_unattempted(self) -> bool:
        return self.exception == "NotImplementedError"

    def cause(self) -> str:
        """Say what went wrong in our own words alone, so that no hidden input can ride along."""
        match self.failure:
            case Failure.STOPPED:
                return f"Your code {self.message}."
            case Failure.TOO_LARGE:
                return f"The result is over {limits.RESULT_BYTES // limits.MB} MB, or too deep."
            case Failure.NOT_PLAIN:
                return "The result is not made of numbers, text, arrays, lists or dictionaries."
        name = self.exception if self.exception in KNOWN_ERRORS else "an exception"
        return EXPLAINED.get(self.exception, f"Your code raised {name}.")

    def traceback(self) -> list[str]:
        """The full story, for code that saw nothing hidden."""
        if self.stopped:
            return [f"This cell {self.stopped}, and was stopped."]
        kind = self.exception or self.failure or ""
        return [*self.trace, f"{kind}: {self.message}".removesuffix(": ")]
