"""A course folder: its configuration, and where things are kept."""

import glob
import logging
import os
import re
import secrets
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar
from urllib.parse import urljoin

import sqlalchemy as sql
from jupyter_core.paths import jupyter_config_path
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import Execute
from traitlets import Bool, Dict, Float, Int, List, TraitError, Unicode
from traitlets.config import Config, Configurable
from traitlets.config.loader import PyFileConfigLoader

from autograder.errors import CourseError
from autograder.files import write_atomically

CONFIG_NAME = "nbgrader_config.py"
Options = TypeVar("Options", bound=Configurable)
UNLIMITED_SECONDS = 3600  # stands in for nbgrader's "no timeout", so that a night's run still ends
# Libraries known to start no thread when imported, which a fork would lose.
FORK_SAFE = "matplotlib networkx nose numpy pandas PIL probbook scipy seaborn sklearn statsmodels \
sympy torch"


class Probbook(Configurable):
    """The options that `nbgrader_config.py` can set as `c.Probbook.NAME`."""

    solutions_directory = Unicode("solutions", help="Folder of Markdown masters and their checks.")
    site_url = Unicode("", help="Address of the book, for the links in feedback.")
    seed = Int(None, allow_none=True, help="Seed of the marked inputs. Default: a stored secret.")

    cell_seconds = Float(None, allow_none=True, help="CPU time a cell. Default: nbgrader's.")
    seconds = Dict(value_trait=Float(), help="CPU time by grade id, or by 'assignment/grade id'.")
    memory_mb = Int(2048, help="Memory a submission may add to the preloaded libraries.")
    disk_mb = Int(256, help="Disk space a submission may fill.")
    processes = Int(64, help="Processes and threads a submission may have at once.")

    sandbox = Bool(True, help="False runs student code with all of your own rights.")
    readable = List(Unicode(), help="Further files and folders that student code may read.")
    environment = Dict(value_trait=Unicode(), help="Environment variables for student code.")
    preload = List(Unicode(), FORK_SAFE.split(), help="Packages imported once, if a master does.")


for _trait in Probbook.class_own_traits().values():
    _trait.tag(config=True)


def quiet_log() -> logging.Logger:
    log = logging.getLogger("probbook.nbgrader")
    log.setLevel(logging.ERROR)
    return log


def load_config(home: Path) -> Config:
    """Read the files that nbgrader reads, with the course's own taking precedence."""
    config = Config()
    for folder in [*reversed(jupyter_config_path()), str(home)]:
        if (path := Path(folder, CONFIG_NAME)).is_file():
            try:
                config.merge(PyFileConfigLoader(CONFIG_NAME, folder).load_config())
            except Exception as error:
                raise CourseError(f"{path} failed: {type(error).__name__}: {error}") from error
    return config


def gradebook_url(root: Path) -> str:
    """nbgrader's own default leaves a "?" or "%" in the path to be read as part of a URL."""
    return sql.URL.create("sqlite", database=str(root / "gradebook.db")).render_as_string()


class Course:
    def __init__(self, home: Path, config: Config | None = None) -> None:
        """Open the course in `home`. A `config` stands in for its configuration files."""
        self.home = home.resolve()
        self.config = load_config(self.home) if config is None else config
        self.root = self.home / self.config.CourseDirectory.get("root", "")
        self.config.CourseDirectory.root = str(self.root)
        self.settings = self.options(Probbook)
        try:
            self.layout = CourseDirectory(config=self.config)
        except TraitError as error:
            raise CourseError(f"{CONFIG_NAME}: {error}") from error
        if not self.config.CourseDirectory.get("db_url"):
            self.layout.db_url = gradebook_url(self.root)
        if self.layout.groupshared:  # other staff must be able to replace what this command writes
            os.umask(os.umask(0o077) & ~0o070)
        self.solutions = self.home / self.settings.solutions_directory
        self.state = self.root / ".probbook"
        self.lock = self.state / "lock"
        self.seed_file = self.state / "seed"
        self.attempts = self.root / "attempts"
        self.backups = self.root / "gradebook-backups"
        self.past_terms = self.root / "past-terms"

    @property
    def gradebook(self) -> Path | None:
        """The gradebook's file, or None if it is on a database server."""
        url = sql.make_url(self.layout.db_url)
        is_file = url.get_backend_name() == "sqlite" and url.database
        return Path(url.database or "").absolute() if is_file else None

    def options(self, kind: type[Options]) -> Options:
        """Read one of our own sections of the configuration, in which a misspelling is an error."""
        section, known = kind.__name__, kind.class_trait_names(config=True)
        if unknown := set(self.config.get(section, ())) - set(known):
            raise CourseError(f"{CONFIG_NAME} sets c.{section}.{min(unknown)}, which is no option.")
        try:
            return kind(config=self.config)
        except TraitError as error:
            raise CourseError(f"{CONFIG_NAME}: {error}") from error

    def address(self, section: str) -> str:
        """The URL of a section of the book, or nothing if it is unknown or left out."""
        site, page = self.settings.site_url, section.partition(".html")[0]
        if self._book_contents and page.startswith("chapters/") and page not in self._book_contents:
            return ""
        return site and section and urljoin(site.rstrip("/") + "/", section)

    @cached_property
    def _book_contents(self) -> str:
        """The book's `_toc.yml` without comments, if it names each of its pages."""
        toc = self.home / "_toc.yml"
        text = re.sub(r"#.*", "", toc.read_text(encoding="utf-8")) if toc.is_file() else ""
        return "" if "glob:" in text else text

    def _folder(self, step: str, assignment: str, student: str = ".") -> Path:
        return Path(self.layout.format_path(step, student, assignment))

    def source(self, assignment: str) -> Path:
        return self._folder(self.layout.source_directory, assignment)

    def release(self, assignment: str) -> Path:
        return self._folder(self.layout.release_directory, assignment)

    def submitted(self, assignment: str, student: str) -> Path:
        return self._folder(self.layout.submitted_directory, assignment, student)

    def autograded(self, assignment: str, student: str) -> Path:
        return self._folder(self.layout.autograded_directory, assignment, student)

    def feedback(self, assignment: str, student: str) -> Path:
        return self._folder(self.layout.feedback_directory, assignment, student)

    def markdown_master(self, assignment: str) -> Path | None:
        path = self.solutions / assignment / f"{assignment}.md"
        return path if path.is_file() else None

    def check_files(self, assignment: str) -> list[Path]:
        return sorted((self.solutions / assignment / "checks").glob("*.py"))

    def assignments(self) -> list[str]:
        authored = [path.name for path in self.solutions.glob("*")]
        ordinary = _matches(self.source("\0"))
        return sorted(
            {name for name in authored if self.markdown_master(name)}
            | {name for name in ordinary if any(self.source(name).glob("*.ipynb"))}
        )

    def require(self, assignment: str) -> None:
        if assignment not in (known := self.assignments()):
            raise CourseError(
                f"No assignment is called {assignment!r}. This course has: {', '.join(known)}."
                if known
                else f"{self.home} is not a course folder: it has no assignment in "
                f"{self.settings.solutions_directory}/ or {self.layout.source_directory}/."
            )

    def named(self, assignments: Sequence[str]) -> list[str]:
        """The assignments named, or else all of them."""
        names = list(assignments) or self.assignments()
        for name in names or [""]:
            self.require(name)
        return names

    def students(self, assignment: str) -> list[str]:
        """Everyone who has a folder of submitted work."""
        excluded = self.layout.student_id_exclude.split(",")
        found = _matches(self.submitted(assignment, "\0"))
        return [student for student in found if student not in excluded]

    def private_folders(self) -> list[Path]:
        """What no student code may read, wherever it lies."""
        steps = ("source", "source_with_tests", "solution", "submitted", "autograded", "feedback")
        folders = [self.root / getattr(self.layout, f"{step}_directory") for step in steps]
        return [self.solutions, self.state, self.attempts, self.backups, self.past_terms, *folders]

    def kept_from_student(self, assignment: str) -> list[str]:
        """The master's files that do not replace the student's own."""
        return Autograde(config=self.config).exclude_overwriting.get(assignment, [])

    @cached_property
    def cell_seconds(self) -> float:
        if self.settings.cell_seconds is not None:
            return self.settings.cell_seconds
        timeout = Execute(config=self.config).timeout
        return timeout if timeout and timeout > 0 else UNLIMITED_SECONDS

    @cached_property
    def seed(self) -> int:
        if self.settings.seed is not None:
            return self.settings.seed
        self.make_seed()
        if not is_seed(text := self.seed_file.read_bytes()):
            raise CourseError(f"{self.seed_file} is damaged. See: probbook restore")
        return int(text)

    def make_seed(self) -> None:
        """Draw the course's secret, unless it has one."""
        if not self.seed_file.exists():
            write_atomically(self.seed_file, str(secrets.randbits(128)))


def is_seed(text: bytes) -> bool:
    return text.strip().isdigit()


def _matches(pattern: Path) -> list[str]:
    """The names that, put in place of the NUL in `pattern`, give an existing folder."""
    before, _, after = str(pattern).partition("\0")
    paths = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(
        path[len(before) : len(path) - len(after)] for path in paths if Path(path).is_dir()
    )
