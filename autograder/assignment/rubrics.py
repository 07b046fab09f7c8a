"""A question's rubric as data, read from the list in the master.

    - 1 point: what a marker looks for.
      For students: what those who lose the point are told.

In a code cell the list is written in comments.
"""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile

from autograder.authoring.master import Role, Slot
from autograder.authoring.sources import SOLUTION_MARKER
from autograder.files import digest

BULLET = r"(?P<indent> *)(?:[-*+]|\d+[.)]) +"
POINTS = r"(?P<points>[-−+]?(?:\d+/[1-9]\d*|\d*[.,]?\d+)) *(?:points?|pts?|marks?)\b"
POINTS_FIRST = re.compile(
    rf"{BULLET}[*(\[]*{POINTS}[*)\]]*(?:[:.,]| +[-–—](?= ))?\** *(?P<text>.*)", re.IGNORECASE
)
# Set off by a bracket, colon, dash or sign: "the line meets 2 points" is no item.
POINTS_LAST = re.compile(
    rf"{BULLET}(?!\W*(?:total\W*\d|for students))(?P<text>\S.*?)"
    rf"(?::? \**[(\[]|:\** | [-–—] | (?=[-−+]))\**{POINTS}[*)\].]*"
    r"(?P<rest> +\**For students.*)? *$",
    re.IGNORECASE,
)
WORDING = re.compile(r"(?:^|\s)(?:[-*+] +)?\**For students\**:\**\s*", re.IGNORECASE)
COMMENT = re.compile(r"\s*# ?(.*)")


@dataclass(frozen=True)
class Item:
    id: str
    points: float  # below zero for a fault
    text: str  # for staff
    wording: str = ""  # for a student who loses points by it


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...] = ()

    def start(self, out_of: float) -> float:
        """The mark when no item is ticked. A list of faults counts down from full marks."""
        gains = sum(max(item.points, 0) for item in self.items)
        return out_of if self.items and self.items[0].points < 0 and gains < out_of else 0.0

    def best(self, out_of: float) -> float:
        """The most that ticks alone can give, before it is capped."""
        return round(self.start(out_of) + sum(max(item.points, 0) for item in self.items), 6)

    def worth(self, ticked: Collection[str]) -> float:
        return sum(item.points for item in self.items if item.id in ticked)


def _prose(slot: Slot) -> list[str]:
    """The cell line by line, with each line of code, which no list runs across, as a rule."""
    lines = slot.solved.expandtabs(4).splitlines()
    if slot.cell_type != "code":
        return lines
    return [found[1] if (found := COMMENT.match(line)) else "---" for line in lines]


@dataclass(frozen=True)
class _Head:
    """An item's first line."""

    indent: str
    points: float
    text: str


def _head(line: str, out_of: float) -> _Head | None:
    if not (found := POINTS_FIRST.match(line) or POINTS_LAST.match(line)):
        return None
    points = float(Fraction(found["points"].replace("−", "-").replace(",", ".")))
    if found.re is POINTS_FIRST:
        return _Head(found["indent"], points, found["text"])
    is_data = abs(points) > out_of  # "training set: 100 points"
    return (
        None if is_data else _Head(found["indent"], points, found["text"] + (found["rest"] or ""))
    )


def _is_subtotal(head: _Head, later: list[tuple[str, _Head | None]]) -> bool:
    """Whether the items indented below it share out its points, which must not count twice."""
    inside = takewhile(
        lambda row: row[0].startswith(head.indent + " ") or not row[0].strip(), later
    )
    parts = [part for _, part in inside if part]
    gains = [max(part.points, 0) for part in parts if part.indent == parts[0].indent]
    return len(gains) > 1 and math.isclose(sum(gains), head.points) and head.points > 0


def _spans(slot: Slot) -> Iterator[tuple[_Head, range]]:
    """Each item's first line, and the numbers of all its lines."""
    rows = [(line, _head(line, slot.points or 0)) for line in _prose(slot)]
    for first, (_, head) in enumerate(rows):
        if head and not _is_subtotal(head, rows[first + 1 :]):
            last = first
            for number, (later, is_item) in enumerate(rows[first + 1 :], first + 1):
                is_inside = later.startswith(head.indent + " ") or WORDING.match(later)
                if is_item or (later.strip() and not is_inside):
                    break
                last = number if later.strip() else last
            yield head, range(first, last + 1)


def read_rubric(slot: Slot) -> Rubric:
    lines, items = _prose(slot), list[Item]()
    for head, span in _spans(slot) if slot.role in (Role.ANSWER, Role.TASK) else ():
        whole = "\n".join([head.text, *(lines[number] for number in span[1:])])
        text, *wording = (" ".join(part.split()) for part in WORDING.split(whole, maxsplit=1))
        repeats = sum(item.text == text for item in items)
        items.append(Item(digest(text, repeats)[:12], head.points, text, "".join(wording)))
    return Rubric(tuple(items))


def read_notes(slot: Slot) -> str:
    """Markdown for staff's eyes only: the model answer or mark scheme, without its items."""
    if slot.role not in (Role.ANSWER, Role.TASK) or slot.solved == slot.released:
        return ""
    listed = {number for _, span in _spans(slot) for number in span}
    lines = [line for number, line in enumerate(slot.solved.splitlines()) if number not in listed]
    if slot.role is Role.TASK:
        given = set(slot.released.splitlines()) - {""}
        lines = [line for line in lines if line not in given and "MARK SCHEME" not in line]
    text = SOLUTION_MARKER.sub("", "\n".join(lines)).strip("\n")
    return f"````python\n{text}\n````" if text and slot.cell_type == "code" else text.strip()


def without_wording(slot: Slot) -> str:
    """The solved cell, less what its rubric says to students: that is no secret."""
    lines, prose = slot.solved.splitlines(), _prose(slot)
    for _, span in _spans(slot):
        if said := [number for number in span if WORDING.search(prose[number])]:
            lines[said[0]] = WORDING.split(lines[said[0]])[0].rstrip("# ")
            lines[said[0] + 1 : span.stop] = [""] * (span.stop - said[0] - 1)
    return "\n".join(lines)
