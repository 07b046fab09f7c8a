"""Collect what a cell prints and displays, up to the limits."""

import base64
import hashlib
from enum import Enum, auto
from typing import Any

from autograder import limits

CUT = "\n[The rest of this output was cut.]\n"
IMAGE_TYPES = ("image/png", "image/jpeg")
RICH_TEXT_TYPES = ("text/markdown", "text/latex", "text/html")


class Drawing(Enum):
    """What becomes of a cell's figures."""

    NONE = auto()  # nobody will see them
    KNOWN = auto()  # none is drawn, but one that the solution drew is sent as its digest
    NEW = auto()  # one that the solution drew too is sent as its digest
    ALL = auto()  # a test may look at what drawing them has changed
    RECORD = auto()  # they are the solution's, and are also sent by their digests


def sealed(digest: str) -> str:
    """A sandbox is told only this, so it gets the solution's picture only by making the figure."""
    return hashlib.sha256(digest.encode()).hexdigest()


def shown_text(data: dict[str, Any]) -> str:
    """The plain form of a display, unless that only names its class."""
    text = str(data.get("text/plain", ""))
    rich = [data[kind] for kind in RICH_TEXT_TYPES if kind in data]
    return str(rich[0]) if rich and (not text or text.endswith(" object>")) else text


class Outputs:
    """A list of (kind, text) pairs. The kind is a stream's name or a media type."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.items: list[list[str]] = []
        self.text_room = limits.CELL_TEXT_CHARACTERS
        self.image_room = limits.CELL_IMAGE_BYTES
        self.cut = False

    def add_text(self, kind: str, text: str) -> None:
        kept = text[: self.text_room]
        self.text_room -= len(kept)
        self.cut |= len(kept) < len(text)
        if kept and self.items and self.items[-1][0] == kind != "text/plain":
            self.items[-1][1] += kept
        elif kept:
            self._append(kind, kept)

    def add_display(self, data: dict[str, Any]) -> None:
        kind = next((kind for kind in IMAGE_TYPES if kind in data), None)
        if kind is None:
            self.add_text("text/plain", shown_text(data))
            return
        image = data[kind] if isinstance(data[kind], str) else base64.b64encode(data[kind]).decode()
        if len(image) > self.image_room:
            self.cut = True
        else:
            self.image_room -= len(image)
            self._append(kind, image)

    def _append(self, kind: str, content: str) -> None:
        if len(self.items) < limits.CELL_OUTPUTS:
            self.items.append([kind, content])
        else:
            self.cut = True

    def finished(self) -> list[list[str]]:
        return [*self.items, ["stderr", CUT]] if self.cut else self.items
