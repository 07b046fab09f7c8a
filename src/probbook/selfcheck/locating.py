"""Point at the line at fault, by running the student's code again on the same examples.

A line is named if one small change to it makes every example pass, or if its arithmetic
breaks down on the examples that fail and on no others. The change is never shown.
"""

import ast
import contextlib
import inspect
import io
import linecache
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from probbook.selfcheck import edits
from probbook.selfcheck.clock import OutOfTime
from probbook.selfcheck.display import size_of
from probbook.selfcheck.examples import STOPPED, Example, Raised, Suite, Trial
from probbook.selfcheck.source import Line, codes_in, line_at, own_functions, own_line
from probbook.selfcheck.trial import Function, IgnoredGeneratorError

SECONDS = 1.5  # of CPU time, for the whole search
SLOWDOWN = 10  # a changed answer that takes this many times as long is given up
FEWEST_NUMBERS = 4  # to be matched; with fewer, some change would fit by luck
MOST_LINES = 3
FLOAT_ERRORS = {
    "overflow": "a number overflows to infinity",
    "underflow": "a number underflows to 0",
    "divide by zero": "there is a division by 0, or a logarithm of 0",
    "invalid value": "a NaN arises, as from 0/0, 0 × ∞ or a negative number's root",
}
Edit = Callable[[ast.AST, Sequence[str]], Iterator[ast.AST]]
ROUNDS: list[Edit] = [
    lambda node, _: edits.corrections(node),
    edits.substitutions,
    edits.additions,
    edits.terms,
]


@dataclass(frozen=True)
class Repair:
    """Where one change makes an answer right."""

    line: Line
    part: str
    removes_epsilon: bool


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
        self.tree, self.offset = tree, first - 1 - indented
        self.places = list(self._places(tree))
        own = (c.co_varnames + c.co_cellvars for c in codes_in(self.code))
        self.names = [n for n in dict.fromkeys(sum(own, ())) if n.isidentifier()]
        self.guarded = [
            node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)
        ] + [tree]

    def _places(
        self, parent: ast.AST
    ) -> Iterator[tuple[ast.AST, str, int | None, Any]]:
        for field, value in ast.iter_fields(parent):
            if isinstance(parent, ast.FunctionDef) and field != "body":
                continue
            many = isinstance(value, list)
            for index, node in enumerate(value if many else [value]):
                if isinstance(node, ast.AST):
                    yield from self._places(node)
                    if isinstance(node, ast.expr | ast.stmt):
                        yield parent, field, index if many else None, node

    def compiled(self) -> CodeType:
        """The code of the tree as it stands, which looks at the clock in every loop."""
        tick = ast.Expr(ast.Call(ast.Name("_tick", ast.Load()), [], []))
        outer = ast.parse(f"def outer({', '.join(self.code.co_freevars)}): pass")
        outer.body[0].body = [self.tree]  # type: ignore[attr-defined]
        for node in self.guarded:
            node.body.insert(0, _placed(tick, node))
        try:
            module = compile(outer, "<changed answer>", "exec")
        finally:
            for node in self.guarded:
                del node.body[0]
        return next(c for c in codes_in(module) if c.co_name == self.code.co_name)

    def versions(self, edit: Edit) -> Iterator[tuple[CodeType, ast.AST, ast.AST]]:
        """The code after each of `edit`'s changes, with the old node and the new."""
        for parent, field, index, node in self.places:
            for new in edit(node, self.names):
                _put(parent, field, index, _placed(new, node))
                try:
                    code = self.compiled()
                except (SyntaxError, ValueError, TypeError):
                    continue
                finally:
                    _put(parent, field, index, node)
                if code.co_freevars == self.code.co_freevars:
                    yield code, node, new


def _placed(new: Any, old: ast.AST) -> Any:
    if not hasattr(new, "lineno"):
        ast.copy_location(new, old)
    return ast.fix_missing_locations(new)


def _put(parent: ast.AST, field: str, index: int | None, node: ast.AST) -> None:
    if index is None:
        setattr(parent, field, node)
    else:
        getattr(parent, field)[index] = node


class _Search:
    """Tries changed versions of an answer, within a budget of CPU time."""

    def __init__(
        self, answer: Function, suite: Suite, trials: Sequence[Trial], seconds: float
    ) -> None:
        self.answer, self.suite = answer, suite
        ranked = sorted(
            trials, key=lambda t: (not t.problem, size_of(t.example.inputs))
        )
        self.examples = [trial.example for trial in ranked]
        self.end = self.deadline = time.process_time() + seconds
        self.patience = seconds

    def tick(self) -> None:
        if time.process_time() > self.deadline:
            raise OutOfTime

    def passes(self, example: Example) -> bool:
        self.deadline = time.process_time() + self.patience
        try:
            return not self.suite.run(self.answer, example).problem
        except NotImplementedError:
            return False

    def mends(self, function: FunctionType, code: CodeType) -> bool:
        original, function.__code__ = function.__code__, code
        try:
            for place, example in enumerate(self.examples):
                if not self.passes(example):
                    # The example that stopped this change is likely to stop the next.
                    self.examples.insert(0, self.examples.pop(place))
                    return False
            return True
        finally:
            function.__code__ = original

    def repairs(self, editables: Sequence[_Editable]) -> list[Repair]:
        started = time.process_time()
        if self.passes(self.examples[0]):  # so the answer is not even repeatable
            return []
        self.patience = 0.02 + SLOWDOWN * (time.process_time() - started)
        found: dict[Line, Repair] = {}
        for edit in ROUNDS:
            for editable in editables:
                for code, old, new in editable.versions(edit):
                    if time.process_time() > self.end:
                        return list(found.values())
                    number = old.lineno + editable.offset  # type: ignore[attr-defined]
                    line = line_at(editable.code, number)
                    if line not in found and self.mends(editable.function, code):
                        part = ast.unparse(old).partition("\n")[0]
                        tiny = [
                            sum(map(edits.is_tiny, ast.walk(n))) for n in (old, new)
                        ]
                        gone = tiny[1] < tiny[0] and not isinstance(old, ast.If)
                        found[line] = Repair(line, part, gone)
            if found:
                break
        return list(found.values())


def find_repairs(
    answer: Function, suite: Suite, trials: Sequence[Trial], seconds: float = SECONDS
) -> list[Repair]:
    """The lines at which one change of the simplest kind makes every example pass."""
    if size_of([trial.expected for trial in trials]) < FEWEST_NUMBERS:
        return []
    editables = []
    for function in own_functions(answer):
        with contextlib.suppress(OSError, SyntaxError, IndexError):  # it has no source
            editables.append(_Editable(function))
    if not editables:
        return []
    search = _Search(answer, suite, trials, seconds)
    namespace = editables[0].function.__globals__
    helpers = {"_tick": search.tick, "_numpy": np}
    hidden = {name: namespace[name] for name in helpers if name in namespace}
    namespace.update(helpers)
    try:
        return search.repairs(editables)
    finally:
        for name in helpers:
            del namespace[name]
        namespace.update(hidden)


def _float_errors(
    answer: Function, suite: Suite, trial: Trial
) -> list[tuple[str, Line]]:
    events: list[tuple[str, Line]] = []

    def note(kind: str, _flag: int) -> None:
        if len(events) < 50:
            stack = traceback.walk_stack(inspect.currentframe())
            if line := own_line(answer, stack):
                events.append((kind, line))

    suite.run(answer, trial.example, on_float_error=note)
    return events


def _breakdown(answer: Function, suite: Suite, trials: Sequence[Trial]) -> str | None:
    """The first floating-point error that every failure has, and no success."""
    shared: list[tuple[str, Line]] | None = None
    for trial in sorted(trials, key=lambda trial: not trial.problem):
        events = _float_errors(answer, suite, trial)
        keep = bool(trial.problem)
        shared = (
            events if shared is None else [e for e in shared if (e in events) == keep]
        )
        if not shared:
            return None
    if not shared or (shared[0][0] == "underflow" and all(t.problem for t in trials)):
        return None
    kind, line = shared[0]
    return f"On just the examples that fail, {FLOAT_ERRORS[kind]} in {line}."


def _in_words(repairs: Sequence[Repair]) -> Iterator[str]:
    if epsilon := next((repair for repair in repairs if repair.removes_epsilon), None):
        yield (
            f"Every example passes without the small constant in {epsilon.line}. "
            "It is no harmless safeguard: it changes the result."
        )
    elif len(repairs) == 1:
        (repair,) = repairs
        narrower = repair.part not in (repair.line.text, "") and len(repair.part) < 60
        look = f" Look at `{repair.part}`." * narrower
        yield f"One small change to {repair.line}, makes every example pass.{look}"
    elif 1 < len(repairs) <= MOST_LINES:
        lines = "; or to ".join(str(repair.line) for repair in repairs)
        yield f"Every example passes after one small change to {lines}."


def locate(
    answer: Function, suite: Suite, trials: Sequence[Trial], seconds: float = SECONDS
) -> list[str]:
    """Sentences that point at the lines behind the failures in `trials`."""
    errors = {
        t.got.error if isinstance(t.got, Raised) else "" for t in trials if t.problem
    }
    if STOPPED in errors or errors == {IgnoredGeneratorError.__name__}:
        return []
    suite = replace(suite, forbid=(), seconds=None)  # both cost time on every call
    quiet = io.StringIO()
    with contextlib.redirect_stdout(quiet), contextlib.redirect_stderr(quiet):
        breakdown = _breakdown(answer, suite, trials)
        repairs = find_repairs(answer, suite, trials, seconds)
    return [*filter(None, [breakdown]), *_in_words(repairs)]
