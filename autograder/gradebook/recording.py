"""Write to the gradebook: the master's notebooks and cells, and each submission's marks."""

import json
import sys
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from autograder.assignment.assignment import Assignment
from autograder.authoring.master import Master, Slot
from autograder.errors import CourseError
from autograder.gradebook.database import (
    ASSIGNMENT,
    CELL,
    COMMENT,
    GRADE,
    NOTEBOOK,
    RESULT,
    STUDENT,
    SUBMISSION,
    SUBMITTED,
    TABLES,
    find_or_add,
    update_rows,
)
from autograder.gradebook.flags import Basis, basis_of, read_flags, reconsider, with_results
from autograder.gradebook.late.policy import LatePolicy
from autograder.gradebook.roster import Roster
from autograder.gradebook.submissions import Submission
from autograder.results import Result, cell_key

SOURCE = TABLES["source_cell"]
KINDS = {
    "GradeCell": TABLES["grade_cells"],
    "SolutionCell": TABLES["solution_cells"],
    "TaskCell": TABLES["task_cells"],
}


@dataclass
class Structure:
    """The gradebook's ids for one assignment. Cells are (key, notebook id, cell id)."""

    assignment_id: str
    notebooks: list[str] = field(default_factory=list)
    graded: list[tuple[str, str, str]] = field(default_factory=list)
    commented: list[tuple[str, str, str]] = field(default_factory=list)
    points: dict[str, float] = field(default_factory=dict)


def _kinds(slot: Slot) -> list[str]:
    flags = slot.metadata.get("nbgrader", {})
    return [kind for kind in KINDS if flags.get(kind.removesuffix("Cell").lower())]


def _remove_cell(db: sql.Connection, cell: Any, notebook: str) -> None:
    by_hand = GRADE.c.manual_score.is_not(None) | GRADE.c.extra_credit.is_not(None)
    for table, condition in ((GRADE, by_hand), (COMMENT, COMMENT.c.manual_comment != "")):
        if db.scalar(sql.select(table.c.id).where(table.c.cell_id == cell.id, condition).limit(1)):
            raise CourseError(
                f"{cell_key(notebook, cell.name)} is no longer in the master, but has marks or "
                "comments given by hand. Put it back. To stop it counting, use `probbook void`."
            )
        db.execute(table.delete().filter_by(cell_id=cell.id))
    for table in (KINDS[cell.type], CELL):
        db.execute(table.delete().filter_by(id=cell.id))


def _change_points(db: sql.Connection, cell_id: str, key: str, old: float, new: float) -> None:
    """A mark given by hand out of the old points needs another look."""
    query = with_results().where(GRADE.c.manual_score.is_not(None), GRADE.c.cell_id == cell_id)
    flags, changes = read_flags(db), []
    for row in db.execute(query).all():
        before = basis_of(row, key, old)
        now = before._replace(points=new)
        is_flagged = reconsider(db, row, flags.get(row.id), before, now)
        changes.append({"row": row.id, "needs_manual_grade": is_flagged})
    update_rows(db, GRADE, changes)


def _sync_notebook(db: sql.Connection, master: Master, structure: Structure) -> None:
    key = {"name": master.name, "assignment_id": structure.assignment_id}
    kernel = json.dumps(master.metadata.get("kernelspec", {}))
    notebook = find_or_add(db, NOTEBOOK, key, kernelspec=kernel)
    structure.notebooks.append(notebook)
    slots = [slot for slot in master.slots if slot.grade_id]
    wanted = {(slot.grade_id, kind) for slot in slots for kind in _kinds(slot)}
    for cell in db.execute(CELL.select().filter_by(notebook_id=notebook)).all():
        if (cell.name, cell.type) not in wanted:
            _remove_cell(db, cell, master.name)
    names = [slot.grade_id for slot in slots]
    db.execute(SOURCE.delete().filter_by(notebook_id=notebook).where(SOURCE.c.name.not_in(names)))
    for slot in slots:
        named = {"name": slot.grade_id, "notebook_id": notebook}
        checksum = slot.metadata["nbgrader"].get("checksum")
        source = {"source": slot.marked, "checksum": checksum, "locked": not slot.is_students}
        source["cell_type"] = slot.cell_type
        db.execute(SOURCE.update().filter_by(id=find_or_add(db, SOURCE, named, **source)), source)
        for kind in _kinds(slot):
            cell_id, table = find_or_add(db, CELL, named | {"type": kind}), KINDS[kind]
            entry = (cell_key(master.name, slot.grade_id or ""), notebook, cell_id)
            if kind != "GradeCell":
                structure.commented.append(entry)
            if kind == "SolutionCell":
                find_or_add(db, table, {"id": cell_id})
                continue
            structure.graded.append(entry)
            structure.points[entry[0]] = slot.points or 0
            values = {"max_score": slot.points, "cell_type": slot.cell_type}
            find_or_add(db, table, {"id": cell_id}, **values)
            if (
                old := db.scalar(sql.select(table.c.max_score).filter_by(id=cell_id))
            ) != slot.points:
                _change_points(db, cell_id, entry[0], old or 0, slot.points or 0)
            db.execute(table.update().filter_by(id=cell_id), values)


def sync_structure(db: sql.Connection, assignment: Assignment) -> Structure:
    """Make the gradebook's notebooks and cells those of the master, keeping manual marks."""
    course_id = assignment.course.layout.course_id or "default_course"
    find_or_add(db, TABLES["course"], {"id": course_id})
    structure = Structure(
        find_or_add(db, ASSIGNMENT, {"name": assignment.name}, course_id=course_id)
    )
    for master in assignment.masters:
        _sync_notebook(db, master, structure)
    for old in db.execute(NOTEBOOK.select().filter_by(assignment_id=structure.assignment_id)).all():
        if old.id not in structure.notebooks:
            _sync_notebook(db, Master(old.name, [], {}), Structure(structure.assignment_id))
            db.execute(SUBMITTED.delete().filter_by(notebook_id=old.id))
            db.execute(NOTEBOOK.delete().filter_by(id=old.id))
    return structure


def _rows(
    db: sql.Connection, table: sql.Table, cells: list[tuple[str, str, str]], mine: dict[str, str]
) -> dict[str, Any]:
    """The student's row for each cell, by key, after adding those that are missing."""
    keys = {cell_id: key for key, _, cell_id in cells}
    query = table.select().where(table.c.cell_id.in_(keys), table.c.notebook_id.in_(mine.values()))
    present = {row.cell_id for row in db.execute(query)}
    missing = [
        {"id": api.new_uuid(), "cell_id": cell_id, "notebook_id": mine[notebook]}
        for _, notebook, cell_id in cells
        if cell_id not in present
    ]
    if missing:
        db.execute(table.insert(), missing)
    return {keys[row.cell_id]: row for row in db.execute(query)}


def record(
    db: sql.Connection, structure: Structure, student: str, result: Result, earlier: dict[str, str]
) -> None:
    """Store `result`. Manual marks stay, but may be flagged. They were given for `earlier`."""
    find_or_add(db, STUDENT, {"id": student})
    key = {"assignment_id": structure.assignment_id, "student_id": student}
    submission = find_or_add(db, SUBMISSION, key)
    mine = {
        notebook: find_or_add(db, SUBMITTED, {"notebook_id": notebook, "assignment_id": submission})
        for notebook in structure.notebooks
    }
    comments, rows = (
        _rows(db, COMMENT, structure.commented, mine),
        _rows(db, GRADE, structure.graded, mine),
    )
    scores = {mark.key: mark.automatic for mark in result.marks}
    settled = {mark.key for mark in result.marks if mark.is_settled}
    flags = read_flags(db, [row.id for row in rows.values()])
    grades = []
    for cell, row in rows.items():
        has_remarks = row.extra_credit or (cell in comments and comments[cell].manual_comment)
        needs_marking = row.manual_score is None and cell not in settled
        if row.manual_score is not None or has_remarks:
            before = Basis(earlier.get(cell), structure.points[cell], row.auto_score)
            now = Basis(result.answers.get(cell), structure.points[cell], scores.get(cell))
            needs_marking |= reconsider(db, row, flags.get(row.id), before, now)
        grades.append(
            {"row": row.id, "auto_score": scores.get(cell), "needs_manual_grade": needs_marking}
        )
    update_rows(db, GRADE, grades)
    remarks = [
        {"row": row.id, "auto_comment": "No response." if cell in result.blank else None}
        for cell, row in comments.items()
    ]
    update_rows(db, COMMENT, remarks)
    db.execute(RESULT.delete().filter_by(submission_id=submission))
    db.execute(RESULT.insert(), {"submission_id": submission, "result": result.to_json()})


def record_timestamps(db: sql.Connection, structure: Structure, everyone: list[Submission]) -> None:
    times = {submission.student: submission.timestamp for submission in everyone}
    rows = db.execute(SUBMISSION.select().filter_by(assignment_id=structure.assignment_id))
    changes = [
        {"row": row.id, "timestamp": time}
        for row in rows
        if (time := times.get(row.student_id)) not in (row.timestamp, None)
    ]
    update_rows(db, SUBMISSION, changes)


def record_names(db: sql.Connection, roster: Roster) -> None:
    """Fill in nbgrader's table of students, but for what a person has entered there."""
    places = [(name, folder) for name, work in roster.work.items() for folder in work]
    owners = {folder: roster.owner(name, folder) for name, folder in places}
    # Canvas's downloads run the names together. They stand in until the class list is read.
    stand_ins = {a.name for work in roster.work.values() for a in work.values() if a}
    changes = []
    for row in db.execute(STUDENT.select()).all():
        if (student := owners.get(row.id)) is None:
            continue
        last, _, first = student.name.partition(", ")
        if not first:
            first, _, last = student.name.rpartition(" ")
        if row.first_name or (row.last_name and row.last_name not in stand_ins) or not last:
            first, last = row.first_name, row.last_name
        values = {
            "first_name": first or None,
            "last_name": last,
            "email": row.email or next((login for login in student.logins if "@" in login), None),
            "lms_user_id": row.lms_user_id or student.canvas or None,
        }
        if any(getattr(row, column) != value for column, value in values.items()):
            changes.append({"row": row.id, **values})
    update_rows(db, STUDENT, changes)


def record_lateness(
    db: sql.Connection, assignment: Assignment, roster: Roster, everyone: list[Submission]
) -> None:
    """Copy the due date and the penalties to where nbgrader's own tools read them."""
    penalties = {
        submission.student: submission.lateness.penalties
        for submission in everyone
        if submission.has_marks
    }
    named, column = ASSIGNMENT.c.name == assignment.name, SUBMITTED.c.late_submission_penalty
    source = SUBMITTED.join(SUBMISSION, SUBMITTED.c.assignment_id == SUBMISSION.c.id)
    source = source.join(ASSIGNMENT).join(NOTEBOOK, NOTEBOOK.c.id == SUBMITTED.c.notebook_id)
    wanted = sql.select(SUBMITTED.c.id, SUBMISSION.c.student_id, NOTEBOOK.c.name, column)
    changes = [
        {"row": row, column.name: penalty}
        for row, student, notebook, old in db.execute(wanted.select_from(source).where(named))
        if student in penalties and (penalty := penalties[student].get(notebook)) != old
    ]
    update_rows(db, SUBMITTED, changes)
    policy = LatePolicy(assignment.course, assignment.name, db, roster)
    if policy.due != policy.stored_due:
        db.execute(ASSIGNMENT.update().where(named), {"duedate": policy.due})
    if policy.stored_due not in (None, policy.due):
        print(
            f"{assignment.name} is due at {policy.due} UTC by the course's configuration, which "
            f"replaces {policy.stored_due} UTC in the gradebook.",
            file=sys.stderr,
        )
