"""Read an autograded notebook for showing, and pick out the cells that one mark is for."""

import base64
import json
import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

from autograder.authoring.master import Master, Role, Slot
from autograder.intake.choosing import list_files
from autograder.intake.matching import squeezed
from autograder.reports.autograded import AS_TYPED, BESIDE
from autograder.results import cell_key
from autograder.sandbox.outputs import IMAGE_TYPES

PICTURE_TYPES = (*IMAGE_TYPES, "image/gif")


@dataclass(frozen=True)
class ShownCell:
    is_code: bool
    source: str
    outputs: tuple[tuple[str, str], ...] = ()  # "text", "error" or "picture", and the content
    pictures: dict[str, str] = field(default_factory=dict)  # data URLs, by address in `source`
    grade_id: str = ""
    is_given: bool = False  # as the master has it, with nothing of the student's
    beside: tuple[int, ...] = ()  # where the answer may be, if this answer cell is blank


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _embedded(bundle: Mapping[str, Any]) -> str | None:
    kind = next((kind for kind in PICTURE_TYPES if kind in bundle), None)
    return kind and f"data:{kind};base64,{''.join(''.join(bundle[kind]).split())}"


def _output(output: Mapping[str, Any]) -> tuple[str, str]:
    if output["output_type"] == "error":
        return "error", "\n".join(output["traceback"])
    data = output.get("data", {})
    if picture := _embedded(data):
        return "picture", picture
    return "text", "".join(output.get("text", data.get("text/plain", "")))


def _pictures(cell: Mapping[str, Any], source: str, files: dict[str, Path]) -> dict[str, str]:
    pictures = {
        f"attachment:{name}": picture
        for name, bundle in cell.get("attachments", {}).items()
        if (picture := _embedded(bundle))
    }
    for name, path in files.items():
        if (name in source or name.replace(" ", "%20") in source) and (
            kind := mimetypes.guess_type(name)[0]
        ) in PICTURE_TYPES:
            pictures[name] = data_url(kind, path.read_bytes())
    return pictures


def read_notebook(folder: Path, master: Master) -> list[ShownCell]:
    """The notebook in an autograded folder, whether we or nbgrader put it there."""
    notebook = json.loads((folder / f"{master.name}.ipynb").read_bytes())
    files, cells = list_files(folder), []
    given = {slot.released for slot in master.slots}
    given |= set(map(squeezed, given))
    locked = {slot.grade_id for slot in master.slots if not slot.is_students}
    for cell in notebook["cells"]:
        source = cell["metadata"].get(AS_TYPED) or "".join(cell["source"])
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id", "")
        is_code = cell["cell_type"] == "code"
        outputs = tuple(map(_output, cell.get("outputs", ())))
        pictures = {} if is_code else _pictures(cell, source, files)
        is_given = grade_id in locked or source in given or squeezed(source) in given
        beside = tuple(cell["metadata"].get(BESIDE, ()))
        cells.append(ShownCell(is_code, source, outputs, pictures, grade_id, is_given, beside))
    return cells


def _own(cells: Sequence[ShownCell]) -> list[ShownCell]:
    """The student's own cells with which `cells` begins."""
    own = takewhile(lambda c: not c.grade_id and not (c.is_given and c.source.strip()), cells)
    return [cell for cell in own if cell.source.strip()]


def tested_answers(master: Master, grade_id: str) -> list[Slot]:
    """The code that a test is on: the answers since the marks before it. Empty if no test."""
    answers: list[Slot] = []
    is_marked = False
    for slot in master.slots:
        if slot.grade_id == grade_id:
            return answers if slot.role is Role.TEST else []
        if slot.role is Role.ANSWER and slot.cell_type == "code":
            answers, is_marked = [slot] if is_marked else [*answers, slot], False
        is_marked |= slot.points is not None
    return []


def excerpt(cells: Sequence[ShownCell], master: Master, grade_id: str) -> list[ShownCell]:
    """The student's work under one mark."""
    places = {cell.grade_id: place for place, cell in enumerate(cells)}
    slot = next((slot for slot in master.slots if slot.grade_id == grade_id), None)
    if slot and slot.role is Role.TASK:  # its answer may be anywhere
        return [cell for cell in cells if not cell.is_given]
    names = [grade_id]
    if slot and slot.role is Role.TEST:
        names = [answer.grade_id or "" for answer in tested_answers(master, grade_id)]
    found: set[int] = set()
    for place in (places[name] for name in names if name in places):
        found |= {id(cell) for cell in (cells[place], *_own(cells[place + 1 :]))}
        found |= {id(cell) for n, cell in enumerate(cells) if n in cells[place].beside}
        if cells[place].is_given:  # the answer may have been typed above its cell
            found |= set(map(id, _own(cells[:place][::-1])))
    return [cell for cell in cells if id(cell) in found]


def comment_key(master: Master, grade_id: str) -> str:
    """Where the comment on a mark is kept. nbgrader has it on the answer, and not on its test."""
    above = None
    for slot in master.slots:
        if slot.grade_id == grade_id and slot.role is Role.TEST and above:
            return cell_key(master.name, above)
        if slot.points is not None or slot.role is Role.ANSWER:
            above = slot.grade_id if slot.points is None else None
    return cell_key(master.name, grade_id)
