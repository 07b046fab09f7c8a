"""The pages that a browser can open. None of them changes anything."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.formgrader.actions import Call
from autograder.formgrader.answers import read_answers, read_students
from autograder.formgrader.history import ACTION, read_actions
from autograder.formgrader.progress import read_progress
from autograder.formgrader.questions import find_question, read_questions
from autograder.formgrader.rubrics import in_use
from autograder.formgrader.students import look_up
from autograder.formgrader.team import read_team
from autograder.gradebook.database import ASSIGNMENT, SUBMISSION, read_results

Values = dict[str, Any]
CHANGES_A_PAGE = 100


def _home(call: Call) -> Values:
    db, office = call.db, call.office
    query = sql.select(ASSIGNMENT.c.name, sql.func.count()).join(SUBMISSION)
    graded: dict[str, int] = dict(db.execute(query.group_by(ASSIGNMENT.c.name)).all())
    assignments = {}
    for name in office.course.assignments():
        try:
            questions = read_questions(db, office.assignment(name)) if name in graded else []
            left = sum(read_progress(db, office, question).left for question in questions)
        except CourseError:  # its own page says why
            left = None
        assignments[name] = graded.get(name, 0), left
    return {"assignments": assignments}


def _assignment(call: Call) -> Values:
    db, assignment = call.db, call.office.assignment(call.text("assignment"))
    questions, results = read_questions(db, assignment), read_results(db, assignment.name)
    faulty = {student: result for student, result in results.items() if result and result.fault}
    whose = SUBMISSION.c.student_id.in_(faulty)
    waiting = {
        student: answer
        for question in (questions if faulty else ())
        for answer, student in read_students(
            db, question, whose, call.office.waiting(db, question)
        ).items()
    }
    return {
        "assignment": assignment,
        "questions": [
            (question, read_progress(db, call.office, question)) for question in questions
        ],
        "not_run": [(answer, faulty[student]) for student, answer in waiting.items()],
        "ungraded": len(set(assignment.course.students(assignment.name)) - results.keys()),
    }


def _answers(call: Call) -> Values:
    assignment = call.office.assignment(call.text("assignment"))
    question = find_question(call.db, assignment, call.text("question"))
    everything, item, by = read_answers(call.db, question), call.text("item"), call.text("by")
    return {
        "assignment": assignment,
        "question": question,
        "rubric": in_use(call.db, question).rubric,
        "markers": sorted({answer.mark.marker for answer in everything} - {""}),
        "chosen": {"item": item, "by": by},
        "answers": [
            answer
            for answer in sorted(everything, key=lambda each: (each.score is None, each.score))
            if not item or (answer.mark.ticks and item in answer.mark.ticks.chosen)
            if by in ("", answer.mark.marker)
        ],
    }


def _student(call: Call) -> Values:
    db, assignment = call.db, call.office.assignment(call.text("assignment"))
    found = look_up(db, assignment, call.text("name").strip())
    whose = SUBMISSION.c.student_id.in_(found)
    questions = read_questions(db, assignment) if len(found) == 1 else []
    answers = [answer for question in questions for answer in read_answers(db, question, whose)]
    return {"assignment": assignment, "name": call.text("name"), "found": found, "answers": answers}


def _history(call: Call) -> Values:
    assignment, before = call.office.assignment(call.text("assignment")), call.text("before")
    earlier = [ACTION.c.id < int(before[:15])] if before.isdecimal() else []
    wanted = ACTION.c.assignment == assignment.name
    actions = read_actions(call.db, wanted, *earlier, most=CHANGES_A_PAGE)
    return {
        "assignment": assignment,
        "titles": {q.key: q.title for q in read_questions(call.db, assignment)},
        "actions": actions,
        "has_more": len(actions) == CHANGES_A_PAGE,
    }


def _team(call: Call) -> Values:
    call.marker.require_owner()
    return {"team": read_team(call.db)}


# Each is shown with the template of its name.
PAGES: dict[str, Callable[[Call], Values]] = {
    "home": _home,
    "assignment": _assignment,
    "desk": lambda call: {},
    "answers": _answers,
    "student": _student,
    "history": _history,
    "team": _team,
}
