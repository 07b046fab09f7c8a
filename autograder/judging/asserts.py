"""Mark an ordinary nbgrader test cell from what came of running it.

A test may report a failure without raising: through `unittest`, a printed traceback or words of
its own. What it says of an answer is therefore compared with what it said of the solution.
"""

import re
from enum import Enum, auto

from autograder.authoring.master import Master, Slot
from autograder.errors import GraderError
from autograder.results import Mark
from autograder.sandbox.outcome import Outcome

FAILING = re.compile(r"fail|wrong|incorrect|traceback|mismatch|not (?:ok|pass|correct)|[✗✘❌👎]")
TROUBLING = re.compile(r"error|exception")  # as often the name of a quantity
RUNNERS_FAILURE = re.compile(r"^(FAILED\b|\*\*\*Test Failed|AssertionError\b)", re.MULTILINE)
WARNING = re.compile(r"^\W*warn|\w+warning: ")
VARYING = re.compile(r"[\d.]+ ?(?:[mµn]?s|sec|seconds)\b|\d+:\d\d(?::\d\d)?(?:,\d+)?|0x\w+")
DECIMAL = re.compile(r"\d+\.\d+(?:e[-+]?\d+)?")
RAISES = re.compile(r"assert|\braise\b")
QUOTED = re.compile(r"""(?:"([^"\n]*)"|'([^'\n]*)')""")
UNCLEAR = "the test raised nothing, but its output is not what it gave for the solution"


class Reported(Enum):
    NOTHING = auto()
    FAILURE = auto()
    UNCLEAR = auto()


def _lines(text: str) -> set[str]:
    """Without warnings, progress bars, and the times and last digits that vary between runs."""
    text = DECIMAL.sub(lambda found: f"{round(float(found[0]), 9):.3g}", VARYING.sub("#", text))
    lines = (line.strip() for line in text.casefold().split("\n") if "\r" not in line)
    return {line for line in lines if line and not WARNING.search(line)}


def _words(pattern: re.Pattern[str], text: str) -> set[str]:
    return set(pattern.findall(text))


def _phrases(test: str) -> set[str]:
    """The pieces of text that a test could print."""
    quoted = (first or second for first, second in QUOTED.findall(test))
    pieces = (piece.strip() for text in quoted for piece in re.split(r"\{.*?\}|%\w|\\n", text))
    return {piece for piece in pieces if len(piece) > 3 or not piece.isascii()}


def _reported(outcome: Outcome, key: Outcome, test: str, work: str) -> Reported:
    """`work` is the student's code, whose own words a test may only be repeating."""
    said, usual = outcome.testimony, key.testimony
    if said.reports_failure:
        return Reported.FAILURE
    if said == usual:
        return Reported.NOTHING
    errors, usual_errors = _lines(said.stderr), _lines(usual.stderr)
    lines, usual_lines = _lines(said.stdout) | errors, _lines(usual.stdout) | usual_errors
    text, usual_text = "\n".join(lines), "\n".join(usual_lines)
    test, work = test.casefold(), work.casefold()

    def new(words: set[str]) -> set[str]:
        return {
            w for w in words if w in text and w not in usual_text and (w in test or w not in work)
        }

    is_denied = any(line.replace("false", "true") in usual_lines for line in lines - usual_lines)
    if new(_words(FAILING, text)) or is_denied or (errors and not usual_errors):
        return Reported.FAILURE  # the last of these is nbgrader's rule
    if not RAISES.search(test) and _number(outcome) is None:  # its words are its only verdict
        return Reported.NOTHING if lines == usual_lines else Reported.UNCLEAR
    tallies = [
        line for line in lines - usual_lines if _words(FAILING, line) & _words(FAILING, usual_text)
    ]
    is_odd = errors - usual_errors or tallies or new(_phrases(test) | _words(TROUBLING, text))
    return Reported.UNCLEAR if is_odd else Reported.NOTHING


def _number(outcome: Outcome) -> float | None:
    value = outcome.value
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _credit(outcome: Outcome, key: Outcome, slot: Slot) -> float:
    """As nbgrader reads a cell's last value, but NumPy's numbers and False count too."""
    value, usual, points = _number(outcome), _number(key), slot.points or 0
    if value is None:
        return 0 if outcome.value is False else points
    if not value >= 0:  # no credit, unless the cell only shows a quantity, such as a log-likelihood
        return points if usual is not None and not usual >= 0 else 0
    if value > points and outcome.native:
        raise GraderError(f"the test {slot.grade_id} gave more than its {points:g} points")
    return min(value, points)


def solution_fails(slot: Slot, key: Outcome) -> bool:
    said = key.testimony
    is_reported = said.reports_failure or RUNNERS_FAILURE.search(f"{said.stdout}\n{said.stderr}")
    return bool(key.failed or is_reported or _credit(key, key, slot) != slot.points)


def mark_test(master: Master, slot: Slot, outcome: Outcome, key: Outcome, work: str) -> Mark:
    """`key` is what came of the same test with the master's solution."""
    assert slot.grade_id is not None and slot.points is not None
    score, note, doubt = 0.0, "", ""
    if is_broken := solution_fails(slot, key):
        key = Outcome()
    if outcome.failed:
        note = "An assertion failed." if outcome.exception == "AssertionError" else outcome.cause()
    elif (score := float(_credit(outcome, key, slot))) < slot.points:
        note = "The test gave partial credit." if score else "The test gave no credit."
    elif (reported := _reported(outcome, key, slot.marked, work)) is Reported.FAILURE:
        score, note = 0.0, "The test reported a failure."
    elif reported is Reported.UNCLEAR:
        score, doubt = 0.0, UNCLEAR
    if is_broken and score < slot.points:
        doubt = "the master's own solution fails this test here"
    return Mark(master.name, slot.grade_id, slot.grade_id, slot.points, score, note, doubt=doubt)
