"""Move functions between files, notebooks and sandboxes as source text."""

import ast
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from autograder.errors import CourseError

SOLUTION_MARKER = re.compile(r"^[ \t]*#+ *(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)
REGISTERING = re.compile(r"\w+\.(alternative|mistake|probe|measure)\b")
IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +([\w., ]+)", re.MULTILINE)


@cache
def _parse(text: str) -> ast.Module:
    return ast.parse(text)


def _imports(body: list[ast.stmt], used: set[str]) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.If):  # torch is imported under TYPE_CHECKING, to keep loading fast
            yield from _imports(node.body, used)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                if (alias.asname or alias.name.partition(".")[0]) in used:
                    yield f"{prefix}import {ast.unparse(alias)}\n"


def imported_names(source: str) -> set[str]:
    """What `source` imports, with the packages behind it. Its magics rule out parsing it."""
    found = set()
    for parent, names in IMPORT.findall(source):
        for name in filter(None, (part.strip().split(" ")[0] for part in names.split(","))):
            found |= {parent, f"{parent}.{name}"} if parent else {name}
    if any(name.startswith("probbook.neural") for name in found):
        found.add("torch")
    return found | {name.partition(".")[0] for name in found}


def _definition(thing: Any, module: ast.Module) -> ast.FunctionDef | ast.ClassDef:
    for node in module.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == thing.__qualname__:
            code = getattr(thing, "__code__", None)
            if code is None or (node.end_lineno or 0) >= code.co_firstlineno:
                return node
    raise CourseError(
        f"{thing.__qualname__} travels as source text, so it must be a function or a class "
        "written at the top level of the file."
    )


def standalone(thing: Callable[..., Any], name: str) -> str:
    """The source of a top-level function or class, called `name`, under the imports it uses."""
    text = Path(inspect.getfile(thing)).read_text(encoding="utf-8")
    module = _parse(text)
    node = _definition(thing, module)
    decorators = [d for d in node.decorator_list if not REGISTERING.match(ast.unparse(d))]
    parts = [part for part in ast.iter_child_nodes(node) if part not in node.decorator_list]
    walked = (item for part in (*decorators, *parts) for item in ast.walk(part))
    used = {item.id for item in walked if isinstance(item, ast.Name)}
    source = "\n".join(text.splitlines()[node.lineno - 1 : node.end_lineno])
    source = re.sub(r"(def|class) +\w+", rf"\1 {name}", source, count=1)
    source = "".join(f"@{ast.unparse(decorator)}\n" for decorator in decorators) + source
    if node.name in used and node.name != name:  # it calls itself
        source += f"\n\n\n{node.name} = {name}"
    imports = "".join(_imports(module.body, used))
    return (f"{imports}\n\n" if imports else "") + source


def edited(solution: str, edits: Mapping[str, str]) -> str:
    for old, new in edits.items():
        if (count := solution.count(old)) != 1:
            raise CourseError(
                f"an edit replaces {old!r}, which the solution has {count} times, not once."
            )
        solution = solution.replace(old, new)
    return solution


def solution_regions(source: str) -> list[range]:
    """The lines, counted from 0, between each pair of solution markers."""
    marks = [n for n, line in enumerate(source.splitlines()) if SOLUTION_MARKER.match(line)]
    return [range(begin + 1, end) for begin, end in zip(marks[::2], marks[1::2], strict=False)]
