"""List a submission's files, and choose the one to mark for each of the master's notebooks."""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder import limits
from autograder.authoring.master import Master
from autograder.errors import UnreadableError
from autograder.intake.layout import Layout, lay_out
from autograder.intake.reading import read_cells

TIMESTAMP, SECRET = RECEIPTS = ("timestamp.txt", "submission_secret.txt")  # as nbgrader writes
LITTER = (".ipynb_checkpoints", "__MACOSX", "._*", ".DS_Store", "Thumbs.db", "desktop.ini")
NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)


def _walk(folder: Path, skipped: re.Pattern[str], depth: int = 0) -> Iterator[os.DirEntry[str]]:
    if depth > limits.NOTEBOOK_DEPTH:
        raise UnreadableError(f"its folders are nested more than {limits.NOTEBOOK_DEPTH} deep")
    with os.scandir(folder) as entries:
        for entry in entries:
            if skipped.match(entry.name):
                continue
            # A link could point at the solutions, so none is followed.
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(Path(entry), skipped, depth + 1)
            elif entry.is_file(follow_symlinks=False):
                yield entry


@cache
def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


def list_files(folder: Path, ignore: Sequence[str] = ()) -> dict[str, Path]:
    """The regular files under `folder`, by relative name, without litter or receipts."""
    skipped = _any_of(*LITTER, *RECEIPTS, *ignore)
    files, size = {}, 0
    for entry in _walk(folder, skipped):
        files[entry.path[len(str(folder)) + 1 :]] = Path(entry)
        size += entry.stat().st_size
        if len(files) > limits.SUBMISSION_FILES or size > limits.SUBMISSION_BYTES:
            raise UnreadableError(
                f"it has more than {limits.SUBMISSION_FILES:,} files or "
                f"{limits.SUBMISSION_BYTES // limits.MB:,} MB"
            )
    return dict(sorted(files.items()))


@dataclass
class Choice:
    file: str
    layout: Layout


def _natural(name: str) -> list[str]:
    """Sorts `ps1.ipynb` before `ps1 (2).ipynb` before `ps1 (10).ipynb`."""
    return [part.zfill(20) for part in re.findall(r"\d+", name)] + [name]


def _fit(layout: Layout) -> float:
    slots = [cell for cell in layout.cells if cell.slot]
    return sum(not cell.deleted for cell in slots) / len(slots)


def _fits_another_better(path: Path, layout: Layout, others: Sequence[Master]) -> bool:
    for other in others:
        try:
            if _fit(lay_out(read_cells(path), other)) > _fit(layout):
                return True
        except UnreadableError:
            continue
    return False


def choose(files: dict[str, Path], master: Master, others: Sequence[Master]) -> Choice | None:
    """Pick the file for `master`. None means that only the `others` were handed in."""
    expected = f"{master.name}.ipynb"
    notebooks = [name for name in files if NOTEBOOK.search(name)]
    if not notebooks:
        raise UnreadableError(
            f"it has no notebook, only: {', '.join(list(files)[:5]) or 'nothing'}"
        )
    taken = {f"{other.name}.ipynb" for other in others}
    names = [name for name in notebooks if name not in taken]
    candidates, faults = [], []
    for name in sorted(names, key=_natural):
        try:
            cells = read_cells(files[name])
        except UnreadableError as error:
            if name == expected:  # another file beside it is likely to be an older attempt
                raise UnreadableError(f"{name} cannot be read: {error}") from None
            faults.append(f"{name} cannot be read: {error}")
            continue
        try:
            layout = lay_out(cells, master)
        except UnreadableError as error:
            if name == expected or not others:
                faults.append(f"{name} is another notebook: {error}")
            continue
        if name == expected or not _fits_another_better(files[name], layout, others):
            candidates.append(Choice(name, layout))
    if not candidates:
        if faults:
            raise UnreadableError("; ".join(faults[:5]))
        return None

    def rank(choice: Choice) -> tuple[bool, int, bool]:
        exact = choice.file == expected
        return exact and choice.layout.answered > 0, choice.layout.answered, exact

    best = max(reversed(candidates), key=rank)
    notes = [f"{fault}. It was not used." for fault in faults[:5]]
    if rest := [choice for choice in candidates if choice is not best]:
        if best.file == expected:
            why = "it has the expected name"
        elif all(choice.layout.answered < best.layout.answered for choice in rest):
            why = "it has the most answers"
        else:
            why = "it is the highest-numbered of those with the most answers"
        passed_over = ", ".join(choice.file for choice in rest[:5])
        notes.append(f"{best.file} was marked, and not {passed_over}, because {why}.")
    elif best.file != expected:
        notes.append(f"{best.file} was marked in place of {expected}.")
    best.layout.repairs[:0] = notes
    return best
