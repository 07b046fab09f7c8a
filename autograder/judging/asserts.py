"""Mark an ordinary nbgrader test cell from what came of running it."""

from autograder.authoring.master import Master, Slot
from autograder.errors import GraderError
from autograder.results import Mark
from autograder.sandbox.outcome import Outcome


def _credit(outcome: Outcome, slot: Slot) -> float:
    """As nbgrader reads a cell's last value, but NumPy's numbers and False count too."""
    value, points = outcome.value, slot.points or 0
    if value is False:
        return 0
    if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
        return points
    if value > points and outcome.native:
        raise GraderError(f"the test {slot.grade_id} gave more than its {points:g} points")
    return min(value, points)


def mark_test(master: Master, slot: Slot, outcome: Outcome) -> Mark:
    assert slot.grade_id is not None and slot.points is not None
    score, note = 0.0 if outcome.failed else float(_credit(outcome, slot)), ""
    if outcome.failed:
        note = "An assertion failed." if outcome.exception == "AssertionError" else outcome.cause()
    elif score < slot.points:
        note = "The test gave partial credit." if score else "The test gave no credit."
    return Mark(master.name, slot.grade_id, slot.grade_id, slot.points, score, note)
