"""Tell, without running it, whether an answer could reach a forbidden call.

Watching calls slows them, so an answer that cannot reach one is not watched.
"""

import dis
import gc
import inspect
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

# With these, code can reach what it does not name.
_DYNAMIC = {"getattr", "eval", "exec", "globals", "vars", "__import__", "__dict__"}
_DYNAMIC |= {"importlib", "attrgetter", "methodcaller", "modules", "get_ipython"}
_DATA = {bool, int, float, complex, str, bytes, type(None)}
_ROUTINES = (FunctionType, BuiltinFunctionType, MethodType, MethodDescriptorType)
_HOLDERS = (list, tuple, dict, set, CellType, SimpleNamespace, property, classmethod)
_MOST_OBJECTS, _MOST_ITEMS = 5_000, 200  # a longer list is data, and holds no function


def is_own(names: Mapping[str, Any]) -> bool:
    """Whether these are the globals of the notebook, or of a module beside it."""
    name, file = str(names.get("__name__")), str(names.get("__file__"))
    if name == "__main__":
        return True
    is_library = "-packages" in file or file.startswith(f"{sys.base_prefix}{os.sep}lib")
    is_course = name.partition(".")[0] in ("probbook", "autograder")
    is_near = file.startswith((f"{os.getcwd()}{os.sep}", "."))  # noqa: PTH109
    return is_near and not (is_library or is_course)


def _is_own_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return kind.__module__ == "__main__" or bool(module and is_own(vars(module)))


def target(name: str) -> Any:
    """The object called `name`, or None if its library has not been imported."""
    library, *path = name.split(".")
    found = sys.modules.get(library)
    for part in path:
        # Plain getattr would make SciPy import a submodule that nobody is using.
        found = vars(found).get(part) if hasattr(found, "__dict__") else None
    return inspect.unwrap(found) if callable(found) else found


@lru_cache(maxsize=1024)
def _words(code: CodeType) -> tuple[frozenset[str], frozenset[str]]:
    """The names that `code` and the functions inside it use, and what they import."""
    names = {part for name in code.co_names for part in name.split(".")}
    steps = dis.get_instructions(code)
    imports = {step.argval for step in steps if step.opname == "IMPORT_NAME"}
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names |= _words(inner)[0]
            imports |= _words(inner)[1]
    return frozenset(names), frozenset(imports)


class Suspicion:
    """Follows an answer's names through its helpers to the libraries that they use."""

    def __init__(self, answer: object, forbidden: Sequence[str]) -> None:
        self.packages = tuple(f"{name}." for name in forbidden)
        self.last_names = {name.rpartition(".")[2] for name in forbidden}
        self.targets = [t for t in map(target, forbidden) if t is not None]
        self.is_raised = False
        self.helpers: set[str] = set()  # the modules beside the notebook that it uses
        self.imports_more = False
        waiting: list[tuple[object, frozenset[str]]] = [(answer, frozenset())]
        seen: set[tuple[int, object]] = set()
        while waiting and len(seen) < _MOST_OBJECTS:
            item, names = waiting.pop()
            key = (id(item), names if isinstance(item, ModuleType) else None)
            if type(item) not in _DATA and key not in seen:
                seen.add(key)
                self.is_raised |= self._is_forbidden(item)
                waiting += self._within(item, names)
        self.is_raised |= bool(waiting)

    def _is_forbidden(self, item: object) -> bool:
        is_routine = isinstance(item, _ROUTINES)
        home = getattr(item, "__module__", "") if is_routine else ""
        home = item.__name__ if isinstance(item, ModuleType) else home
        kinds = item.__mro__ if isinstance(item, type) else type(item).__mro__
        homes = [home, *(kind.__module__ for kind in kinds)]
        return (
            any(f"{home}.".startswith(self.packages) for home in homes)
            or any(t is thing for t in self.targets for thing in (item, *kinds))
            or (is_routine and getattr(item, "__name__", "") in self.last_names)
        )

    def _within(
        self, item: object, names: frozenset[str]
    ) -> Iterator[tuple[object, frozenset[str]]]:
        found: list[object] = []
        if isinstance(item, FunctionType):
            # A decorator keeps the function that it wraps in these.
            found += [item.__closure__, vars(item)]
            if is_own(item.__globals__):
                names, imports = _words(item.__code__)
                self.helpers.add(item.__globals__["__name__"])
                self.imports_more |= not imports <= sys.modules.keys()
                self.is_raised |= self.imports_more or bool(
                    names & (self.last_names | _DYNAMIC)
                )
                found += [item.__defaults__, item.__kwdefaults__]
                found += [
                    *map(item.__globals__.get, names),
                    *map(sys.modules.get, imports),
                ]
        elif isinstance(item, ModuleType):
            found += map(vars(item).get, names)
        elif isinstance(item, type):
            for kind in filter(_is_own_class, item.__mro__):
                found += vars(kind).values()
        elif callable(item) or isinstance(item, _HOLDERS) or _is_own_class(type(item)):
            found += gc.get_referents(item)[:_MOST_ITEMS]
            # NumPy's functions are wrappers that the collector does not see into.
            found.append(getattr(item, "__dict__", None) if callable(item) else None)
        yield from ((thing, names) for thing in found)
