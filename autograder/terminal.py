"""Print lists that hold students' text."""

import re
from collections.abc import Iterable, Iterator

CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def print_lines(lines: Iterable[str]) -> None:
    """A student's file name or code must not steer the instructor's terminal."""
    print(CONTROL.sub("?", "\n".join(lines).strip()))


def section(title: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield from ("", f"{title}:", *(f"  {line}" for line in lines))


def columns(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
