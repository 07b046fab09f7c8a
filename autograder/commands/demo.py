"""Release an assignment, simulate a class and grade it, all in a scratch course."""

import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

from autograder.assignment.simulation import simulate_class
from autograder.commands.grade import Summary, grade, print_summary
from autograder.commands.release import release
from autograder.course import CONFIG_NAME, Course, gradebook_url
from autograder.errors import CourseError

MARKER = "# A scratch course of simulated students. `probbook demo` may replace it."


def scratch_course(course: Course, name: str, folder: Path) -> Course:
    """A course with the same master and settings, and its own submissions and gradebook."""
    config = folder / CONFIG_NAME
    if config.is_file() and config.read_text(encoding="utf-8").startswith(MARKER):
        shutil.rmtree(folder)
    elif folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty and is not an earlier demo. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lines = [MARKER, "from traitlets.config import Config", "c = get_config()"]
    if (course.home / CONFIG_NAME).exists():
        lines.append(f"load_subconfig({CONFIG_NAME!r}, path={str(course.home)!r})")
    gradebook = gradebook_url(folder)
    # Every path in the real course's layout is dropped, the gradebook's included.
    lines += [
        f"c.CourseDirectory = Config(root={str(folder)!r}, db_url={gradebook!r})",
        f"c.Probbook.solutions_directory = {str(course.solutions)!r}",
        "c.Probbook.seed = 0",
        f"c.Probbook.readable = {[str(course.home / path) for path in course.settings.readable]!r}",
    ]
    for part, path in course.config.IncludeHeaderFooter.items():
        lines.append(f"c.IncludeHeaderFooter.{part} = {path and str(course.root / path)!r}")
    config.write_text("\n".join(lines) + "\n", encoding="utf-8")
    scratch = Course(folder)
    if course.markdown_master(name) is None:
        shutil.copytree(course.source(name), scratch.source(name))
    if (templates := course.root / "autotests.yml").exists():
        shutil.copy(templates, folder)
    return scratch


def demo(course: Course, name: str, folder: Path | None, size: int, jobs: int | None) -> Summary:
    course.require(name)
    folder = (folder or Path(tempfile.mkdtemp(prefix="probbook-demo-"))).resolve()
    scratch = scratch_course(course, name, folder)
    simulate_class(release(scratch, name), size)
    return grade(scratch, name, jobs=jobs, trusted=True)


def run(course: Course, arguments: Namespace) -> int:
    name = course.named([arguments.assignment] if arguments.assignment else [])[0]
    summary = demo(course, name, arguments.output, arguments.students, arguments.jobs)
    status, assignment = print_summary(summary), summary.assignment
    folder = assignment.course.feedback(name, summary.submissions[:2][-1].student)
    print(
        f"One simulated student's feedback: {(folder / assignment.masters[0].name).as_uri()}.html"
    )
    return status
