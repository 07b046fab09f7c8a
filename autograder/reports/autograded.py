"""The notebook as it was run: without the hidden tests, and safe to open in nbgrader's tools."""

import re
from collections.abc import Iterable
from typing import Any

from autograder.authoring.master import Role
from autograder.intake.digests import work_beside
from autograder.intake.layout import Placed
from autograder.judging.running import Executed
from autograder.results import Mark
from autograder.sandbox.outcome import Outcome

BESIDE = "probbook_beside"  # the metadata of a blank answer: the cells that may stand in for it
AS_TYPED = "probbook_as_typed"  # the metadata that holds a cell's text, if `inert` changed it
# A space after "<" reads the same in maths and code, and stops it from opening a tag.
TAG = re.compile(r"<(?=[A-Za-z/!?])")
# Only web links and embedded pictures stay links; a remote picture would report who opened it.
LINK = re.compile(r"\]\((?!https?://|#|attachment:|data:image/(?:png|jpeg);|[\w./-]+\))")
REMOTE_PICTURE = re.compile(r"!(?=\[(?![^\[\]]*\]\((?:attachment:|data:|\w[\w./-]*\))))")
LINK_DEFINITION = re.compile(r"\]:(?! ?https?://)")
LIVE_TEX = re.compile(r"\\(?=href|url|style|class|cssId|require|unicode|bbox|mmlToken|data|csname)")


def inert(markdown: str) -> str:
    """Return a student's Markdown with nothing left in it that a browser would act on."""
    markdown = LINK.sub("] (", TAG.sub("< ", markdown))
    markdown = LINK_DEFINITION.sub("] :", REMOTE_PICTURE.sub("! ", markdown))
    return LIVE_TEX.sub(r"\\ ", markdown)


def _stream(text: str, name: str = "stdout") -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}


def _outputs(outcome: Outcome) -> list[dict[str, Any]]:
    outputs = []
    for kind, content in outcome.outputs:
        display = {"output_type": "display_data", "data": {kind: content}, "metadata": {}}
        outputs.append(display if "/" in kind else _stream(content, kind))
    if outcome.failed:
        story = outcome.traceback()
        outputs.append({"output_type": "error", "ename": "Error", "evalue": "", "traceback": story})
    return outputs


def _summary(mark: Mark) -> str:
    lines = [f"{mark.automatic:g} of {mark.points:g} points. {mark.note}".strip()]
    lines += [f"{'✓' if c.passed else '✗'} {c.name} {c.problem}".strip() for c in mark.criteria]
    return "\n".join([*lines, *mark.advice]).strip() + "\n"


def _text_cell(placed: Placed) -> dict[str, Any]:
    cell, slot = placed.cell, placed.slot
    if slot and placed.is_untouched and cell.cell_type == slot.cell_type:
        kind, source, attachments = slot.cell_type, slot.released, slot.attachments
    else:  # nbconvert copies a raw cell into the page as it stands
        kind, source, attachments = "markdown", inert(cell.source), cell.attachments
    return {"cell_type": kind, "source": source} | (
        {"attachments": attachments} if attachments else {}
    )


def autograded_notebook(done: Executed, marks: Iterable[Mark]) -> dict[str, Any]:
    by_id = {mark.grade_id: mark for mark in marks if mark.notebook == done.master.name}
    cells = []
    for place, placed in enumerate(done.layout.cells):
        slot, outcome = placed.slot, done.shown[place]
        if placed.cell.cell_type != "code":
            cell = _text_cell(placed)
        else:
            outputs = _outputs(outcome)
            if slot and slot.role is Role.TEST:
                outputs.append(_stream(_summary(by_id[slot.grade_id or ""])))
            source = placed.cell.source
            cell = {
                "cell_type": "code",
                "source": source,
                "outputs": outputs,
                "execution_count": None,
            }
        metadata = slot.metadata if slot else {}
        if not placed.is_untouched and cell["source"] != placed.cell.source:
            metadata = {**metadata, AS_TYPED: placed.cell.source}
        if slot and slot.role is Role.ANSWER and placed.is_blank:
            beside = set(map(id, work_beside(done.layout, place)))
            places = [n for n, other in enumerate(done.layout.cells) if id(other) in beside]
            metadata = {**metadata, BESIDE: places} if places else metadata
        cells.append(cell | {"id": f"cell-{place}", "metadata": metadata})
    return {"cells": cells, "metadata": done.master.metadata, "nbformat": 4, "nbformat_minor": 5}
