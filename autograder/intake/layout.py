"""Lay a student's cells onto the master's structure, and say what had to be repaired."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from autograder.authoring.master import Master, Role, Slot, defined_names
from autograder.errors import UnreadableError
from autograder.intake.additions import addition
from autograder.intake.matching import match, resembles, squeezed
from autograder.intake.reading import Cell


def _is_untouched(cell: Cell, slot: Slot) -> bool:
    return cell.as_released or squeezed(cell.source) == squeezed(slot.released)


@dataclass(frozen=True)
class Placed:
    """A cell of the notebook that is run. One without a slot is the student's own addition."""

    cell: Cell
    slot: Slot | None = None
    deleted: bool = False

    @property
    def is_untouched(self) -> bool:
        return self.slot is not None and _is_untouched(self.cell, self.slot)

    @property
    def is_blank(self) -> bool:
        return self.is_untouched or not (self.cell.source.strip() or self.cell.attachments)

    @property
    def is_students_work(self) -> bool:
        """Whether the student added this cell, or changed one that was theirs to change."""
        return (self.slot is None or self.slot.is_students) and not self.is_blank


@dataclass
class Layout:
    cells: list[Placed] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)

    @property
    def answered(self) -> int:
        answers = [cell for cell in self.cells if cell.slot and cell.slot.role is Role.ANSWER]
        return sum(not cell.is_untouched and not cell.deleted for cell in answers)


def from_master(master: Master, *, solved: bool) -> Layout:
    """The key, or a blank copy."""
    sources = [s.solved if solved and s.role is Role.ANSWER else s.released for s in master.slots]
    pairs = zip(master.slots, sources, strict=True)
    return Layout([Placed(Cell(slot.cell_type, source), slot) for slot, source in pairs])


def _is_copy(cell: Cell, slot: Slot) -> bool:
    """A pasted cell keeps its id even when it is then used for something else."""
    if slot.role is not Role.ANSWER:
        return resembles(cell, slot)
    if slot.cell_type != "code":
        return cell.cell_type != "code"
    names = defined_names(cell.source)
    return cell.cell_type == "code" and (bool(names & slot.names) or resembles(cell, slot))


def _sort_into_slots(
    cells: Sequence[Cell], slots: Sequence[Slot]
) -> tuple[dict[int, list[tuple[Cell, bool]]], list[int]]:
    """Give each slot its cells in order, flagged True, among those that follow them, False.

    Also returns the slots that have a cell, in the student's order.
    """
    places = match(cells, slots)
    claims = defaultdict(list)
    for index, place in enumerate(places):
        if place is not None:
            claims[place].append(index)
    for place, indices in claims.items():
        if len(indices) > 1:
            copies = [i for i in indices if _is_copy(cells[i], slots[place])] or indices[:1]
            for index in set(indices) - set(copies):
                places[index] = None
    groups: dict[int, list[tuple[Cell, bool]]] = defaultdict(list)
    current = -1
    seen: dict[int, None] = {}
    for cell, place in zip(cells, places, strict=True):
        if place is not None:
            # A stray second copy must not drag the cells after it along.
            current = current if place in seen else place
            seen[place] = None
            groups[place].append((cell, True))
            continue
        # The student's own code may need set-up cells that are about to be restored.
        while current + 1 < len(slots) and current + 1 not in claims:
            if slots[current + 1].role not in (Role.LOCKED, Role.PLAIN) or cell.cell_type != "code":
                break
            current += 1
        groups[current].append((cell, False))
    return groups, list(seen)


def _name(slot: Slot) -> str:
    kind = slot.role if slot.role in (Role.ANSWER, Role.TEST) else "given"
    if slot.role is Role.PLAIN or (kind == "given" and slot.heading):
        return f"A {kind} cell under “{slot.heading or 'the title'}”"
    return f"The {kind} cell “{slot.grade_id}”"


def _fill_students(slot: Slot, group: list[tuple[Cell, bool]], layout: Layout) -> None:
    copies = [cell for cell, claimed in group if claimed]
    # An untouched spare copy of the question is not a second answer.
    written = [cell for cell in copies if not _is_untouched(cell, slot)]
    kept = written or copies[:1]
    if len(copies) > 1:
        rule = "the later one stands" if slot.cell_type == "code" else "all were kept"
        layout.repairs.append(f"{_name(slot)} appears {len(copies)} times; {rule}.")
    chosen = kept[-1]
    if slot.role is Role.ANSWER and chosen.cell_type != slot.cell_type:
        layout.repairs.append(
            f"{_name(slot)} was a {chosen.cell_type} cell; its type was restored."
        )
    final = replace(chosen, cell_type=slot.cell_type) if slot.role is Role.ANSWER else chosen
    if slot.cell_type != "code":
        text = "\n\n".join(dict.fromkeys(cell.source for cell in kept))
        images = {name: data for cell in kept for name, data in cell.attachments.items()}
        final, kept = replace(final, source=text, attachments=images), [chosen]
    for cell, claimed in group:
        if cell is chosen:
            layout.cells.append(Placed(final, slot))
        elif not claimed or any(cell is other for other in kept):
            layout.cells.append(Placed(cell))


def _fill_masters(
    slot: Slot, group: list[tuple[Cell, bool]], layout: Layout, save: Callable[..., Cell | None]
) -> None:
    copies = [cell for cell, claimed in group if claimed]
    if len(copies) > 1:
        layout.repairs.append(f"{_name(slot)} appears {len(copies)} times; one copy was used.")
    edited = [cell for cell in copies if not _is_untouched(cell, slot)]
    saved = [Placed(added) for cell in edited if (added := save(cell, slot))]
    if edited or any(cell.cell_type != slot.cell_type for cell in copies):
        layout.repairs.append(
            f"{_name(slot)} differs from the master's, which was used instead."
            + (" What had been added to it was kept in a cell of its own." if saved else "")
        )
    restored = [Placed(Cell(slot.cell_type, slot.released), slot)]
    layout.cells += saved + restored if slot.role is Role.TEST else restored + saved
    layout.cells += [Placed(cell) for cell, claimed in group if not claimed]


def lay_out(cells: Sequence[Cell], master: Master) -> Layout:
    slots = master.slots
    groups, present = _sort_into_slots(cells, slots)
    claimed = [(cell, slots[p]) for p in present for cell, is_claim in groups[p] if is_claim]
    graded = [
        (cell, slot) for cell, slot in claimed if slot.role in (Role.ANSWER, Role.TEST, Role.TASK)
    ]
    recognised = any(
        cell.grade_id == slot.grade_id
        or defined_names(cell.source) & slot.names
        or resembles(cell, slot)
        for cell, slot in graded
    )
    if not recognised and any(slot.role in (Role.ANSWER, Role.TEST) for slot in slots):
        raise UnreadableError(f"it has none of the answers or tests of {master.name}")
    answered = {slot.grade_id for cell, slot in graded if not _is_untouched(cell, slot)}
    lost = {name for slot in slots if slot.grade_id not in answered for name in slot.names}
    save = partial(addition, master=master, unanswered=lost)

    layout = Layout([Placed(cell) for cell, _ in groups[-1]])
    if unlabelled := sum(cell.grade_id != slot.grade_id for cell, slot in graded):
        layout.repairs.append(
            f"{unlabelled} answer or test cell(s) had lost their metadata, and were recognised by "
            "their content and position."
        )
    if present != sorted(present):
        layout.repairs.append("Some cells had been moved; they were run in the original order.")
    for place, slot in enumerate(slots):
        if place in present and slot.is_students:
            _fill_students(slot, groups[place], layout)
        elif place in present:
            _fill_masters(slot, groups[place], layout, save)
        else:
            if slot.role is Role.ANSWER:
                layout.repairs.append(f"{_name(slot)} is missing from the submission.")
            elif slot.released.strip() and (slot.cell_type == "code" or slot.role is Role.TASK):
                layout.repairs.append(f"{_name(slot)} was missing, and was restored.")
            # A missing answer is left empty: the question's stub could undo a definition elsewhere.
            source = "" if slot.role is Role.ANSWER else slot.released
            layout.cells.append(Placed(Cell(slot.cell_type, source), slot, deleted=True))
            layout.cells += [Placed(cell) for cell, _ in groups[place]]
    return layout
