"""Save what a student typed into a locked cell, which editors other than Jupyter allow."""

import ast
import warnings

from autograder.authoring.master import Master, Slot
from autograder.intake.matching import WORD
from autograder.intake.reading import Cell

LONGEST = 200_000  # characters; past this the cell is not worth parsing


def _statements(source: str) -> list[ast.stmt]:
    python = "\n".join("" if line.startswith(("%", "!")) else line for line in source.splitlines())
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(python).body if len(python) <= LONGEST else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def _bound(node: ast.stmt) -> set[str]:
    match node:
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return {alias.asname or alias.name for alias in names}
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=[ast.Name(id=name)]):
            return {name}
    return set()


def addition(cell: Cell, slot: Slot, master: Master, unanswered: set[str]) -> Cell | None:
    """New prose, new imports, and definitions that are new or answer an `unanswered` name.

    Nothing that would replace a name of the master's is kept, so a test cannot be talked round.
    """
    if slot.cell_type != "code":
        given = set(slot.released.splitlines())
        text = "\n".join(line for line in cell.source.splitlines() if line not in given).strip()
        return Cell("markdown", text, attachments=cell.attachments) if text else None
    given = {ast.dump(node) for node in _statements(slot.released)}
    taken = {w for s in master.slots if s.cell_type == "code" for w in WORD.findall(s.marked)}
    kept = [
        ast.unparse(node)
        for node in _statements(cell.source)
        if _bound(node)
        and ast.dump(node) not in given
        and (isinstance(node, ast.Import) or not _bound(node) & (taken - unanswered))
    ]
    return Cell("code", "\n".join(kept)) if kept else None
