"""Read the cells of a submitted notebook, keeping only what marking needs."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from autograder import limits
from autograder.authoring.selfcheck_cell import without_data
from autograder.errors import UnreadableError
from autograder.sandbox.outcome import is_base64, nested_deeper
from autograder.sandbox.outputs import IMAGE_TYPES

CONFLICT = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    cell_type: str
    source: str
    grade_id: str | None = None
    cell_id: str | None = None
    attachments: dict[str, dict[str, str]] = field(default_factory=dict, compare=False)
    as_released: bool = False  # unedited, even if the master has changed since
    tags: tuple[str, ...] = ()


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str | None:
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "".join(value)
    if not isinstance(value, str):
        return None
    return value.encode(errors="replace").decode().replace("\r\n", "\n")


def _images(attachments: Any) -> dict[str, dict[str, str]]:
    return {
        _text(name) or "": {kind: data}
        for name in (attachments if isinstance(attachments, dict) else ())
        for kind in IMAGE_TYPES
        if (data := _text(_get(attachments, name, kind))) and is_base64(data)
    }


def _matches_checksum(kind: str, source: str, settings: Any) -> bool:
    with suppress(AttributeError, KeyError, TypeError, ValueError, OverflowError):
        cell = from_dict({"cell_type": kind, "source": source, "metadata": {"nbgrader": settings}})
        return bool(compute_checksum(cell) == settings["checksum"])
    return False


def _cell(raw: Any, number: int) -> Cell:
    # Format 3 keeps a code cell's text under "input".
    given = raw.get("source", raw.get("input")) if isinstance(raw, dict) else 0
    source = "" if given is None else _text(given)
    if source is None:
        raise UnreadableError(f"its cell {number} is not a notebook cell")
    kind = _get(raw, "cell_type")
    if kind not in ("code", "markdown", "raw"):
        kind = "code" if "outputs" in raw else "markdown"
    grade_id = _text(_get(raw, "metadata", "nbgrader", "grade_id"))
    cell_id = _text(raw.get("id") or _get(raw, "metadata", "id"))
    as_released = _matches_checksum(kind, source, _get(raw, "metadata", "nbgrader"))
    listed = _get(raw, "metadata", "tags")
    tags = tuple(map(str, listed)) if isinstance(listed, list) else ()
    return Cell(kind, source, grade_id, cell_id, _images(raw.get("attachments")), as_released, tags)


def _without_data(cells: Iterable[Cell]) -> Iterator[Cell]:
    """Leave out the self-checks' examples, but keep anything that was typed beside them."""
    for cell in cells:
        if (rest := without_data(cell.source)) == cell.source:
            yield cell
        elif rest.strip():
            yield replace(cell, source=rest)


def _why_not_json(content: bytes, error: ValueError) -> str:
    start = content[:200].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not content.strip(b"\xef\xbb\xbf \t\r\n\0"):
        return "it is empty"
    if CONFLICT.search(content):
        return "it has merge-conflict markers"
    if isinstance(error, UnicodeError) and start.startswith(b"{"):
        return "it is not saved as UTF-8, as a notebook must be"
    if not start.startswith(b"{") or not isinstance(error, json.JSONDecodeError):
        return "it is not a notebook (perhaps a script, a PDF or a web page under that name)"
    text = error.doc.rstrip()
    if error.msg.startswith("Unterminated") or error.pos >= len(text) or text[-1] != "}":
        return "it is truncated"
    return f"its JSON is damaged at line {error.lineno}"


def read_cells(path: Path) -> list[Cell]:
    if path.stat().st_size > limits.NOTEBOOK_BYTES:
        raise UnreadableError(f"it is larger than {limits.NOTEBOOK_BYTES // limits.MB} MB")
    content = path.read_bytes()
    too_deep = UnreadableError(f"it is nested more than {limits.NOTEBOOK_DEPTH} levels deep")
    try:
        notebook = json.loads(content)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise UnreadableError(_why_not_json(content, error)) from None
    if nested_deeper(notebook, limits.NOTEBOOK_DEPTH):
        raise too_deep
    sheets = _get(notebook, "worksheets")
    lists = [_get(sheet, "cells") for sheet in (sheets if isinstance(sheets, list) else [notebook])]
    if not all(isinstance(cells, list) for cells in lists):
        raise UnreadableError("it is not a notebook: it has no list of cells")
    raws = [raw for cells in lists for raw in cells]
    if not raws:
        raise UnreadableError("it is empty: it has no cells")
    if len(raws) > limits.NOTEBOOK_CELLS:
        raise UnreadableError(f"it has more than {limits.NOTEBOOK_CELLS:,} cells")
    cells = list(_without_data(_cell(raw, number) for number, raw in enumerate(raws, 1)))
    if sum(len(cell.source) for cell in cells) > limits.SOURCE_CHARACTERS:
        raise UnreadableError(
            f"its cells hold over {limits.SOURCE_CHARACTERS // limits.MB} MB of text"
        )
    return cells
