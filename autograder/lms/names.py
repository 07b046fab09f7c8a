"""Tell whose each file in a download is, from the names that Canvas and Moodle give."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.gradebook.attempts import System
from autograder.gradebook.roster import Roster
from autograder.gradebook.students import spellings
from autograder.intake.choosing import NOTEBOOK
from autograder.table import simplified

Parts = tuple[str, ...]
CANVAS = re.compile(
    r"(?P<late>LATE_|(?<=_)late_)?(?P<number>anon_[A-Za-z0-9]+|[0-9]+)_"
    r"(?:(?P<attachment>[0-9]+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<number>[0-9]+)_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?"
)
# Canvas takes a number out of the middle of a name, but leaves one at either end.
NOT_A_NAME = re.compile(r"[\s.]|_[0-9]+_|_(?:LATE|late)(?:_|$)|^LATE(?:_|$)|^anon_")


@dataclass(frozen=True)
class Owner:
    system: System
    number: str  # Canvas's user id, Moodle's participant id, or the file's own name
    name: str

    @property
    def key(self) -> tuple[str, str]:
        return self.system, self.number


@dataclass(frozen=True)
class Claim:
    """What a file's path says about it."""

    owner: Owner
    path: Parts  # within the student's work
    batch: Parts = ()  # the folder around it, which tells apart downloads that were put together
    attachment: int = 0
    late: bool = False
    doubt: str = ""  # why the owner cannot be told


def _canvas_readings(parts: Parts) -> Iterator[Claim]:
    """`team_1_1042_9001_ps1` is user 1042's `ps1`, or else user 1's `9001_ps1`."""
    for depth, part in enumerate(parts):
        readings = []
        for start in (0, *(joint.end() for joint in re.finditer("_", part))):
            name, found = part[: max(start - 1, 0)], CANVAS.fullmatch(part, start)
            # Only anonymous work has nothing before its id.
            if found and (start or "anon" in found["number"]) and not NOT_A_NAME.search(name):
                owner = Owner(System.CANVAS, found["number"], name)
                path = (found["file"] or found["entry"], *parts[depth + 1 :])
                attachment = int(found["attachment"] or 0)
                readings.append(Claim(owner, path, parts[:depth], attachment, bool(found["late"])))
        if readings:
            yield from readings
            return


def _by_shape(first: Claim, second: Claim) -> Claim:
    """With nothing else to go by: a group's number is short, and ids are long."""
    if len(first.owner.number) > 2:
        return first
    number = second.owner.number
    if len(number) > 2 and not 0 < second.attachment <= int(number):
        return second
    doubt = (
        f"it could be from Canvas's user {first.owner.number} or {number}. Read in the gradebook "
        "with `probbook roster FILE`, and collect again"
    )
    return replace(first, doubt=doubt)


def _canvas_claims(paths: Sequence[Parts], roster: Roster) -> list[Claim | None]:
    readings = [list(_canvas_readings(path)) for path in paths]
    clear = [each[0] for each in readings if len(each) == 1]
    owners = {claim.owner for claim in clear}
    attachments = sorted(claim.attachment for claim in clear if claim.attachment) or [-1]

    def is_known(claim: Claim) -> bool:
        student = roster.on_canvas(claim.owner.number)
        return bool(student and simplified(claim.owner.name) in spellings(student.name))

    evidence: list[Callable[[Claim], object]] = [
        lambda claim: claim.owner in owners or is_known(claim),
        lambda claim: roster.listed and roster.on_canvas(claim.owner.number),
        # Canvas numbers all files in turn, so one assignment's have ids of one size.
        lambda claim: (
            len(clear) > 2 and attachments[0] / 2 <= claim.attachment <= attachments[-1] * 2
        ),
    ]

    def choose(options: list[Claim]) -> Claim | None:
        for test in evidence:
            if len(options) > 1:
                options = list(filter(test, options)) or options
        return _by_shape(*options[:2]) if len(options) > 1 else next(iter(options), None)

    return list(map(choose, readings))


def moodle_claim(parts: Parts) -> Claim | None:
    for depth, part in enumerate(parts):
        if found := MOODLE.fullmatch(part):
            path = tuple(filter(None, (found["file"], *parts[depth + 1 :])))
            owner = Owner(System.MOODLE, found["number"], found["name"])
            return Claim(owner, path or (found["plugin"],), parts[:depth])
    return None


def _are_canvas_ids(claims: list[Claim]) -> bool:
    """ann_2027_01_ps1.ipynb and bob/hw_1_2_a.ipynb fit the pattern too, but people share those."""
    ids = {(claim.batch, claim.owner.number) for claim in claims}
    named = {(claim.batch, claim.owner) for claim in claims}  # a few more, if names have changed
    people = {claim.owner.name or claim.owner.number for claim in claims}
    batches = {claim.batch for claim in claims}
    return len(named) < 1.5 * len(ids) and len(people) >= min(len(batches), 2)


def lms_claims(paths: Sequence[Parts], roster: Roster) -> list[Claim | None] | None:
    """A claim or None for each path, or just None if these are no LMS's names.

    The majority decides, so that one student's odd file name cannot recast the download.
    """
    readings = [list(map(moodle_claim, paths)), _canvas_claims(paths, roster)]
    claims = min(readings, key=lambda reading: reading.count(None))
    found = [claim for claim in claims if claim]
    strays = [p for p, c in zip(paths, claims, strict=True) if not c and NOTEBOOK.search(p[-1])]
    if not found or len(strays) > len(found):
        return None
    return claims if found[0].owner.system is System.MOODLE or _are_canvas_ids(found) else None


def shared_folders(paths: Sequence[Parts], stop: Callable[[int], bool] = lambda _: False) -> int:
    """How many leading folders all the paths have in common, up to the depth that `stop`s."""
    depth = 0
    while paths and all(len(p) > depth + 1 and p[depth] == paths[0][depth] for p in paths):
        if stop(depth):
            break
        depth += 1
    return depth


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _stem(name: str) -> str:
    return NOTEBOOK.sub("", name) if NOTEBOOK.search(name) else name.rpartition(".")[0] or name


def folder_claims(paths: Sequence[Parts], notebooks: Sequence[str]) -> list[Claim | None]:
    """Each folder, notebook or zip at the top is a student's. `notebooks` are the released ones."""

    def is_one_students(depth: int) -> bool:
        return any(path[-1] in notebooks and len(path) == depth + 2 for path in paths)

    skip = shared_folders(paths, is_one_students)
    paths = [path[skip:] for path in paths]
    titles = "|".join(re.escape(_stem(notebook)) for notebook in notebooks)
    title = re.compile(rf"^(?:{titles})[-_ ]+(?=[^\W_])|(?<=\S)[-_ ]+(?:{titles})$", re.IGNORECASE)
    tops = [_stem(path[0]) if len(path) == 1 or is_zip(path[0]) else path[0] for path in paths]
    names = [title.sub("", top) for top in tops]
    people = {
        name
        for name, path in zip(names, paths, strict=True)
        if len(path) > 1 or NOTEBOOK.search(path[0]) or is_zip(path[0])
    } - set(map(_stem, notebooks))
    return [
        Claim(Owner(System.FOLDER, name, name), path[1:] or path) if name in people else None
        for name, path in zip(names, paths, strict=True)
    ]
