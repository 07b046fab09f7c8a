"""Notice when an answer hands its exercise to a library call that the text forbids.

Calls are watched as they happen, so an alias or a helper function makes no difference,
and a comment or a comparison in another cell does no harm.
"""

import dis
import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from probbook.selfcheck.suspicion import Suspicion, is_own, target

# The notebook, and the code that calls an answer (which may be a bare alias).
_CALLERS = {"__main__", "probbook.selfcheck.trial"}


class ForbiddenCallError(Exception):
    """An answer used a function that its exercise rules out."""


def _runs(frame: FrameType, name: str) -> bool:
    """Whether `frame` runs the function, or a part of the module or class, `name`."""
    if f"{frame.f_globals.get('__name__')}.".startswith(f"{name}."):
        return True
    banned = target(name)
    if inspect.isfunction(banned):
        return frame.f_code is banned.__code__
    if banned is None or inspect.ismodule(banned) or not frame.f_code.co_argcount:
        return False
    owner = frame.f_locals.get(frame.f_code.co_varnames[0])
    return owner is banned or (isinstance(banned, type) and isinstance(owner, banned))


@lru_cache(maxsize=256)
def _names_used(code: CodeType) -> tuple[set[str], set[str]]:
    """The global variables, and the attributes and imported names, that `code` uses."""
    steps = [step for step in dis.get_instructions(code) if step.opcode in dis.hasname]
    variables = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    return variables, {step.argval for step in steps if step.opname != "LOAD_GLOBAL"}


def _mentions_compiled(frame: FrameType, name: str) -> bool:
    """Python reports no call to a ufunc or to Cython, so look at the names used."""
    banned = target(name)
    kind = type(getattr(banned, "__func__", banned)).__name__
    if kind not in ("ufunc", "cython_function_or_method"):
        return False
    variables, attributes = _names_used(frame.f_code)
    return name.rpartition(".")[2] in attributes or any(
        frame.f_globals.get(variable) is banned for variable in variables
    )


def _is_builtin(function: Any, name: str) -> bool:
    """Match by name within a library, as `x.softmax()` is `torch.softmax(x)`."""
    if not name.endswith(f".{function.__name__}"):
        return False
    home = function.__module__ or type(function.__self__).__module__
    return bool(home.partition(".")[0] == name.partition(".")[0])


def needs_watching(answer: object, names: Sequence[str]) -> bool:
    """Whether `forbidding` will watch this answer's calls, which slows them."""
    return bool(names) and Suspicion(answer, names).is_raised


@contextmanager
def forbidding(
    names: Sequence[str], answer: object, given_modules: Sequence[str] = ()
) -> Iterator[None]:
    """Raise `ForbiddenCallError` if `answer`, or a helper of its, calls one of `names`.

    A name is the dotted path of a function, a class or a whole module. The
    course's own `given_modules`, beside the notebook, may call anything.
    """
    if not names or not (suspicion := Suspicion(answer, names)).is_raised:
        yield
        return
    used: list[str] = []
    builtins = {name.rpartition(".")[2] for name in names}
    cleared: set[CodeType] = set()  # the student's functions that have been looked at
    owners: dict[CodeType, bool] = {}

    def is_students(frame: FrameType | None) -> bool:
        if frame is None:
            return False
        if (code := frame.f_code) not in owners:
            module = frame.f_globals.get("__name__")
            is_used = module in suspicion.helpers or suspicion.imports_more
            is_helper = (
                is_used and module not in given_modules and is_own(frame.f_globals)
            )
            owners[code] = module in _CALLERS or is_helper
        return owners[code]

    def watch(frame: FrameType, event: str, function: Any) -> None:
        if event == "call" and frame.f_code not in cleared:
            if is_students(frame):
                cleared.add(frame.f_code)
                used.extend(name for name in names if _mentions_compiled(frame, name))
            elif is_students(frame.f_back):
                used.extend(name for name in names if _runs(frame, name))
        elif event == "c_call" and function.__name__ in builtins and is_students(frame):
            used.extend(name for name in names if _is_builtin(function, name))

    previous = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield
        if sys.getprofile() is not watch:
            used.append("replacing Python's profiler")
    finally:
        sys.setprofile(previous)
    if used:
        raise ForbiddenCallError(used[0])
