"""Note which answers are blank, and what work each mark was given for."""

from collections.abc import Iterator

from autograder.authoring.master import Master, Role, Slot
from autograder.files import digest
from autograder.intake.layout import Layout, Placed
from autograder.intake.matching import squeezed
from autograder.results import cell_key


def _with_followers(layout: Layout) -> Iterator[tuple[int, Placed, Slot, list[Placed]]]:
    """Each slot's cell, with the student's own cells that come straight after it."""
    starts = [(place, cell, cell.slot) for place, cell in enumerate(layout.cells) if cell.slot]
    ends = [place for place, _, _ in starts[1:]] + [len(layout.cells)]
    for (place, placed, slot), end in zip(starts, ends, strict=True):
        yield place, placed, slot, layout.cells[place + 1 : end]


def answer_digests(master: Master, layout: Layout) -> tuple[dict[str, str], list[str]]:
    """By cell, a digest of the work under its mark; and the answer cells that are blank."""
    work: list[object] = []
    digests, blank, tested = {}, [], False
    for place, placed, slot, followers in _with_followers(layout):
        key = cell_key(master.name, slot.grade_id or "")
        if slot.cell_type == "markdown" and placed.is_untouched:  # it may be typed above its cell
            above = layout.cells[max(place - 1, 0) : place]
            followers += [c for c in above if c.cell.cell_type == "markdown" and not c.is_untouched]
        own = [cell.cell for cell in (placed, *followers) if cell.cell.source.strip()]
        written: list[object] = [(squeezed(cell.source), cell.attachments) for cell in own]
        if slot.role is Role.ANSWER:
            work = written if tested or slot.points is not None else [*work, *written]
            tested = slot.points is not None
            digests[key] = digest(written)
            continued = any(cell.cell_type == slot.cell_type == "markdown" for cell in own[1:])
            if (placed.is_untouched and not continued) or not own:
                blank.append(key)
        elif slot.role is Role.TEST:
            digests[key], tested = digest(work), True
        elif slot.role is Role.TASK:  # its answer may be anywhere in the notebook
            theirs = [cell for cell in layout.cells if not cell.is_untouched]
            digests[key] = digest([cell.cell.source for cell in theirs])
    return digests, blank
