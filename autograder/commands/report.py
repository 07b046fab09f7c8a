"""`probbook report`: write a page on how the class did."""

from argparse import Namespace
from pathlib import Path

from autograder.commands.outputs import require_free, write_output
from autograder.commands.reviewing import reviewing
from autograder.course import Course
from autograder.reports.class_report import render_report


def run(course: Course, arguments: Namespace) -> int:
    name, staff = arguments.assignment, not arguments.public
    usual = course.root / "reports" / f"{name}{'' if staff else '-public'}.html"
    path: Path = arguments.output or usual
    require_free(course, path, is_usual=path == usual)
    with reviewing(course, name) as (assignment, everyone):
        page = render_report(assignment, everyone, staff=staff)
        write_output(course, path, page.encode(errors="replace"))
    print(f"The report is at {path.resolve().as_uri()}")
    return 0
