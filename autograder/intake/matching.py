"""Work out which of a student's cells is which of the master's.

A cell is known by its nbgrader id, failing that by its notebook id, and failing that by its text.
What is still unknown is aligned, in order, with the slots left free between known cells.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from autograder.authoring.master import Role, Slot, defined_names
from autograder.intake.reading import Cell

WORD = re.compile(r"\w+")
ALIKE = 0.6  # share of words in common, above which a cell is an edited copy


def squeezed(source: str) -> str:
    return " ".join(source.split())


def _words(source: str) -> set[str]:
    return set(WORD.findall(source[:20_000]))


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)


def resembles(cell: Cell, slot: Slot) -> bool:
    return _overlap(_words(cell.source), _words(slot.released)) >= ALIKE


def _known(cells: Sequence[Cell], slots: Sequence[Slot]) -> list[int | None]:
    by_grade_id = {slot.grade_id: place for place, slot in enumerate(slots) if slot.grade_id}
    by_cell_id = {slot.cell_id: place for place, slot in enumerate(slots) if slot.cell_id}
    by_text = defaultdict(list)
    for place, slot in enumerate(slots):
        by_text[squeezed(slot.released)].append(place)
    places: list[int | None] = []
    for cell in cells:
        found = by_grade_id.get(cell.grade_id or "")
        same_text = by_text.get(squeezed(cell.source), []) if cell.source.strip() else []
        if len(same_text) == 1 and (found is None or slots[found].role is not Role.ANSWER):
            found = same_text[0]
        places.append(found)
    pairs = list(zip(places, (by_cell_id.get(cell.cell_id or "") for cell in cells), strict=True))
    # Some tools number the cells afresh, so ids count only if they agree with all that is known.
    both = [(place, by_id) for place, by_id in pairs if None not in (place, by_id)]
    if both and all(place == by_id for place, by_id in both):
        return [by_id if place is None else place for place, by_id in pairs]
    return places


def _affinity(cell: Cell, words: set[str], names: set[str], slot: Slot, asked: set[str]) -> float:
    overlap = _overlap(words, asked)
    if slot.role is not Role.ANSWER:
        return 2 * overlap if overlap >= ALIKE else 0
    same_type = cell.cell_type == slot.cell_type
    if names & slot.names:
        return 3 + same_type + overlap / 10
    if overlap == 1:
        return 2
    names_are_set = bool(slot.names & defined_names(slot.released))
    return 1 + overlap / 10 if same_type and words and not names_are_set else 0


def _align(cells: Sequence[Cell], slots: Sequence[Slot]) -> list[tuple[int, int]]:
    """The order-keeping pairing of greatest total affinity, by dynamic programming."""
    asked = [_words(slot.released) for slot in slots]
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())] * (len(slots) + 1)
    for i, cell in enumerate(cells):
        words, names = _words(cell.source), defined_names(cell.source)
        row = [best[0]]
        for j, slot in enumerate(slots):
            options = [best[j + 1], row[j]]
            if gain := _affinity(cell, words, names, slot, asked[j]):
                options.append((best[j][0] + gain, (*best[j][1], (i, j))))
            row.append(max(options, key=lambda option: option[0]))
        best = row
    return list(best[-1][1])


def match(cells: Sequence[Cell], slots: Sequence[Slot]) -> list[int | None]:
    """For each cell, the index of its slot, or None for a cell of the student's own."""
    places = _known(cells, slots)
    taken = set(places)
    start, previous = 0, -1
    for end, place in enumerate([*places, len(slots)]):
        if place is None:
            continue
        # Next to a cell that was moved or copied, the two neighbours say little: use either one.
        free = [j for j in range(previous + 1, place) if j not in taken]
        if place < previous:
            free = [j for j in (place - 1, previous + 1) if 0 <= j < len(slots) and j not in taken]
        if free and start < end:
            for i, j in _align(cells[start:end], [slots[j] for j in free]):
                places[start + i] = free[j]
                taken.add(free[j])
        start, previous = end + 1, place
    for j, slot in enumerate(slots):  # an answer that is out of order is known by what it defines
        if j not in taken and slot.names & defined_names(slot.released):
            for i, cell in enumerate(cells):
                if places[i] is None and defined_names(cell.source) & slot.names:
                    places[i] = j
    return places
