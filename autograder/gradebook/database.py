"""nbgrader's gradebook, read and written in bulk.

A submission's marks and the record of what they were computed from change in one transaction.
The record is kept in a table of our own, which nbgrader ignores.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api, dbutil

from autograder.course import Course
from autograder.errors import CourseError
from autograder.results import Result, cell_key

BUSY_SECONDS = 120
TABLES = api.Base.metadata.tables
GRADE, COMMENT, CELL = TABLES["grade"], TABLES["comment"], TABLES["base_cell"]
ASSIGNMENT, NOTEBOOK, STUDENT = TABLES["assignment"], TABLES["notebook"], TABLES["student"]
SUBMISSION, SUBMITTED = TABLES["submitted_assignment"], TABLES["submitted_notebook"]
OURS = sql.MetaData()
RESULT = sql.Table(
    "probbook_result",
    OURS,
    # If the formgrader deletes a submission, its record is orphaned and the work is graded anew.
    sql.Column("submission_id", sql.String(32), primary_key=True),
    sql.Column("result", sql.Text, nullable=False),
)
FLAG = sql.Table(  # what a flagged mark was given for
    "probbook_flag",
    OURS,
    sql.Column("grade_id", sql.String(32), primary_key=True),
    sql.Column("answer", sql.Text),
    sql.Column("points", sql.Float),
    sql.Column("automatic", sql.Float),
)
ADJUSTMENT = sql.Table(
    "probbook_adjustment",
    OURS,
    sql.Column("id", sql.Integer, primary_key=True),
    *(
        sql.Column(name, sql.Text, nullable=False)
        for name in ("kind", "assignment", "student", "question", "reason", "day")
    ),
    sql.Column("points", sql.Float),
)


@contextmanager
def _using(engine: sql.Engine) -> Iterator[sql.Engine]:
    try:
        with engine.begin() as db:
            _create_tables(db)
        yield engine
    except sql.exc.DBAPIError as error:
        raise CourseError(
            f"The gradebook cannot be used: {error.orig}. If it is damaged, see: probbook restore"
        ) from error
    finally:
        engine.dispose()


@contextmanager
def connected(course: Course) -> Iterator[sql.Engine]:
    """The gradebook itself, to be changed."""
    path = course.gradebook
    arguments = {"timeout": BUSY_SECONDS} if path else {}
    engine = sql.create_engine(course.layout.db_url, connect_args=arguments)
    if path:
        course.root.mkdir(parents=True, exist_ok=True)
        # Take the write lock before reading, so that the formgrader cannot slip in between.
        sql.event.listen(engine, "begin", lambda db: db.exec_driver_sql("BEGIN IMMEDIATE"))
    with _using(engine):
        yield engine


def open_file(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=BUSY_SECONDS))


@contextmanager
def snapshot(course: Course) -> Iterator[sql.Connection]:
    """A copy in memory, so that reading neither changes the gradebook nor holds up a marker."""
    path = course.gradebook

    def copied() -> sqlite3.Connection:
        copy = sqlite3.connect(":memory:")
        if path and path.exists():
            with open_file(path) as original:
                original.backup(copy)
        return copy

    url = course.layout.db_url
    engine = sql.create_engine("sqlite://", creator=copied) if path else sql.create_engine(url)
    with _using(engine), engine.connect() as db:
        yield db


def _create_tables(db: sql.Connection) -> None:
    existing = sql.inspect(db).get_table_names()
    if not existing:
        # nbgrader would run the alembic command for this, which may not be on PATH.
        from alembic.migration import MigrationContext
        from alembic.script import ScriptDirectory

        api.Base.metadata.create_all(db)
        MigrationContext.configure(db).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
    OURS.create_all(db, [table for table in OURS.tables.values() if table.name not in existing])


def find_or_add(db: sql.Connection, table: sql.Table, key: dict[str, Any], **values: Any) -> str:
    """The id of the row that matches `key`, which is added with `values` if there is none."""
    found = db.scalar(sql.select(table.c.id).filter_by(**key))
    if found is None:
        row = {"id": api.new_uuid()} | key | values
        db.execute(table.insert(), row)
        found = row["id"]
    return found


def update_rows(db: sql.Connection, table: sql.Table, changes: list[dict[str, Any]]) -> None:
    """Each change gives new values by column, and the id of its row as "row"."""
    if changes:
        db.execute(table.update().where(table.c.id == sql.bindparam("row")), changes)


def _of_assignment(
    assignment: str, *columns: sql.ColumnElement[Any]
) -> sql.Select[*tuple[Any, ...]]:
    query = sql.select(SUBMISSION.c.student_id, *columns).select_from(SUBMISSION.join(ASSIGNMENT))
    return query.where(ASSIGNMENT.c.name == assignment)


def read_results(db: sql.Connection, assignment: str) -> dict[str, Result | None]:
    """By student. Work that only nbgrader has graded has no result."""
    query = _of_assignment(assignment, RESULT.c.result)
    query = query.outerjoin(RESULT, RESULT.c.submission_id == SUBMISSION.c.id)
    return {who: Result.from_json(text) if text else None for who, text in db.execute(query)}


def read_points(db: sql.Connection, assignment: str) -> dict[str, float]:
    """What the gradebook has each question out of, by `cell_key`."""
    points = {}
    for table in (TABLES["grade_cells"], TABLES["task_cells"]):
        query = sql.select(NOTEBOOK.c.name, CELL.c.name, table.c.max_score)
        query = query.select_from(table.join(CELL).join(NOTEBOOK).join(ASSIGNMENT))
        for notebook, cell, most in db.execute(query.where(ASSIGNMENT.c.name == assignment)):
            points[cell_key(notebook, cell)] = most
    return points


def read_by_cell(
    db: sql.Connection, assignment: str, table: sql.Table, *columns: str
) -> defaultdict[str, dict[str, tuple[Any, ...]]]:
    """These columns of the grade or the comment table, by student and then by `cell_key`."""
    on_cell = (table.c.cell_id == CELL.c.id) & (table.c.notebook_id == SUBMITTED.c.id)
    query = (
        _of_assignment(assignment, NOTEBOOK.c.name, CELL.c.name, *(table.c[c] for c in columns))
        .join(SUBMITTED, SUBMITTED.c.assignment_id == SUBMISSION.c.id)
        .join(NOTEBOOK, NOTEBOOK.c.id == SUBMITTED.c.notebook_id)
        .join(CELL, CELL.c.notebook_id == NOTEBOOK.c.id)
        .join(table, on_cell)
    )
    found: defaultdict[str, dict[str, tuple[Any, ...]]] = defaultdict(dict)
    for who, notebook, cell, *values in db.execute(query):
        found[who][cell_key(notebook, cell)] = tuple(values)
    return found
