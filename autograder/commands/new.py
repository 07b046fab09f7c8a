"""`probbook new`: start an assignment from a small one that releases and audits as it stands."""

import re
from argparse import Namespace
from pathlib import Path

from autograder.course import CONFIG_NAME, Course
from autograder.errors import CourseError

STARTER = Path(__file__).parents[1] / "authoring" / "starter"
CONFIG = """\
from autograder.nbgrader_hook import use_probbook

c = get_config()  # noqa: F821

use_probbook(__file__)
"""


def starter_files() -> dict[Path, str]:
    files = [STARTER / "master.md", *sorted(STARTER.glob("checks/*.py"))]
    return {file.relative_to(STARTER): file.read_text(encoding="utf-8") for file in files}


def new(course: Course, name: str) -> Path:
    """Write the assignment, and return its folder."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        raise CourseError(f"{name!r} cannot name an assignment. Use letters, digits, '-' and '_'.")
    folder = course.solutions / name
    for taken in (folder, course.source(name)):
        if taken.exists():
            raise CourseError(f"{taken} exists already. Choose another name.")
    (folder / "checks").mkdir(parents=True)
    for path, text in starter_files().items():
        target = folder / (f"{name}.md" if path.suffix == ".md" else path)
        target.write_text(text.replace("# TITLE", f"# {name}"), encoding="utf-8")
    if not (course.home / CONFIG_NAME).exists():
        (course.home / CONFIG_NAME).write_text(CONFIG, encoding="utf-8")
    return folder


def run(course: Course, arguments: Namespace) -> int:
    name = arguments.assignment
    print(
        f"Wrote {new(course, name)}. Edit {name}.md and checks/, then run\n"
        f"  probbook audit {name} --mutants\n  probbook release {name}"
    )
    return 0
