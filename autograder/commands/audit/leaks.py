"""Search what is published for passages of the solutions, rubrics and hidden checks."""

import html
import inspect
import io
import json
import re
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from autograder.assignment.assignment import Assignment
from autograder.assignment.rubrics import without_wording
from autograder.authoring.sources import solution_regions
from autograder.commands.new import starter_files

# A passage is whole lines with this many characters, spaces aside. Shorter ones, such as an
# import or a loop's head, turn up anywhere. A solution shorter than that counts if it is distinct.
PASSAGE, SHORTEST = 70, 30
PIECE = SHORTEST // 2  # cut a text into such pieces, and any passage in it covers one whole
BINARY = (".png", ".jpg", ".webp", ".woff", ".woff2", ".ttf", ".npz", ".gz", ".xz", ".pdf", ".inv")
DEFINITION = re.compile(r"^ *(?:def|class) .*\n", re.MULTILINE)
TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def squeeze(text: str) -> str:
    return "".join(text.split())


def _passages(lines: Iterable[str]) -> Iterator[str]:
    parts = [squeeze(line) for line in lines]
    if SHORTEST <= len(whole := "".join(parts)) < PASSAGE:
        yield whole
    for start in range(len(parts)):
        passage = ""
        for part in parts[start:]:
            passage += part
            if len(passage) >= PASSAGE:
                yield passage
                break


def secrets_of(assignment: Assignment) -> dict[str, str]:
    """Each secret passage, with where it comes from."""
    found: dict[str, str] = {}
    for master in assignment.masters:
        for slot in (slot for slot in master.slots if slot.solved != slot.released):
            lines, given = without_wording(slot).splitlines(), slot.released.splitlines()
            regions = [lines[r.start : r.stop] for r in solution_regions(slot.solved)]
            for region in regions or [[line for line in lines if line not in given]]:
                found |= dict.fromkeys(_passages(region), f"{assignment.name}/{slot.grade_id}")
    for name, exercise in assignment.exercises.items():
        others = [variant.function for variant in exercise.alternatives]
        for function in filter(None, [*(c.draw for c in exercise.criteria), *others]):
            body = DEFINITION.split(inspect.getsource(function), maxsplit=1)[-1].splitlines()
            long = (passage for passage in _passages(body) if len(passage) >= PASSAGE)
            found |= dict.fromkeys(long, f"{assignment.name}/checks of {name}")
    # What `probbook new` wrote is in every copy of the package, so it was never secret.
    starter = squeeze("".join(starter_files().values()))
    return {passage: origin for passage, origin in found.items() if passage not in starter}


def _strings(value: Any) -> str:
    if isinstance(value, dict | list):
        return "".join(map(_strings, value.values() if isinstance(value, dict) else value))
    return str(value)


def _texts(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    if name.endswith((".zip", ".whl")):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from _texts(f"{name}/{member}", archive.read(member))
    elif name.endswith(".tar.gz"):
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            for entry in tar:
                if file := tar.extractfile(entry):
                    yield from _texts(f"{name}/{entry.name}", file.read())
    elif name.endswith(".ipynb"):
        yield name, _strings(json.loads(content))
    elif not name.endswith(BINARY):
        text = content.decode(errors="replace")
        yield name, html.unescape(TAG.sub("", text)) if name.endswith(".html") else text


class Secrets:
    """Secret passages, each with where it comes from, to be sought in much text."""

    def __init__(self, origins: Mapping[str, str]) -> None:
        self.origins = origins
        self.by_piece = defaultdict(set)
        for passage in origins:
            for start in range(PIECE):
                self.by_piece[passage[start : start + PIECE]].add(passage)

    def in_text(self, name: str, text: str) -> Iterator[str]:
        text = squeeze(text)
        pieces = (text[start : start + PIECE] for start in range(0, len(text), PIECE))
        likely = set().union(*(self.by_piece[piece] for piece in self.by_piece.keys() & pieces))
        hits = {self.origins[passage]: passage for passage in sorted(likely) if passage in text}
        for origin, hit in hits.items():
            yield f"{name} holds part of {origin}: {hit[:PASSAGE]}"

    def in_files(self, place: Path) -> Iterator[str]:
        """Say which file under `place`, or inside an archive there, holds which secret."""
        for file in sorted(place.rglob("*")) if place.is_dir() else [place]:
            if file.is_file():
                for name, text in _texts(str(file), file.read_bytes()):
                    yield from self.in_text(name, text)
