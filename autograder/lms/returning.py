"""Pack feedback so that the LMS hands it to the right student, as a file that opens."""

import html
import io
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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
FORMULA = re.compile(r'<math\b((?:[^">]|"[^"]*")*)>.*?</math>', re.DOTALL)
TAG = re.compile(r"(<[^>]*>)")
KERNEL = {"name": "python3", "display_name": "Python 3"}  # or Jupyter would ask for one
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
    tex = re.search(r'alttext="([^"]*)"', formula[1])
    sign = "&#36;" * (2 if 'display="block"' in formula[1] else 1)
    source = tex and html.escape(html.unescape(tex[1])).replace("$", "&#36;")
    return f"<span>{sign}{source}{sign}</span>" if source else formula[0]


def _unstyled(page: bytes) -> str:
    """Jupyter drops styles and MathML, and typesets TeX."""
    text = "".join(CODE_COLOUR.split(_main(page)))  # several times quicker than `sub`
    text = text.replace('</span><span class="number">', "</span>: <span>")
    return FORMULA.sub(_as_tex, text)


def _as_markdown(page: bytes) -> str:
    """On one line, the page is one block of HTML, in which Markdown changes nothing."""
    text = _unstyled(page)
    if "$" in text:  # in elements of their own, two of them do not enclose a formula
        text = "".join(
            part.replace("$", "&#36;" if TAG.match(part) else "<span>&#36;</span>")
            for part in TAG.split(text)
        )
    for sign in "\n\r\\`":
        text = text.replace(sign, f"&#{ord(sign)};")
    return f"<div>{text}</div>"


def _as_notebook(feedback: Pages) -> bytes:
    """Text cells only, so that it needs no trust, and running it erases nothing."""
    fixed = {"cell_type": "markdown", "metadata": {"editable": False}}
    cells = [
        {**fixed, "id": f"page-{number}", "source": _as_markdown(page)}
        for number, page in enumerate(feedback.values())
    ]
    notebook = {"cells": cells, "metadata": {"kernelspec": KERNEL}}
    return json.dumps({**notebook, "nbformat": 4, "nbformat_minor": 5}).encode()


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
    text = "\n".join(map(_unstyled, feedback.values())).replace("</td><td", "</td>  <td")
    lines = html.unescape(TAG.sub("", text)).splitlines()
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
    written = []
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ThreadPoolExecutor(1) as writer,  # compresses one page while the next is converted
    ):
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
            written += [writer.submit(archive.writestr, *entry) for entry in entries.items()]
    for each in written:
        each.result()
    return Parcel(packed.getvalue(), len(ready), by_hand)


def upload_steps(system: System, sheet: Path | None, zip_: Path | None) -> list[str]:
    steps = zip(UPLOAD_STEPS[system], (sheet, zip_), strict=True)
    wanted = [step.format(sheet=sheet, zip=zip_) for step, file in steps if file]
    lines = [f"{number}. {step}" for number, step in enumerate(wanted, 1)]
    return lines + [MOODLE_ORDER] * (system is System.MOODLE)
