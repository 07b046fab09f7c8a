"""Send nbgrader's own `autograde` and `generate_feedback`, buttons included, to this engine.

Stock nbgrader would run students' code unconfined and give marks for the visible self-checks.
Its configuration can swap preprocessors but not converters, so their entry point is replaced.
"""

import copy
import fnmatch
from pathlib import Path

from nbgrader.converters import Autograde, BaseConverter, GenerateFeedback, NbGraderException

from autograder.errors import CourseError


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


def use_probbook(config_file: str) -> None:
    """Call this from `nbgrader_config.py`, with its `__file__`."""
    home = Path(config_file).parent
    Autograde.start = GenerateFeedback.start = lambda converter: _grade(home, converter)
