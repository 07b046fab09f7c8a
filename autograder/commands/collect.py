"""`probbook collect`: put each student's newest work in place, and keep what it replaces."""

import copy
import itertools
import shutil
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import locked, write_atomically
from autograder.gradebook.late.times import read_receipt, write_receipt
from autograder.gradebook.roster import Student, System, aliases, read_roster, write_roster
from autograder.intake.choosing import NOTEBOOK, RECEIPTS, SECRET
from autograder.lms.archives import ArchiveError, folder_members, zip_members
from autograder.lms.download import Download, Fate, FileFate, Upload, Work
from autograder.lms.mix_ups import check_assignment, check_participants, released_names
from autograder.lms.names import Owner, student_id
from autograder.lms.submission_times import read_times
from autograder.table import csv_bytes
from autograder.terminal import print_lines, section

TAKEN = (Fate.NEW, Fate.REPLACED)


@dataclass(frozen=True)
class Collection:
    """What came of one download."""

    system: System
    account: Path  # lists every file of the download
    students: dict[str, Fate]
    files: list[FileFate]
    late: list[str]
    no_notebook: list[str]
    no_time: list[str]

    @property
    def trouble(self) -> list[FileFate]:
        return [file for file in self.files if file.fate in (Fate.LEFT_OUT, Fate.NOT_UNPACKED)]


def attempts_folder(course: Course, name: str) -> Path:
    return course.root / "attempts" / name


class _Collector:
    def __init__(self, course: Course, name: str, force: bool) -> None:
        self.course, self.name, self.force = course, name, force
        self.roster = read_roster(course, name)
        self.staging = course.state / "collecting"
        # A Canvas user keeps one id all term, even after a change of name.
        self.ids: dict[tuple[str, str], str] = {
            (enrolled.system, enrolled.number): student
            for assignment in [*course.assignments(), name]
            for student, enrolled in read_roster(course, assignment).items()
            if assignment == name or enrolled.system is System.CANVAS
        }
        self.taken = {student.casefold() for student in self.ids.values()}

    def identify(self, owner: Owner) -> str:
        if owner.key not in self.ids:
            wanted = student_id(owner)
            options = itertools.chain([wanted], (f"{wanted}-{n}" for n in itertools.count(2)))
            self.ids[owner.key] = next(o for o in options if o.casefold() not in self.taken)
            self.taken.add(self.ids[owner.key].casefold())
        return self.ids[owner.key]

    def _enrolled(self, student: str, owner: Owner, folder: Path) -> Student:
        enrolled = copy.deepcopy(self.roster.get(student) or Student(**vars(owner)))
        if not folder.exists():
            enrolled.digest = ""
        elif student not in self.roster:  # put there by hand or by nbgrader's exchange
            files = [m for m in folder_members(folder) if not (m.is_link or m.is_litter)]
            work = Work({m.parts: m.read() for m in files if m.parts[0] not in RECEIPTS})
            enrolled.digest, enrolled.seen = work.digest, [work.digest]
        if folder.exists() and (student not in self.roster or (folder / SECRET).exists()):
            with_time = read_receipt(folder)
            handed_in = with_time.replace(tzinfo=UTC).timestamp() if with_time else 0
            enrolled.modified = max(enrolled.modified, handed_in)
        return enrolled

    def _fate(self, enrolled: Student, upload: Upload, digest: str) -> Fate:
        if not enrolled.digest:
            return Fate.NEW
        if digest == enrolled.digest:
            return Fate.UNCHANGED
        if self.force:
            return Fate.REPLACED
        if upload.attachment and enrolled.attachment and upload.attachment != enrolled.attachment:
            return Fate.REPLACED if upload.attachment > enrolled.attachment else Fate.OLDER
        # Unpacking or copying a download can make its dates new, so contents are asked first.
        return (
            Fate.OLDER
            if digest in enrolled.seen or upload.modified < enrolled.modified
            else Fate.REPLACED
        )

    def _staged(self, work: Work, time: datetime | None) -> Path:
        shutil.rmtree(self.staging, ignore_errors=True)
        self.staging.mkdir()
        for parts, data in work.contents.items():
            path = self.staging.joinpath(*parts)
            if len(parts) > 1:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        if time:
            write_receipt(self.staging, time)
        return self.staging

    def _keep(self, student: str, folder: Path) -> None:
        kept = attempts_folder(self.course, self.name) / student
        kept.mkdir(parents=True, exist_ok=True)
        places = (kept / str(number) for number in itertools.count(1))
        folder.rename(next(place for place in places if not place.exists()))

    def take(self, student: str, upload: Upload, work: Work, time: datetime | None) -> Fate:
        folder, digest = self.course.submitted(self.name, student), work.digest
        enrolled = self._enrolled(student, upload.owner, folder)
        fate = self._fate(enrolled, upload, digest)
        if fate in TAKEN:
            staged = self._staged(work, time)
            if fate is Fate.REPLACED:
                self._keep(student, folder)
            folder.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(folder)
            enrolled.digest, enrolled.modified, enrolled.attachment = digest, upload.modified, 0
        elif fate is Fate.OLDER and digest not in enrolled.seen:
            self._keep(student, self._staged(work, None))
        if fate is not Fate.OLDER and upload.attachment >= enrolled.attachment:
            enrolled.name, enrolled.late = upload.owner.name, upload.late
            enrolled.attachment = upload.attachment
            if time and fate is Fate.UNCHANGED:
                write_receipt(folder, time)
        enrolled.seen += [] if digest in enrolled.seen else [digest]
        self.roster[student] = enrolled
        return fate


def _take_all(
    collector: _Collector, download: Download, times: dict[str, datetime] | None
) -> Collection:
    students: dict[str, Fate] = {}
    files, no_notebook, no_time = [], [], []
    for upload in download.uploads:
        student, work = collector.identify(upload.owner), download.read(upload)
        known_as = aliases(student, Student(**vars(upload.owner)))
        time = next((times[alias] for alias in sorted(known_as) if times and alias in times), None)
        fate = collector.take(student, upload, work, time)
        if students.get(student) not in TAKEN:  # downloads may be put together
            students[student] = fate
        for parts, label in work.labels.items():
            files.append(FileFate(label, fate, f"{student}/{'/'.join(parts)}"))
        if fate is not Fate.OLDER and not any(
            NOTEBOOK.search(parts[-1]) for parts in work.contents
        ):
            no_notebook.append(student)
        if fate is not Fate.OLDER and times is not None and time is None:
            no_time.append(student)
    return Collection(
        system=download.uploads[0].owner.system,
        account=attempts_folder(collector.course, collector.name) / "last-download.csv",
        students=students,
        files=sorted([*files, *download.fates]),
        late=sorted(student for student in students if collector.roster[student].late),
        no_notebook=no_notebook,
        no_time=no_time,
    )


def collect(
    course: Course, name: str, source: Path, *, times: Path | None = None, force: bool = False
) -> Collection:
    """`force` takes the download as the newest, and as this assignment's."""
    course.require(name)
    if course.root.resolve().is_relative_to(source.resolve()):
        raise CourseError(f"{source} holds the course itself. Name the download's own folder.")
    handed_in = read_times(course, name, times) if times else None
    with locked(course.lock), ExitStack() as stack:
        collector = _Collector(course, name, force)
        stack.callback(write_roster, course, name, collector.roster)
        try:
            if source.is_dir():
                members = list(folder_members(source))
            else:
                members = zip_members(stack.enter_context(source.open("rb")))
            download = Download(members, released_names(course, name))
            if not download.uploads:
                raise CourseError(
                    f"{source} holds no student's work: no name from Canvas or Moodle, and no "
                    "notebook, zip or folder named for a student."
                )
            if not force:
                check_assignment(course, name, download)
                check_participants(name, collector.roster, download)
            done = _take_all(collector, download, handed_in)
        except ArchiveError as error:
            raise CourseError(f"{source} is refused: it {error}.") from error
        rows = [(file.label, file.in_words) for file in done.files]
        write_atomically(done.account, csv_bytes([("file", "what became of it"), *rows]))
    return done


def _lines(name: str, done: Collection) -> Iterator[str]:
    def who(fate: Fate) -> list[str]:
        return sorted(student for student in done.students if done.students[student] is fate)

    yield from section("Resubmitted; the earlier attempts are kept", who(Fate.REPLACED))
    yield from section(
        "Not taken, as newer work is here already (--force overrides)", who(Fate.OLDER)
    )
    yield from section("Flagged LATE by Canvas", done.late)
    yield from section("No time of submission was given for", done.no_time)
    yield from section("Handed in no notebook", done.no_notebook)
    yield from section("Files to look at", [f"{f.label}: {f.in_words}" for f in done.trouble])
    tally = ", ".join(f"{len(who(fate))} {fate}" for fate in Fate if who(fate))
    litter = sum(file.fate is Fate.LITTER for file in done.files)
    yield ""
    yield f"{name}: {len(done.students)} students in this {done.system} download: {tally}."
    yield f"Its {len(done.files)} files, {litter} of them litter, are listed in {done.account}."


def run(course: Course, arguments: Namespace) -> int:
    name, download = arguments.assignment, arguments.download
    done = collect(course, name, download, times=arguments.times, force=arguments.force)
    print_lines(_lines(name, done))
    return int(bool(done.trouble))
