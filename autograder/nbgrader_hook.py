"""Send nbgrader's own `autograde`, `generate_feedback` and `export` to this engine.

Stock nbgrader would run students' code unconfined, give marks for the visible self-checks, and
export unmarked work as 0. Its configuration can swap preprocessors but not converters, so their
entry point is replaced.
"""

import copy
import fnmatch
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader.converters import Autograde, BaseConverter, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import CsvExportPlugin

from autograder.errors import CourseError

_stock_export = CsvExportPlugin.export


def _grade(home: Path, converter: BaseConverter) -> None:
    from autograder.commands.grade import grade, print_summary
    from autograder.course import Course

    layout = converter.coursedir
    force = isinstance(converter, Autograde) and converter.force
    try:
        course = Course(home, copy.deepcopy(converter.config))
        names = fnmatch.filter(course.assignments(), layout.assignment_id) or [layout.assignment_id]
        status = 0
        for name in names:
            students = fnmatch.filter(course.students(name), layout.student_id)
            only = () if layout.student_id == "*" else students or [layout.student_id]
            status |= print_summary(grade(course, name, only=only, force=force))
        if status:
            raise CourseError("Some submissions were left without a mark.")
    except CourseError as error:
        converter.log.error(str(error))
        raise NbGraderException(str(error)) from error


def _export(home: Path, plugin: CsvExportPlugin, gradebook: Any) -> None:
    from autograder.commands.nbgrader_export import export_as_nbgrader
    from autograder.course import Course

    try:
        course = Course(home, copy.deepcopy(plugin.config) if plugin.parent else None)
        if gradebook.engine.url == sql.make_url(course.layout.db_url):
            return export_as_nbgrader(course, plugin, gradebook)
    except CourseError as error:
        raise SystemExit(f"probbook: {error}") from error
    return _stock_export(plugin, gradebook)


def _db_url(layout: CourseDirectory) -> str:
    from autograder.course import gradebook_url

    return gradebook_url(Path(layout.root).absolute())


def use_probbook(config_file: str) -> None:
    """Call this from `nbgrader_config.py`, with its `__file__`."""
    home = Path(config_file).parent
    Autograde.start = GenerateFeedback.start = lambda converter: _grade(home, converter)
    CsvExportPlugin.export = lambda plugin, gradebook: _export(home, plugin, gradebook)
    CourseDirectory._db_url_default = _db_url
