"""Search for one small change, to an answer's code or inputs, that makes it right."""

import ast
import contextlib
import copy
import functools
import inspect
import linecache
import math
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from probbook.selfcheck import edits
from probbook.selfcheck.clock import OutOfTime
from probbook.selfcheck.diagnosis import numbers_of
from probbook.selfcheck.display import size_of
from probbook.selfcheck.examples import Example, Raised, Suite, Trial
from probbook.selfcheck.readings import readings
from probbook.selfcheck.source import Line, codes_in, line_at, own_functions
from probbook.selfcheck.trial import Function

SLOWDOWN = 10  # a changed answer that takes this many times as long is given up
# A change can broadcast n numbers to n², which from this n could fill the memory.
LARGE, SHRUNK = 1000, 300
MUTABLE = (dict, list, set, np.ndarray)
CACHE = type(functools.cache(print))
Edit = Callable[[ast.AST, Sequence[str]], Iterator[ast.AST]]
ROUNDS: list[Edit] = [
    lambda node, _: edits.corrections(node),
    edits.substitutions,
    edits.additions,
    edits.terms,
]


@dataclass(frozen=True)
class Repair:
    """Where one change makes an answer right: in `part`, on each of `lines`."""

    lines: tuple[Line, ...]
    part: str
    removes_epsilon: bool


@dataclass(frozen=True)
class _Place:
    """Where a node hangs in a syntax tree."""

    parent: ast.AST
    field: str
    index: int | None
    node: Any

    def put(self, node: ast.AST) -> None:
        if self.index is None:
            setattr(self.parent, self.field, node)
        else:
            getattr(self.parent, self.field)[self.index] = node


Change = list[tuple[_Place, ast.AST]]


def _places(parent: ast.AST) -> Iterator[_Place]:
    for field, value in ast.iter_fields(parent):
        if isinstance(parent, ast.FunctionDef) and field != "body":
            continue
        many = isinstance(value, list)
        for index, node in enumerate(value if many else [value]):
            if isinstance(node, ast.AST):
                yield from _places(node)
                if isinstance(node, ast.expr | ast.stmt):
                    yield _Place(parent, field, index if many else None, node)


def _located(new: Any, old: ast.AST) -> Any:
    """Give the new nodes a place in the source, without walking the old ones again."""
    if not hasattr(new, "lineno"):
        ast.copy_location(new, old)
    for child in ast.iter_child_nodes(new):
        if "lineno" in child._attributes and not hasattr(child, "lineno"):
            _located(child, old)
    return new


class _Editable:
    """One function's syntax tree, from which changed versions are compiled."""

    def __init__(self, function: FunctionType) -> None:
        self.function, self.code = function, function.__code__
        first = self.code.co_firstlineno
        lines = inspect.getblock(linecache.getlines(self.code.co_filename)[first - 1 :])
        indented = lines[0][:1].isspace()
        top = ast.parse("if 1:\n" * indented + "".join(lines)).body[0]
        tree = top.body[0] if isinstance(top, ast.If) else top
        if not isinstance(tree, ast.FunctionDef) or tree.name != self.code.co_name:
            raise OSError("the source is not that of a plain function")
        self.offset, self.places = first - 1 - indented, list(_places(tree))
        own = (c.co_varnames + c.co_cellvars for c in codes_in(self.code))
        self.names = [n for n in dict.fromkeys(sum(own, ())) if n.isidentifier()]
        kinds = ast.For | ast.While | ast.FunctionDef
        self.loops = [node for node in ast.walk(tree) if isinstance(node, kinds)]
        branches = (n for n in ast.walk(tree) if isinstance(n, ast.If | ast.IfExp))
        self.conditions = {part for n in branches for part in ast.walk(n.test)}
        self.tick = ast.parse("_tick()").body[0]
        # An outer function keeps the free variables free, as in a method's `super()`.
        self.module = ast.parse(f"def _({', '.join(self.code.co_freevars)}): pass")
        self.module.body[0].body = [tree]  # type: ignore[attr-defined]

    def compiled(self, change: Change) -> CodeType | None:
        """The changed code, which looks at the clock in every loop and call."""
        for place, new in change:
            place.put(_located(new, place.node))
        for loop in self.loops:
            loop.body.insert(0, self.tick)
        try:
            module = compile(self.module, "<changed answer>", "exec")
        except (SyntaxError, ValueError, TypeError):
            return None
        finally:
            for loop in self.loops:
                del loop.body[0]
            for place, _ in change:
                place.put(place.node)
        code = next(c for c in codes_in(module) if c.co_name == self.code.co_name)
        return code if code.co_freevars == self.code.co_freevars else None

    def changes(self, edit: Edit) -> Iterator[Change]:
        """`edit` at each place, and then at all the places that read the same."""
        twins = defaultdict(list)
        for place in self.places:
            # Among so many new conditions, one may steer the examples round a fault.
            if edit is not ROUNDS[0] and place.node in self.conditions:
                continue
            yield from ([(place, new)] for new in edit(place.node, self.names))
            if isinstance(place.node, ast.expr) and not isinstance(
                place.node, ast.Name
            ):
                twins[ast.dump(place.node)].append(place)
        for same in twins.values():
            if len(same) > 1:
                for new in edit(same[0].node, self.names):
                    yield [(place, new) for place in same]

    def repair(self, change: Change) -> Repair:
        """Describe a change by what it replaces, and never by what it puts there."""
        place, new = change[0]
        numbers = sorted({place.node.lineno + self.offset for place, _ in change})
        tiny = [sum(map(edits.is_tiny, ast.walk(node))) for node in (place.node, new)]
        is_bare = isinstance(place.node, ast.Constant) or (  # it says little alone
            isinstance(place.parent, ast.Subscript) and place.field == "value"
        )
        part = ast.unparse(place.parent if is_bare else place.node).partition("\n")[0]
        removes = tiny[1] < tiny[0] and not isinstance(place.node, ast.If)
        return Repair(tuple(line_at(self.code, n) for n in numbers), part, removes)


def _is_count(value: Any) -> bool:
    return isinstance(value, int | np.integer) and bool(value >= LARGE)


def _is_long(value: Any) -> bool:
    return size_of(value) >= LARGE and max(getattr(value, "shape", [LARGE])) >= LARGE


class Search:
    """Tries variations of an answer on a suite, within one budget of CPU time."""

    def __init__(
        self, answer: Function, suite: Suite, trials: Sequence[Trial], seconds: float
    ) -> None:
        self.answer, self.suite = answer, suite
        ranked = sorted(
            trials, key=lambda t: (not t.problem, size_of(t.example.inputs))
        )
        self.small: list[Example] = []
        self.large: list[Example] = []
        for trial in ranked:
            values = [v for k, v in trial.example.inputs.items() if "seed" not in k]
            is_large = any(_is_count(value) or _is_long(value) for value in values)
            (self.large if is_large else self.small).append(trial.example)
        self.end = time.process_time() + seconds
        self.deadline = self.patience = float("inf")
        self.usual_bytes = 0
        self.caches: list[Any] = []
        self.editables: list[_Editable] = []
        for function in own_functions(answer):
            with contextlib.suppress(OSError, SyntaxError, IndexError):  # no source
                self.editables.append(_Editable(function))

    @property
    def is_over(self) -> bool:
        """Whether the budget is spent."""
        return time.process_time() > self.end

    def _tick(self) -> None:
        if time.process_time() > self.deadline:
            raise OutOfTime

    def _passes(self, example: Example) -> bool:
        self.deadline = time.process_time() + self.patience
        try:
            return not self.suite.run(self.answer, example).problem
        except NotImplementedError:
            return False

    def _peak_bytes(self) -> int:
        """The memory that the first large example takes, with its counts cut down."""
        inputs = self.large[0].inputs
        shrunk = {k: SHRUNK if _is_count(v) else v for k, v in inputs.items()}
        was_tracing = tracemalloc.is_tracing()
        tracemalloc.start()
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        try:
            self._passes(replace(self.large[0], inputs=shrunk))
            return tracemalloc.get_traced_memory()[1] - before
        finally:
            if not was_tracing:
                tracemalloc.stop()

    def _all_pass(self, vary: Callable[[Example], Example] = lambda e: e) -> bool:
        self._forget()
        if not self.small and self._peak_bytes() > 2 * self.usual_bytes + 4 * SHRUNK**2:
            return False
        for examples in (self.small, self.large):
            for place, example in enumerate(examples):
                if not self._passes(vary(example)):
                    # The example that stopped this change is likely to stop the next.
                    examples.insert(0, examples.pop(place))
                    return False
        return True

    def begin(self) -> bool:
        """Time the answer, and say whether a search is safe and can succeed."""
        if not self.editables:
            return False
        if not self.small:
            if any(map(_is_long, self.large[0].inputs.values())):
                return False
            self.usual_bytes = self._peak_bytes()
        started = time.process_time()
        if self._all_pass():  # so its failure does not even repeat
            return False
        self.patience = 0.02 + SLOWDOWN * (time.process_time() - started)
        return True

    @contextlib.contextmanager
    def _changed(self, editable: _Editable, change: Change) -> Iterator[bool]:
        """Put the change in force for a while. Gives whether it compiles."""
        usual, code = editable.function.__code__, editable.compiled(change)
        editable.function.__code__ = code or usual
        try:
            yield code is not None
        finally:
            editable.function.__code__ = usual

    def _mends(self, editable: _Editable, change: Change) -> bool:
        with self._changed(editable, change) as compiles:
            return compiles and self._all_pass()

    def _round(self, edit: Edit) -> Iterator[Repair]:
        for editable in self.editables:
            mended: set[int] = set()
            for change in editable.changes(edit):
                if self.is_over or (mended and len(change) > 1):
                    break
                number = change[0][0].node.lineno
                if number not in mended and self._mends(editable, change):
                    mended.add(number)
                    yield editable.repair(change)

    def repairs(self, rounds: Sequence[Edit]) -> list[Repair]:
        """Where a change mends the code, for the first of `rounds` that finds any."""
        return next(filter(None, (list(self._round(edit)) for edit in rounds)), [])

    def misreading(self) -> str | None:
        """Finish "It would be right if …", where changed inputs make all pass.

        This finds a parameter that is misread in several places.
        """
        for words, change in readings([*self.small, *self.large]):
            if self.is_over:
                break
            unsuited = contextlib.suppress(ValueError, ArithmeticError)
            with unsuited, np.errstate(all="ignore"):
                if self._all_pass(change):
                    return words
        return None

    def decisive_constant(self, failed: Sequence[Trial]) -> Repair | None:
        """A tiny literal, such as an epsilon, that moves every failing result.

        If shrinking it makes a result worse, the exercise may well call for it.
        """
        for editable in self.editables:
            tiny = [place for place in editable.places if edits.is_tiny(place.node)]
            for value in dict.fromkeys(place.node.value for place in tiny):
                smaller = ast.Constant(value / 30)
                change: Change = [(p, smaller) for p in tiny if p.node.value == value]
                with self._changed(editable, change) as compiles:
                    if compiles and all(map(self._moves, failed)):
                        return editable.repair(change)
        return None

    def _moves(self, before: Trial) -> bool:
        self._forget()
        self.deadline = time.process_time() + self.patience
        results = self.suite.run(self.answer, before.example).got, before.got
        if any(isinstance(result, Raised) for result in results):
            return False
        if before.compare.difference(*results) is None:
            return False
        rows = zip(*map(numbers_of, (*results, before.expected)), strict=False)
        finite = (row for row in rows if all(map(math.isfinite, row)))
        return bool(
            sum(abs(new - due) - abs(old - due) for new, old, due in finite) <= 0
        )

    @contextlib.contextmanager
    def isolated(self) -> Iterator[None]:
        """Give the answer's code a clock and copies of its globals, and then undo that.

        Changed code could otherwise spoil the student's tables and caches for good.
        """
        namespace = self.editables[0].function.__globals__ if self.editables else {}
        codes = (code for each in self.editables for code in codes_in(each.code))
        names = {name for code in codes for name in code.co_names} | {"_tick", "_numpy"}
        kept = {name: namespace[name] for name in names if name in namespace}
        self.caches = [f for f in (self.answer, *kept.values()) if isinstance(f, CACHE)]
        copies = {n: copy.copy(v) for n, v in kept.items() if isinstance(v, MUTABLE)}
        namespace.update(copies, _tick=self._tick, _numpy=np)
        defaults = [each.function.__defaults__ for each in self.editables]
        try:
            for each, values in zip(self.editables, defaults, strict=True):
                each.function.__code__ = each.compiled([]) or each.code
                each.function.__defaults__ = values and tuple(
                    copy.copy(v) if isinstance(v, MUTABLE) else v for v in values
                )
            yield
        finally:
            for each, values in zip(self.editables, defaults, strict=True):
                each.function.__code__, each.function.__defaults__ = each.code, values
            for name in names:
                namespace.pop(name, None)
            namespace.update(kept)
            self._forget()

    def _forget(self) -> None:
        for cache in self.caches:
            cache.cache_clear()
