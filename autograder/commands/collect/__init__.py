"""`probbook collect`: put each student's newest work in place, and keep what it replaces."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.commands.collect.identifying import identify, keep_only, named_student
from autograder.commands.collect.taking import TAKEN, Taker
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.gradebook.attempts import ACCOUNT, Attempt, System
from autograder.gradebook.late.deadlines import Deadlines
from autograder.gradebook.late.times import parse_time
from autograder.gradebook.roster import Roster, read_roster, write_roster
from autograder.gradebook.safekeeping import changing
from autograder.intake.choosing import NOTEBOOK
from autograder.lms import mix_ups
from autograder.lms.archives import ArchiveError, Member, file_member, folder_members, zip_members
from autograder.lms.download import Download, Fate, FileFate, Upload
from autograder.lms.names import Owner, is_zip
from autograder.lms.submission_times import Times, read_times
from autograder.table import csv_bytes
from autograder.terminal import print_lines, section

BY_NAME, BY_HAND = "a file named for the student", "handed in outside the LMS"


@dataclass(frozen=True)
class Request:
    """The options of one `collect`."""

    times: Times | None = None
    force: bool = False  # take the download as the newest, and as this assignment's and class's
    student: str = ""  # all of it is this student's
    time: datetime | None = None
    reason: str = BY_HAND


@dataclass(frozen=True)
class Sorting:
    """Whose work a download holds."""

    download: Download
    folders: list[tuple[str, Upload, str]]  # with the reason, if it did not come through the LMS


@dataclass
class Collection:
    """What came of one download."""

    system: System
    account: Path  # lists every file of the download
    students: dict[str, Fate] = field(default_factory=dict)
    files: list[FileFate] = field(default_factory=list)
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by heading

    @property
    def trouble(self) -> list[FileFate]:
        return [file for file in self.files if file.fate in (Fate.LEFT_OUT, Fate.NOT_UNPACKED)]


def _members(source: Path, stack: ExitStack, request: Request) -> list[Member]:
    if source.is_dir():
        return list(folder_members(source))
    if NOTEBOOK.search(source.name) or (request.student and not is_zip(source.name)):
        return [file_member(source)]
    return zip_members(stack.enter_context(source.open("rb")))


def _sort_class(
    course: Course, name: str, roster: Roster, download: Download, force: bool
) -> Sorting:
    ids = identify(roster, name, download, force)
    owners = [upload.owner for upload in download.uploads]
    if not force:
        mix_ups.check_canvas_names(download, roster)
        if owners[0].system is System.MOODLE:
            mix_ups.check_participants(name, roster, ((o.number, o.name) for o in owners))
        if any(course.autograded(a, f).exists() for a, work in roster.work.items() for f in work):
            mix_ups.check_term(roster, name, download, ids.strangers)
    attempts = [attempt for work in roster.work.values() for attempt in work.values() if attempt]
    has_lms = any(attempt.system is not System.FOLDER for attempt in attempts)
    folders = []
    for upload in download.uploads:
        if doubt := ids.doubts.get(upload.owner.key):
            download.leave_out(upload, doubt)
            continue
        folder = ids.folders[upload.owner.key]
        is_plain = upload.owner.system is System.FOLDER
        is_direct = is_plain and has_lms and roster.owner(name, folder).id in roster.from_lms
        folders.append((folder, upload, BY_NAME if is_direct else ""))
    return Sorting(download, folders)


def _sort(
    course: Course, name: str, roster: Roster, members: list[Member], request: Request
) -> Sorting:
    released = mix_ups.released_names(course, name)
    download = Download(members, released, roster)
    if request.student:
        student, folder = named_student(roster, name, request.student, request.force)
        reason = ""
        if not keep_only(download, roster, name, student, folder):
            called = student.id if student.id in roster.students else request.student
            download = Download(
                members, released, roster, Owner(System.FOLDER, called, student.name)
            )
            reason = request.reason
        sorting = Sorting(download, [(folder, upload, reason) for upload in download.uploads])
    elif download.uploads:
        sorting = _sort_class(course, name, roster, download, request.force)
    else:
        sorting = Sorting(download, [])
    if not request.force:
        mix_ups.check_assignment(course, name, download)
    return sorting


def _with_worksheet(roster: Roster, name: str, request: Request) -> Roster:
    if not (request.times and (rows := request.times.worksheet)):
        return roster
    wider, people = roster.with_list(rows)
    if not request.force:
        mix_ups.check_participants(name, roster, ((r.participants[name], r.name) for r in rows))
        mix_ups.check_class(roster, wider, people)
    return wider


def _times(
    name: str, roster: Roster, sorting: Sorting, request: Request, done: Collection
) -> dict[str, datetime]:
    arriving = {
        folder: Attempt(upload.owner.system, upload.owner.number, upload.owner.name)
        for folder, upload, reason in sorting.folders
        if not (reason and roster.work[name].get(folder))
    }
    if roster.listed or request.times:
        roster = roster.with_work(name, arriving)
    for folder in arriving if roster.listed else ():
        if (doubt := roster.doubt(name, folder)) and request.times and request.times.worksheet:
            raise CourseError(doubt)
        if doubt or not any(map(roster.is_listed, roster.members(name, folder))):
            done.notes["Not on the roster (see `probbook roster`)"].append(folder)
    if request.time:
        return dict.fromkeys((folder for folder, _, _ in sorting.folders), request.time)
    if not request.times:
        return {}
    times, unmatched = request.times.by_folder(roster, name)
    done.notes["Times that match no student"] += unmatched
    return times


def _take_all(
    taker: Taker, sorting: Sorting, times: dict[str, datetime], request: Request, done: Collection
) -> None:
    download, dates = sorting.download, defaultdict[tuple[str, ...], float](float)
    for upload in download.uploads:
        dates[upload.batch] = max(dates[upload.batch], upload.modified)
    for student, upload, reason in sorting.folders:
        work = download.read(upload)
        fate = taker.take(student, upload, work, dates[upload.batch], times.get(student), reason)
        if done.students.get(student) not in TAKEN:  # downloads may be put together
            done.students[student] = fate
        for parts, label in work.labels.items():
            done.files.append(FileFate(label, fate, f"{student}/{'/'.join(parts)}"))
        has_notebook = any(NOTEBOOK.search(parts[-1]) for parts in work.contents)
        if fate in (*TAKEN, Fate.UNCHANGED) and not has_notebook:
            done.notes["Handed in no notebook"].append(student)
    done.files = sorted([*done.files, *download.fates])
    for student, fate in sorted(done.students.items()):
        attempt = taker.attempts[student]
        if heading := _heading(fate, attempt):
            done.notes[heading].append(student)
        if attempt.late and not attempt.reasons:
            done.notes["Flagged LATE by Canvas"].append(student)
        if not taker.receipts[student] and attempt.not_before is not None:
            done.notes["Held for a time of submission, if it could be late"].append(student)
        elif not taker.receipts[student] and request.times:
            done.notes["No time of submission was given for"].append(student)
    done.notes["Times that changed (UTC)"] += [
        f"{student}: {old:%Y-%m-%d %H:%M} → {new:%Y-%m-%d %H:%M}"
        for student, (old, new) in sorted(taker.moved_times.items())
    ]


def _heading(fate: Fate, attempt: Attempt) -> str:
    override = "(repeat this with --student ID to take it)"
    if fate in (Fate.OLDER, Fate.HELD) and attempt.reasons:
        return f"Not taken, as work that came outside the LMS stands {override}"
    return {
        Fate.REPLACED: "Resubmitted; the earlier attempts are kept",
        Fate.OLDER: f"Not taken, as newer work is here already {override}",
        Fate.HELD: "Not taken: an earlier attempt with a new date, in an unpacked download. "
        "Collect the zip itself, which shows whether the student went back to it",
    }.get(fate, "")


def collect(course: Course, name: str, source: Path, request: Request) -> Collection:
    course.require(name)
    if course.root.resolve().is_relative_to(source.resolve()):
        raise CourseError(f"{source} holds the course itself. Name the download's own folder.")
    with changing(course, f"collect {name}"), ExitStack() as stack:
        stored = read_roster(course)
        roster = _with_worksheet(stored, name, request)
        try:
            sorting = _sort(course, name, roster, _members(source, stack, request), request)
            if not (uploads := sorting.download.uploads):
                doubts = [f"{f.label}: {f.detail}" for f in sorting.download.fates if f.detail]
                raise CourseError(
                    f"{source} holds no student's work: no name from Canvas or Moodle, and no "
                    "notebook, zip or folder named for a student. For one student's work, add "
                    f"--student ID. {''.join(doubts[:1])}".strip()
                )
            done = Collection(uploads[0].owner.system, course.attempts / name / ACCOUNT)
            times = _times(name, roster, sorting, request, done)
            taker = Taker(
                course, name, request.times, force=request.force, is_asked_for=bool(request.student)
            )
            _take_all(taker, sorting, times, request, done)
        except ArchiveError as error:
            raise CourseError(f"{source} is refused: it {error}.") from error
        if roster is not stored:
            write_roster(course, roster)
        taker.commit()
        rows = [(file.label, file.in_words) for file in done.files]
        write_atomically(done.account, csv_bytes([("file", "what became of it"), *rows]))
    return done


def _lines(name: str, done: Collection) -> Iterator[str]:
    for heading, lines in done.notes.items():
        yield from section(heading, lines)
    yield from section("Files to look at", [f"{f.label}: {f.in_words}" for f in done.trouble])
    fates = list(done.students.values())
    tally = ", ".join(f"{fates.count(fate)} {fate}" for fate in Fate if fate in fates)
    litter = sum(file.fate is Fate.LITTER for file in done.files)
    who = f"{len(fates)} students" if len(fates) != 1 else next(iter(done.students))
    yield ""
    yield f"{name}: {who} in this {done.system} download: {tally or 'nothing taken'}."
    yield f"Its {len(done.files)} files, {litter} of them litter, are listed in {done.account}."


def run(course: Course, arguments: Namespace) -> int:
    name, time = arguments.assignment, arguments.time
    course.require(name)
    if not arguments.student and (time or arguments.reason):
        raise CourseError("--time and --reason go with --student. For a whole class, see --times.")
    request = Request(
        times=read_times(course, name, arguments.times) if arguments.times else None,
        force=arguments.force,
        student=arguments.student or "",
        time=parse_time(time, course.options(Deadlines).zone(name), "--time") if time else None,
        reason=arguments.reason or BY_HAND,
    )
    done = collect(course, name, arguments.download, request)
    print_lines(_lines(name, done))
    return int(bool(done.trouble) or Fate.HELD in done.students.values())
