"""Gradescope's results.json. All of it is declared plain text, since students write parts of it."""

from typing import Any

from autograder.assignment.assignment import Assignment
from autograder.authoring.master import Role
from autograder.course import Course
from autograder.results import GRADED, Mark, Result
from autograder.sandbox.session import TOO_LATE

PLAIN = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")


def _test(name: str, output: str, passed: bool, visibility: str, **points: float) -> dict[str, Any]:
    return {
        "name": name,
        "name_format": "text",
        "output": output.encode(errors="replace").decode().replace("\0", ""),
        "output_format": "text",
        "status": "passed" if passed else "failed",
        "visibility": visibility,
        **points,
    }


def _explanation(mark: Mark, course: Course) -> str:
    lines = [mark.note]
    if mark.doubt:  # Gradescope has no blank mark
        lines.append(f"This mark needs a person, because {mark.doubt}. Ask for a regrade.")
    lines += mark.advice
    for criterion in mark.criteria:
        sign, earned = "✓" if criterion.passed else "✗", criterion.earned
        problem = "" if criterion.problem in mark.note else criterion.problem
        lines.append(
            f"{sign} {criterion.name}: {earned:g} / {criterion.points:g}. {problem}".strip()
        )
        lines += [f"    {name}: {text}" for name, text in criterion.example.items()]
    if mark.doubt:
        lines.append(f"This may not be your doing: {mark.doubt}. Ask the staff to look at it.")
    if mark.score != mark.points and (address := course.address(mark.teaches)):
        lines.append(f"This is taught at {address}")
    return "\n".join(filter(None, lines))


def results_json(assignment: Assignment, result: Result, visibility: str) -> dict[str, Any]:
    common = PLAIN | {
        "stdout_visibility": "hidden",
        "extra_data": {
            "status": result.fault or GRADED,
            "in_doubt": {mark.key: mark.doubt for mark in result.marks if mark.doubt},
        },
    }
    if result.fault:  # Gradescope has no blank mark, so the student is told at once
        told = f"Nothing was marked, because {result.cause}. Check the file and submit it again."
        return common | {"score": 0, "tests": [_test("Your file", told, False, "visible")]}
    automatic = {key for key, slot in assignment.graded_slots.items() if slot.role is Role.TEST}
    notes = ["Your notebook was read.", *(note for note in result.repairs if TOO_LATE not in note)]
    problems = [criterion.problem for mark in result.marks for criterion in mark.criteria]
    if any(TOO_LATE in text for text in [*result.repairs, *problems]):
        notes.append("It ran out of time, so it has only the marks that it had earned by then.")
    if by_hand := [mark.title for mark in result.marks if mark.key not in automatic]:
        notes.append(f"To be marked by hand: {', '.join(by_hand)}.")
    tests = [_test("Your file", "\n".join(notes), True, "visible", score=0, max_score=0)]
    for mark in result.marks:
        if mark.key in automatic:
            name = mark.title if len(assignment.masters) == 1 else mark.key
            output = _explanation(mark, assignment.course)
            points = {"score": mark.score or 0, "max_score": mark.points}
            tests.append(_test(name, output, mark.score == mark.points, visibility, **points))
    return common | {"tests": tests}
