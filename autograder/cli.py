"""The `probbook` command's arguments, and how it ends."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from autograder.errors import USE_LINUX, CourseError


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="probbook",
        description="Release, collect, grade and return this folder's assignments.",
    )
    choices = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", required=True
    )

    def add(name: str, purpose: str, *, jobs: bool = False) -> argparse.ArgumentParser:
        command = choices.add_parser(
            name, help=purpose, description=f"{purpose[0].upper() + purpose[1:]}."
        )
        if jobs:
            command.add_argument("--jobs", type=_positive, metavar="N", help="default: all cores")
        return command

    command = add("new", "start an assignment from a small one that works")
    command.add_argument("assignment", metavar="ASSIGNMENT")

    command = add("check", "show the self-check and the marks of answers in a Python file")
    command.add_argument("assignment", metavar="ASSIGNMENT")
    command.add_argument("files", nargs="+", type=Path, metavar="FILE")

    command = add("release", "check the solution and make the students' copies")
    command.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")

    command = add("status", "show where each assignment stands, or one student's term")
    command.add_argument(
        "subject", nargs="?", metavar="ASSIGNMENT|STUDENT", help="default: the whole course"
    )
    command.add_argument("--student", help="a student, even if an assignment has that name")

    command = add("roster", "read in the class list, or show it")
    command.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a Canvas gradebook or Moodle worksheet"
    )
    command.add_argument("--assignment", help="the one that a Moodle worksheet is for")
    command.add_argument("--force", action="store_true", help="add even a class that looks new")

    command = add("collect", "take in a download from Canvas or Moodle, or one student's work")
    command.add_argument("assignment", metavar="ASSIGNMENT")
    command.add_argument(
        "download", type=Path, metavar="DOWNLOAD", help="a zip or a folder; plain notebooks will do"
    )
    command.add_argument(
        "--times", type=Path, metavar="FILE", help="Moodle's worksheet, or a CSV of student,time"
    )
    command.add_argument("--force", action="store_true", help="take it as the newest download")
    command.add_argument("--student", help="it is all this student's, and no download undoes it")
    command.add_argument("--time", help="with --student: when it was handed in")
    command.add_argument("--reason", help="with --student: why it came this way")

    command = add("grade", "mark what is new or changed, and write feedback", jobs=True)
    command.add_argument("assignment", metavar="ASSIGNMENT")
    command.add_argument("--student", action="append", default=[], help="grade only this student")
    command.add_argument("--force", action="store_true", help="also rerun unchanged work")
    command.add_argument(
        "--no-sandbox", action="store_true", help="run students' code with all of your own rights"
    )

    command = add("formgrader", "mark by hand, in the browser")
    command.add_argument("--port", type=_positive, default=8890, metavar="N", help="default: 8890")
    command.add_argument("--no-browser", action="store_true", help="only print the address")
    command.add_argument("--name", help="your name in the history (default: your login)")
    command.add_argument("--url", default="", help="the address at which a proxy serves the page")
    command.add_argument(
        "--host", default="127.0.0.1", help="where to listen; all but loopback need --certificate"
    )
    command.add_argument("--certificate", type=Path, metavar="FILE", help="for TLS, in PEM form")
    command.add_argument("--key", type=Path, metavar="FILE", help="the certificate's private key")

    def add_exception(name: str, purpose: str) -> argparse.ArgumentParser:
        command = add(name, purpose)
        command.add_argument("assignment", metavar="ASSIGNMENT")
        command.add_argument("--reason", required=True, help="kept with it; students do not see it")
        command.add_argument("--undo", action="store_true", help="take it back")
        return command

    command = add_exception("groups", "say who hands in an assignment together")
    command.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="Canvas's, or a CSV of group,student"
    )

    command = add_exception("excuse", "excuse a student from an assignment or some questions")
    command.add_argument("student", metavar="STUDENT")
    command.add_argument("questions", nargs="*", metavar="QUESTION", help="default: all of it")

    command = add_exception("void", "stop a question from counting, and keep its marks")
    command.add_argument("question", metavar="QUESTION")
    command.add_argument("--full-marks", action="store_true", help="give everyone its points")

    command = add_exception("rescale", "change what a question counts for, and keep its marks")
    command.add_argument("question", metavar="QUESTION")
    command.add_argument("points", nargs="?", type=float, metavar="POINTS")

    command = add("export", "write the marks and feedback for Canvas or Moodle")
    command.add_argument("assignment", metavar="ASSIGNMENT")
    command.add_argument(
        "--output", type=Path, metavar="FILE", help="a CSV of marks; with --into, the filled copy"
    )
    command.add_argument(
        "--into",
        type=Path,
        metavar="FILE",
        help="a Canvas gradebook or Moodle worksheet to fill in",
    )
    command.add_argument("--column", metavar="TITLE", help="the column to fill in")
    command.add_argument("--scale", action="store_true", help="scale to that column's points")
    command.add_argument("--feedback", type=Path, metavar="ZIP", help="pack the feedback to upload")

    command = add("report", "write a page on how the class did")
    command.add_argument("assignment", metavar="ASSIGNMENT")
    command.add_argument("--output", type=Path, metavar="FILE", help="default: under reports/")
    command.add_argument("--public", action="store_true", help="leave out names and rubrics")

    command = add("restore", "list the backups of the gradebook, or go back to one")
    command.add_argument("backup", nargs="?", metavar="BACKUP", help="its number, or latest")
    command.add_argument(
        "--start-afresh", action="store_true", help="go on without what is lost and has no backup"
    )

    command = add("new-term", "archive this term whole, and start the next")
    command.add_argument(
        "name", metavar="NAME", help="for the term that is ending, as in 2027-spring"
    )

    command = add("bundle", "write an autograder for Gradescope")
    command.add_argument("assignment", metavar="ASSIGNMENT")
    command.add_argument("--output", type=Path, metavar="ZIP", help="default: under gradescope/")
    command.add_argument(
        "--visibility",
        choices=("after_published", "after_due_date", "visible"),
        default="after_published",
        help="when students see their marks (default: after_published)",
    )
    command.add_argument(
        "--memory",
        type=int,
        choices=(768, 1536, 3072, 6144),
        default=768,
        help="the container's, in MB (default: 768)",
    )
    command.add_argument(
        "--minutes",
        type=int,
        choices=(10, 20, 30, 40),
        default=10,
        help="the autograder's timeout (default: 10)",
    )

    command = add("demo", "simulate a class in a scratch folder and grade it", jobs=True)
    command.add_argument("assignment", nargs="?", metavar="ASSIGNMENT", help="default: the first")
    command.add_argument("--students", type=_positive, default=12, metavar="N", help="default: 12")
    command.add_argument("--output", type=Path, metavar="FOLDER", help="default: a temporary one")

    command = add("audit", "prove that the marking is right and nothing leaks", jobs=True)
    command.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")
    command.add_argument("--seeds", type=_positive, default=20, metavar="N", help="default: 20")
    command.add_argument(
        "--mutants", action="store_true", help="also mark mutants of the solutions"
    )
    command.add_argument(
        "--exercise", action="append", default=[], metavar="NAME", help="audit only this exercise"
    )
    command.add_argument(
        "--scan",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a further folder or archive that must hold no solution",
    )
    return parser


def _missing(module: str) -> str:
    if module.partition(".")[0] in sys.stdlib_module_names:
        return f"This system's Python has no {module}, which the command needs. {USE_LINUX}"
    return f"{module} is missing. Install with the [grade] extra."


def main(words: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(words)
    gc.set_threshold(100_000)  # a large class is millions of objects, and none is garbage
    # jsonschema would build this optional parser, which no schema here uses. That takes longer
    # than all the other imports together, and would triple the time of a short command.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        from autograder.course import Course

        # Only the command that was asked for is imported, so that help is instant.
        command = import_module(f"autograder.commands.{arguments.command.replace('-', '_')}")
    except ModuleNotFoundError as error:
        print(f"probbook: {_missing(error.name or '')}", file=sys.stderr)
        return 2
    try:
        return command.run(Course(Path.cwd()), arguments)
    except (CourseError, OSError) as error:
        print(f"probbook: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("probbook: interrupted. Run the command again to finish.", file=sys.stderr)
        return 130
