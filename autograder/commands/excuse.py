"""`probbook excuse`: excuse a student from an assignment, or from some of its questions."""

from argparse import Namespace

from autograder.commands.adjusting import adjust
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.adjustments import Kind


def run(course: Course, arguments: Namespace) -> int:
    if not arguments.student.strip():
        raise CourseError("Name the student to excuse.")
    return adjust(course, arguments, Kind.EXCUSED, arguments.questions, student=arguments.student)
