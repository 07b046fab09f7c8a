"""`probbook new-term`: make this term a course of its own, and leave an empty one in its place."""

import ast
import re
import shutil
from argparse import Namespace
from collections.abc import Iterator
from datetime import UTC
from pathlib import Path

import sqlalchemy as sql

from autograder.course import CONFIG_NAME, Course
from autograder.errors import CourseError
from autograder.files import locked, write_atomically
from autograder.gradebook.attempts import finish_delivery
from autograder.gradebook.backups import EXTENSIONS, GRADEBOOK, keep_out_of_git
from autograder.gradebook.database import ASSIGNMENT, snapshot
from autograder.gradebook.late.deadlines import Deadlines
from autograder.gradebook.late.policy import NEXT_TERM
from autograder.gradebook.safekeeping import UNFINISHED_TERM, check_records, require_no_marking

HEAD = """\
# The configuration as it stood when this term was archived. Run probbook here to open the term.
from pathlib import Path

from autograder.nbgrader_hook import use_probbook

c = get_config()  # noqa: F821
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
use_probbook(__file__)
"""
PLACES = {"CourseDirectory.root", "CourseDirectory.db_url", "NbGrader.db_url", "NbGrader.logfile"}


def _as_they_were(course: Course) -> dict[str, str]:
    """The due dates, without any that have been moved to next term already."""
    deadlines = course.options(Deadlines)
    with snapshot(course) as db:
        rows = db.execute(sql.select(ASSIGNMENT.c.name, ASSIGNMENT.c.duedate))
        stored = {name: due.replace(tzinfo=UTC) for name, due in rows if due}
    dates = {name: str(text) for name, text in deadlines.due.items() if text}
    for name in dates.keys() & stored.keys():
        if (now := deadlines.due_date(name)) and now - stored[name] > NEXT_TERM:
            zone = getattr(now.tzinfo, "key", "")
            then = stored[name].astimezone(now.tzinfo)
            dates[name] = f"{then:%Y-%m-%d %H:%M:%S} {zone or f'{then:%z}'}"
    return dates


def _configuration(course: Course) -> Iterator[str]:
    """In plain values, so that next term's changes do not reach the archive."""
    values = {
        f"{section}.{option}": f"{value.__module__}.{value.__name__}"
        if isinstance(value, type)
        else value
        for section, options in course.config.items()
        if isinstance(options, dict)
        for option, value in options.items()
    }
    values |= {"Deadlines.due": _as_they_were(course)}
    if "Probbook.solutions_directory" in values:
        values["Probbook.solutions_directory"] = "solutions"
    yield HEAD
    for name, value in sorted(values.items()):
        try:
            ast.literal_eval(repr(value))
        except (ValueError, SyntaxError):
            yield f"# c.{name} was set to something that is not a plain value."
        else:
            yield from [] if name in PLACES else [f"c.{name} = {value!r}"]


def _copy_course(course: Course, archive: Path) -> None:
    """What both terms need: the masters, and all else that a mark depends on."""
    layout = course.layout
    places = {
        course.solutions: "solutions",
        course.root / layout.source_directory: layout.source_directory,
    }
    places |= {course.root / name: name for name in ("autotests.yml", layout.release_directory)}
    places |= {
        course.root / path: path
        for path in course.config.IncludeHeaderFooter.values()
        if isinstance(path, str) and path
    }
    plugin = course.config.AssignLatePenalties.get("plugin_class", "")
    module = f"{(plugin if isinstance(plugin, str) else plugin.__module__).partition('.')[0]}.py"
    places[course.home / module] = module
    for original, name in places.items():
        if (target := archive / name).resolve().is_relative_to(archive.resolve()):
            if original.is_dir():
                shutil.copytree(original, target, dirs_exist_ok=True)
            elif original.is_file():
                write_atomically(target, original.read_bytes())
    write_atomically(archive / CONFIG_NAME, "\n".join([*_configuration(course), ""]))


def _records(course: Course) -> Iterator[tuple[Path, Path]]:
    """What belongs to this term alone, with its place in the archive."""
    steps = (
        course.layout.submitted_directory,
        course.layout.autograded_directory,
        course.layout.feedback_directory,
    )
    paths = [course.root / name for name in (*steps, "reports", "gradescope", EXTENSIONS)]
    paths += [course.attempts, course.backups, *course.state.iterdir()]
    yield from ((path, path.relative_to(course.root)) for path in paths if path != course.lock)
    if course.gradebook:
        yield course.gradebook, Path(GRADEBOOK)


def _require_movable(course: Course) -> None:
    layout = course.layout
    steps = (layout.submitted_directory, layout.autograded_directory, layout.feedback_directory)
    if not course.gradebook:
        raise CourseError("The gradebook is on a database server, so it cannot be archived here.")
    is_inside = all(".." not in Path(step).parts and not Path(step).is_absolute() for step in steps)
    if not (is_inside and layout.directory_structure.startswith("{nbgrader_step}")):
        raise CourseError(
            "With this c.CourseDirectory, students' work is not in folders of its own in "
            f"{course.root}. Start the new term in a new folder."
        )


def run(course: Course, arguments: Namespace) -> int:
    course.named([])
    if not re.fullmatch(r"\w[\w .-]{0,80}", arguments.name):
        raise CourseError("Name the term with letters, digits and hyphens, as in 2027-spring.")
    _require_movable(course)
    archive, draft = course.past_terms / arguments.name, course.past_terms / UNFINISHED_TERM
    with locked(course.lock):
        require_no_marking(course)
        if archive.exists():
            raise CourseError(f"{archive} exists already. Choose another name.")
        if not (draft / CONFIG_NAME).exists():  # it is written last, before anything is moved
            shutil.rmtree(draft, ignore_errors=True)
            check_records(course)
            finish_delivery(course)
            if not any(map(course.students, course.assignments())):
                raise CourseError(
                    "Nothing has been handed in this term, so there is none to archive."
                )
            keep_out_of_git(course.past_terms)
            _copy_course(course, draft)
        for path, place in _records(course):
            if path.exists():
                (draft / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(path, draft / place)
        draft.rename(archive)
    print(f"This term is archived in {archive}. Run probbook there to look at it.")
    print("Next: set the new due dates, then probbook release, and probbook roster FILE.")
    return 0
