"""nbgrader's gradebook, read and written in bulk.

A submission's marks and the record of what they were computed from change in one transaction.
The record is kept in a table of our own, which nbgrader ignores.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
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
RESULT = sql.Table(
    "probbook_result",
    sql.MetaData(),
    # If the formgrader deletes a submission, its record is orphaned and the work is graded anew.
    sql.Column("submission_id", sql.String(32), primary_key=True),
    sql.Column("result", sql.Text, nullable=False),
)


@contextmanager
def connected(course: Course) -> Iterator[sql.Engine]:
    url = sql.make_url(course.layout.db_url)
    is_sqlite = url.get_backend_name() == "sqlite"
    engine = sql.create_engine(url, connect_args={"timeout": BUSY_SECONDS} if is_sqlite else {})
    if is_sqlite:
        course.root.mkdir(parents=True, exist_ok=True)
        # Take the write lock before reading, so that the formgrader cannot slip in between.
        sql.event.listen(engine, "begin", lambda db: db.exec_driver_sql("BEGIN IMMEDIATE"))
    try:
        with engine.begin() as db:
            _create_tables(db)
        yield engine
    except sql.exc.DBAPIError as error:
        raise CourseError(
            f"The gradebook cannot be used: {error.orig}. Marks recorded so far are safe."
        ) from error
    finally:
        engine.dispose()


def _create_tables(db: sql.Connection) -> None:
    existing = sql.inspect(db).get_table_names()
    if not existing:
        # nbgrader would run the alembic command for this, which may not be on PATH.
        from alembic.migration import MigrationContext
        from alembic.script import ScriptDirectory

        api.Base.metadata.create_all(db)
        MigrationContext.configure(db).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
    if RESULT.name not in existing:
        RESULT.create(db)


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
