"""Note which answers are blank, and what work each mark was given for."""

from collections.abc import Iterable, Iterator

from autograder.authoring.master import Master, Role, Slot, defined_names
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


def _near(cells: Iterable[Placed]) -> Iterator[Placed]:
    """The cells up to the next answer or the next piece of the master's prose."""
    for placed in cells:
        if placed.slot and placed.slot.role is Role.ANSWER:
            return
        yield placed
        if placed.slot and placed.slot.cell_type != "code":
            return


def work_beside(layout: Layout, place: int) -> list[Placed]:
    """What the student wrote near an answer cell, or anywhere under the name that it asks for."""
    cells, slot = layout.cells, layout.cells[place].slot
    assert slot is not None
    above, below = _near(reversed(cells[:place])), list(_near(cells[place + 1 :]))
    if below and below[-1].slot and below[-1].slot.cell_type != "code":
        below.pop()  # that is the next question
    others = {name for cell in cells if cell.slot for name in cell.slot.names} - slot.names
    own = [(cell, defined_names(cell.cell.source)) for cell in cells if cell.is_students_work]
    near = {id(cell) for cell in (*above, *below)}
    return [
        cell
        for cell, names in own
        if (id(cell) in near and not names & others) or (names & slot.names and not cell.slot)
    ]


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
        if slot.role is Role.ANSWER and placed.is_blank:
            counted = {id(cell) for cell in followers}
            own += [cell.cell for cell in work_beside(layout, place) if id(cell) not in counted]
        written: list[object] = [(squeezed(cell.source), cell.attachments) for cell in own]
        if slot.role is Role.ANSWER:
            work = written if tested or slot.points is not None else [*work, *written]
            tested = slot.points is not None
            digests[key] = digest(written)
            if placed.is_blank and not work_beside(layout, place):
                blank.append(key)
        elif slot.role is Role.TEST:
            digests[key], tested = digest(work), True
        elif slot.role is Role.TASK:  # its answer may be anywhere in the notebook
            theirs = [cell for cell in layout.cells if not cell.is_untouched]
            digests[key] = digest([cell.cell.source for cell in theirs])
    return digests, blank
