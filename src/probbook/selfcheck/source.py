"""Find the student's own code: behind an answer, and in a traceback."""

import inspect
import linecache
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import CodeType, FrameType, FunctionType
from typing import Any


@dataclass(frozen=True)
class Line:
    """A line of the student's code. `number` counts from the top of its cell."""

    number: int
    function: str
    text: str

    def __str__(self) -> str:
        place = f"line {self.number} of `{self.function}`"
        return f"{place}, `{self.text}`" if self.text else place


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """`code`, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _functions_in(thing: Any) -> list[FunctionType]:
    parts = vars(thing).values() if isinstance(thing, type) else [thing]
    inner = (getattr(part, "fget", part) for part in parts)
    found = (inspect.unwrap(part) for part in inner if callable(part))
    return [part for part in found if isinstance(part, FunctionType)]


def own_functions(answer: Any) -> list[FunctionType]:
    """The answer or its methods, and the notebook's helpers that they name."""
    home = getattr(answer, "__module__", None)
    found = [part for part in _functions_in(answer) if part.__module__ == home]
    for function in found:  # grows as helpers turn up
        for code in codes_in(function.__code__):
            for name in code.co_names:
                thing = function.__globals__.get(name)
                if isinstance(thing, type | FunctionType) or inspect.isroutine(thing):
                    found += [
                        helper
                        for helper in _functions_in(thing)
                        if helper.__globals__ is function.__globals__
                        and helper not in found
                    ]
    return found


def line_at(code: CodeType, number: int) -> Line:
    """The line with this number in the cell or file that `code` came from."""
    text = linecache.getline(code.co_filename, number).strip()
    return Line(
        number,
        code.co_qualname.partition(".<")[0],
        text if len(text) <= 100 else f"{text[:96]} …",
    )


def own_line(answer: Any, stack: Iterable[tuple[FrameType, int]]) -> Line | None:
    """The first place in `stack` that is in the student's code."""
    own = {code for f in own_functions(answer) for code in codes_in(f.__code__)}
    places = (line_at(at.f_code, number) for at, number in stack if at.f_code in own)
    return next(places, None)


def line_of_error(answer: Any, error: BaseException) -> Line | None:
    """The last of the student's lines that ran before `error` was raised."""
    return own_line(answer, reversed(list(traceback.walk_tb(error.__traceback__))))
