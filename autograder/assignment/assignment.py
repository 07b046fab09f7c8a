"""Everything needed to mark one assignment."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbgrader.preprocessors import Execute, IgnorePattern

from autograder.authoring.exercise import Case, Exercise
from autograder.authoring.master import Master, Role, Slot
from autograder.authoring.sources import imported_names
from autograder.course import Course
from autograder.errors import UnreadableError
from autograder.files import digest, digest_files
from autograder.intake.choosing import list_files
from autograder.intake.layout import Layout, Placed
from autograder.results import cell_key
from autograder.sandbox.outputs import Drawing
from autograder.sandbox.runner import Step

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf")
FIGURE_WORDS = re.compile(r"plot|\b(plt|fig\w*|ax(es|s|\d)?)\b|\.get_\w+\(")
GRADIENTS = re.compile(r"\b(autograd|backward|neural|optim)\b")


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str
    masters: list[Master]
    exercises: dict[str, Exercise]
    support: dict[str, Path]  # the files that students get beside the notebooks
    source: NotebookNode | None  # the nbgrader source made from a Markdown master
    fingerprint: str  # of all that a mark depends on, apart from the submission
    former_fingerprints: tuple[str, ...] = ()  # the same, as earlier formats stored it

    @property
    def graded_slots(self) -> dict[str, Slot]:
        """The cells that carry points, by `cell_key`."""
        return {
            cell_key(master.name, slot.grade_id or ""): slot
            for master in self.masters
            for slot in master.slots
            if slot.points is not None
        }

    @property
    def points(self) -> float:
        return sum(slot.points or 0 for slot in self.graded_slots.values())

    def work_digest(self, submission: Path) -> str:
        try:
            return digest_files(list_files(submission, self.course.layout.ignore))
        except (UnreadableError, OSError) as error:
            return str(error)

    def fingerprint_with(self, submission: Path) -> str:
        """Of all that the marks of the work in this folder depend on."""
        return digest(self.fingerprint, self.work_digest(submission))

    def is_current(self, fingerprint: str, work_digest: str) -> bool:
        """Whether a result with this fingerprint is of this assignment and this work."""
        ours = (self.fingerprint, *self.former_fingerprints)
        return any(digest(each, work_digest) == fingerprint for each in ours)

    @cached_property
    def marked_cases(self) -> dict[str, list[Case]]:
        return {name: item.draw(self.course.seed, "marks") for name, item in self.exercises.items()}

    @cached_property
    def shown_cases(self) -> dict[str, list[Case]]:
        return {name: item.draw(self.course.seed, "shown") for name, item in self.exercises.items()}

    def solution(self, exercise: str) -> str:
        slots = self.masters[0].slots
        place = next(place for place, slot in enumerate(slots) if slot.grade_id == exercise)
        return slots[place - 1].solved

    def seconds(self, grade_id: str | None) -> float:
        given: dict[str, float] = self.course.settings.seconds
        exercise = self.exercises.get(grade_id or "")
        usual = exercise.seconds if exercise else self.course.cell_seconds
        return given.get(f"{self.name}/{grade_id}", given.get(grade_id or "", usual))

    @cached_property
    def kept_from_student(self) -> list[str]:
        return self.course.kept_from_student(self.name)

    @cached_property
    def withheld(self) -> list[str]:
        """The pictures among the master's files that only a model answer or a rubric shows."""
        slots = [slot for master in self.masters for slot in master.slots]
        solved = "\n".join(slot.solved for slot in slots if slot.cell_type != "code")
        public = "\n".join([self.code(), *(slot.released for slot in slots)])

        def is_in(text: str, name: str) -> bool:
            return any(
                re.search(rf"(?<![\w-]){re.escape(form)}", text) for form in (name, quote(name))
            )

        pictures = [name for name in self.support if name.lower().endswith(PICTURES)]
        return [name for name in pictures if is_in(solved, name) and not is_in(public, name)]

    def files_for(self, submitted: dict[str, Path]) -> dict[str, Path]:
        """The student's data and helper files, overlaid with the master's."""
        own = {f"{master.name}.ipynb" for master in self.masters}
        theirs = {name: path for name, path in submitted.items() if name not in own}
        passed_over = {*self.kept_from_student, *self.withheld}
        ours = {n: path for n, path in self.support.items() if n not in passed_over}
        folders = {str(parent) for name in ours for parent in Path(name).parents}
        return ours | {
            name: path
            for name, path in theirs.items()
            if name not in ours.keys() | folders
            and ours.keys().isdisjoint(map(str, Path(name).parents))
        }

    @cached_property
    def skipped_tag(self) -> str:
        return Execute(config=self.course.config).skip_cells_with_tag

    @cached_property
    def ignored_stderr(self) -> str:
        """A pattern for the error output that does not fail a test."""
        options = IgnorePattern(config=self.course.config)
        return options.pattern if options.enabled else ""

    @cached_property
    def tests_figures(self) -> bool:
        """Whether a test may look at a figure, parts of which are set only when it is drawn."""
        tests = [s.marked for s in self.graded_slots.values() if s.role is Role.TEST]
        return not self.exercises and any(map(FIGURE_WORDS.search, tests))

    @cached_property
    def given_modules(self) -> list[str]:
        return [name for name in self.files_for({}) if name.endswith(".py")]

    def _step(self, placed: Placed) -> Step:
        slot, source = placed.slot, placed.cell.source
        tags = (*placed.cell.tags, *(slot.metadata.get("tags", ()) if slot else ()))
        if placed.cell.cell_type != "code" or self.skipped_tag in tags:
            return Step()
        if slot is None:
            return Step(source, self.course.cell_seconds, scratch=True)
        if slot.grade_id in self.exercises:
            return Step(check=slot.grade_id)
        return Step(
            source if slot.is_students else slot.marked,
            self.seconds(slot.grade_id),
            students=slot.role is Role.ANSWER or placed.is_students_work,
            given=self.given_modules if slot.role is Role.TEST else None,
        )

    def steps(self, layout: Layout, *, demos: bool = True) -> list[Step]:
        """One step for each cell. Cells tagged `demo` only show results, and can be left out."""
        return [
            self._step(placed)
            if demos or not placed.slot or "demo" not in placed.slot.metadata.get("tags", ())
            else Step()
            for placed in layout.cells
        ]

    def solution_steps(self, key: Layout) -> list[Step]:
        return [replace(step, drawing=Drawing.RECORD) for step in self.steps(key)]

    def code(self) -> str:
        """The solved notebooks and their helper modules, as one text."""
        cells = [slot.solved for m in self.masters for slot in m.slots if slot.cell_type == "code"]
        helpers = [path for path in self.support.values() if path.suffix == ".py"]
        return "\n".join([*cells, *(path.read_text("utf-8", errors="replace") for path in helpers)])

    def modules(self) -> set[str]:
        """What the master imports from libraries that are safe to import before forking."""
        sources = [self.code()]
        for name, exercise in self.exercises.items():
            # The other right answers show what else students are likely to import.
            others = [other.source(name, self.solution(name)) for other in exercise.alternatives]
            sources += [exercise.probe_source, *others]
        found = imported_names(text := "\n".join(sources))
        if "torch" in found and GRADIENTS.search(text):
            found.add("torch.optim")
        # IPython imports the first to run another notebook, and tqdm the second in a notebook.
        indirect = {"nbformat"} if ".ipynb" in text else set()
        indirect |= {"ipywidgets"} if found & {"tqdm.auto", "tqdm.notebook"} else set()
        preload = self.course.settings.preload
        return indirect | {name for name in found if name.partition(".")[0] in preload}
