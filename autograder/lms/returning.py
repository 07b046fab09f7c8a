"""Pack feedback so that the LMS hands it to the right student, as a file that opens."""

import html
import io
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.assignment.assignment import Assignment
from autograder.gradebook.attempts import Attempt, System, former_uploads
from autograder.gradebook.roster import Roster
from autograder.gradebook.submissions import Submission
from autograder.intake.choosing import NOTEBOOK
from autograder.reports.feedback import pages
from autograder.results import State

Pages = dict[str, bytes]  # by the name of the notebook
FORMULA = re.compile(r"<math\b([^>]*)>.*?</math>", re.DOTALL)
CODE_COLOUR = re.compile(r'<span class="[a-z0-9]{1,3}">([^<]*)</span>')
UPLOAD_STEPS = {
    System.CANVAS: (
        "Grades → Import: {sheet}",
        "On the assignment's page, Re-Upload Submissions: {zip}",
    ),
    # Moodle skips a row if the student's record has changed since the worksheet was downloaded,
    # and a feedback file is such a change.
    System.MOODLE: (
        "Upload grading worksheet: {sheet}",
        "Upload multiple feedback files in a zip: {zip}",
    ),
}
MOODLE_ORDER = (
    "The worksheet must go first. If feedback has gone up since it was downloaded, tick “Allow "
    "updating records that have been modified more recently”, or Moodle skips those rows."
)


def _main(page: bytes) -> str:
    return page.decode().partition("<main>")[2].rpartition("</main>")[0].strip()


def _as_tex(formula: re.Match[str]) -> str:
    """Jupyter drops MathML, and typesets TeX."""
    tex = re.search(r'alttext="([^"]*)"', formula[1])
    sign = "&#36;" * (2 if 'display="block"' in formula[1] else 1)
    return f"<span>{sign}{tex[1]}{sign}</span>" if tex else formula[0]


def _as_notebook(feedback: Pages) -> bytes:
    """Text cells only, so that it needs no kernel and no trust, and running it erases nothing."""
    cells = []
    for number, page in enumerate(feedback.values()):
        text = CODE_COLOUR.sub(r"\1", _main(page)).replace("</span><span", "</span> <span")
        text = FORMULA.sub(_as_tex, text.replace("$", "<span>&#36;</span>"))
        # On one line it is one block of HTML, in which Markdown changes nothing.
        text = text.replace("\n", "&#10;").replace("\r", "").replace("\\", "&#92;")
        source = f"<div>{text.replace('`', '&#96;')}</div>"
        metadata = {"editable": False}
        cells.append(
            {
                "cell_type": "markdown",
                "id": f"page-{number}",
                "metadata": metadata,
                "source": source,
            }
        )
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}).encode()


def _as_zip(feedback: Pages) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for notebook, page in feedback.items():
            archive.writestr(f"{notebook}-feedback.html", page)
    return packed.getvalue()


def _as_page(feedback: Pages) -> bytes:
    first, *rest = feedback.values()
    return first.replace(b"</main>", "".join([*map(_main, rest), "</main>"]).encode())


def _as_comments(feedback: Pages) -> bytes:
    text = "\n".join(map(_main, feedback.values())).replace("</td><td", "</td>  <td")
    text = FORMULA.sub(
        _as_tex, text.replace('</span><span class="number', '</span>  <span class="')
    )
    lines = html.unescape(re.sub(r"<[^>]*>", "", text)).splitlines()
    return "".join(f"# {line}\n" for line in lines if line.strip()).encode()


# Best first. Canvas gives the feedback the name of the student's own file.
FORMS = (
    (NOTEBOOK, "ipynb", _as_notebook),
    (re.compile(r"\.html?$", re.IGNORECASE), "html", _as_page),
    (re.compile(r"\.zip$", re.IGNORECASE), "zip", _as_zip),
    (re.compile(r"\.(py|txt)$", re.IGNORECASE), "txt", _as_comments),
)


def _for_canvas(attempt: Attempt, uploads: dict[str, str], feedback: Pages) -> Pages:
    # Canvas splits the name at underscores, and takes the first two numbers for its ids.
    name = attempt.name.replace("_", "-")
    name = f"student{name}" if name.isdecimal() else name
    for pattern, suffix, convert in FORMS:
        for attachment, file in uploads.items():
            if pattern.search(file):
                entry = f"{name}_{attempt.number}_{attachment}_feedback.{suffix}".lstrip("_")
                return {entry: convert(feedback)}
    return {}


def _moodle_folders(name: str, roster: Roster, submission: Submission) -> Iterator[str]:
    attempt = submission.attempt
    if attempt and attempt.system is System.MOODLE:
        people = [(attempt.name, attempt.number)]
    else:  # work that came by another way
        members = roster.members(name, submission.student)
        people = [(m.name, m.participants[name]) for m in members if name in m.participants]
    for called, number in people:
        yield f"{re.sub(r'[_/]', '-', called)}_{number}_assignsubmission_file_"


@dataclass(frozen=True)
class Parcel:
    zipped: bytes
    served: int
    by_hand: list[str]  # students whose pages are in a folder of their own, which no LMS reads


def pack_feedback(
    assignment: Assignment, roster: Roster, submissions: Sequence[Submission]
) -> Parcel:
    """For those with a final mark or an unreadable file."""
    name, packed, by_hand = assignment.name, io.BytesIO(), []
    ready = [s for s in submissions if s.state in (State.MARKED, State.UNREADABLE)]
    former = former_uploads(assignment.course, name)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for submission in ready:
            feedback = {n: p.read_bytes() for n, p in pages(assignment, submission.student).items()}
            attempt, entries = submission.attempt, {}
            if attempt and attempt.system is System.CANVAS:
                last = str(attempt.attachment)
                entries = _for_canvas(
                    attempt, attempt.uploads or {last: former.get(last, "")}, feedback
                )
            if not entries:
                folders = list(_moodle_folders(name, roster, submission))
                by_hand += [] if folders else [submission.student]
                entries = {
                    f"{folder}/{notebook}-feedback.html": page
                    for folder in folders or [submission.student]
                    for notebook, page in feedback.items()
                }
            for entry, content in entries.items():
                archive.writestr(entry, content)
    return Parcel(packed.getvalue(), len(ready), by_hand)


def upload_steps(system: System, sheet: Path | None, zip_: Path | None) -> list[str]:
    steps = zip(UPLOAD_STEPS[system], (sheet, zip_), strict=True)
    wanted = [step.format(sheet=sheet, zip=zip_) for step, file in steps if file]
    lines = [f"{number}. {step}" for number, step in enumerate(wanted, 1)]
    return lines + [MOODLE_ORDER] * (system is System.MOODLE)
