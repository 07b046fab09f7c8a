"""Write the zip that Gradescope builds an autograder from: this grader, and one assignment."""

import ast
import io
import json
import stat
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from nbgrader import preprocessors

from autograder.assignment.assignment import Assignment
from autograder.assignment.fingerprints import own_files
from autograder.course import CONFIG_NAME
from autograder.errors import CourseError
from autograder.gradescope.limits import Limits
from autograder.gradescope.requirements import requirement_files
from autograder.intake.choosing import list_files

SCRIPTS = ("setup.sh", "run_autograder")
# The rest of a configuration, such as a database's password, has no bearing on marks.
SECTIONS = {*preprocessors.__all__, "GenerateAssignment", "Autograde", "ExecutePreprocessor"} - {
    "AssignLatePenalties",
    "IncludeHeaderFooter",
}


def _literal(section: str, option: str, value: object) -> str:
    try:
        ast.literal_eval(repr(value))
    except (ValueError, SyntaxError) as error:
        raise CourseError(
            f"c.{section}.{option} cannot go into a bundle. Set it to a plain value."
        ) from error
    return f"c.{section}.{option} = {value!r}"


def _course_files(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    """A course of this one assignment, whose configuration depends on no other file."""
    course, name = assignment.course, assignment.name
    if course.markdown_master(name):
        place, files = "solutions", list_files(course.solutions / name, course.layout.ignore)
    else:
        notebooks = {path.name: path for path in course.source(name).glob("*.ipynb")}
        place, files = "source", assignment.support | notebooks
    for relative, path in files.items():
        yield f"{place}/{name}/{relative}", path.read_bytes()
    for path in (course.root / "autotests.yml", course.home / "_toc.yml"):
        if path.is_file():
            yield path.name, path.read_bytes()
    sections = {key: dict(course.config[key]) for key in sorted(SECTIONS & course.config.keys())}
    sections["IncludeHeaderFooter"] = {}
    for part, path in course.config.IncludeHeaderFooter.items():
        if part in ("header", "footer") and path:
            sections["IncludeHeaderFooter"][part] = f"{part}.ipynb"
            yield f"{part}.ipynb", (course.root / path).read_bytes()
    fixed = {"seed": course.seed, "sandbox": True, "solutions_directory": "solutions"}
    sections["Probbook"] = course.settings.trait_values(config=True) | fixed | {"readable": []}
    sections["CourseDirectory"] = {"ignore": course.layout.ignore}
    lines = [_literal(s, *option) for s, options in sections.items() for option in options.items()]
    yield CONFIG_NAME, "\n".join(["c = get_config()", *lines, ""]).encode()


def _contents(
    assignment: Assignment, visibility: str, limits: Limits
) -> Iterator[tuple[str, str | bytes]]:
    yield from ((name, Path(__file__).with_name(name).read_bytes()) for name in SCRIPTS)
    yield from requirement_files(assignment).items()
    yield "python-version", f"{sys.version_info.major}.{sys.version_info.minor}\n"
    chosen = {"assignment": assignment.name, "visibility": visibility, "limits": vars(limits)}
    yield "bundle.json", json.dumps(chosen)
    yield from ((f"course/{name}", data) for name, data in _course_files(assignment))
    yield from ((f"packages/{name}", path.read_bytes()) for name, path in own_files().items())


def bundle_bytes(assignment: Assignment, visibility: str, limits: Limits) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for member, data in _contents(assignment, visibility, limits):
            info = zipfile.ZipInfo(member)
            info.external_attr = (stat.S_IFREG | (0o755 if member in SCRIPTS else 0o644)) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
