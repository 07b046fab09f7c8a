"""Choose the folder for each upload in a download. Work of a doubtful owner is left out."""

from dataclasses import dataclass

from autograder.errors import CourseError
from autograder.gradebook.attempts import Attempt, System
from autograder.gradebook.roster import Roster, labels
from autograder.gradebook.students import Student, readable_id, unused_id
from autograder.lms.download import Download
from autograder.lms.names import Owner

BY_HAND = "Collect it by itself, with --student ID"


@dataclass(frozen=True)
class Identities:
    folders: dict[tuple[str, str], str]  # by the owner's key
    doubts: dict[tuple[str, str], str]
    strangers: set[str]  # the numbers of those whom the roster did not know


class _Folders:
    """Hands out folders in one assignment, and none of them to two students."""

    def __init__(self, roster: Roster, name: str) -> None:
        self.roster, self.name = roster, name
        self.here = {folder.casefold() for folder in roster.work[name]}
        self.anywhere = {folder.casefold() for work in roster.work.values() for folder in work}
        self.anywhere |= {id_.casefold() for id_ in roster.students}

    def _reserve(self, folder: str) -> str:
        self.here.add(folder.casefold())
        self.anywhere.add(folder.casefold())
        return folder

    def of(self, student: Student) -> str:
        """The one that has their work or their group's, or else one named with their id."""
        if theirs := self.roster.folders(self.name, student):
            return student.id if student.id in theirs else theirs[0]
        return self._reserve(unused_id(student.id, self.here))

    def new(self, owner: Owner) -> str:
        wanted = readable_id(owner.system, owner.number, owner.name)
        return self._reserve(unused_id(wanted, self.anywhere))


def _from_lms(roster: Roster, name: str, owners: list[Owner]) -> list[list[Student]]:
    trial = {f"/{n}": Attempt(o.system, o.number, o.name) for n, o in enumerate(owners)}
    joined = roster.with_work(name, trial)
    found = []
    for folder, owner in zip(trial, owners, strict=True):
        student = joined.owner(name, folder)
        if student.id not in roster.students:
            # Work that came by email first: for a member of this group, or under this number.
            members = [m for m in joined.members(name, folder) if roster.folders(name, m)]
            student = (members or [roster.students.get(owner.number, student)])[0]
            is_other = student.id in roster.from_lms and not members
            student = joined.owner(name, folder) if is_other else student
        found.append([student] if student.id in roster.students else [])
    return found


def _from_file_name(roster: Roster, name: str, owner: Owner) -> list[Student]:
    tidied = readable_id(owner.system, owner.number, owner.name)
    return roster.matches(owner.name, name, surely=True) or roster.matches(
        tidied, name, surely=True
    )


def _doubt(roster: Roster, owner: Owner, found: list[Student]) -> str:
    if found:
        return f"it could be from {labels(found)}. {BY_HAND}"
    if near := roster.candidates(owner.name):
        return f"its name is no one's id. Is it from {labels(near)}? {BY_HAND}"
    return f"its name is no one's on the roster. {BY_HAND}" if roster.listed else ""


def identify(roster: Roster, name: str, download: Download, force: bool) -> Identities:
    """`force` takes a file that is named for no one on the roster as a new student's."""
    known = {
        (attempt.system.value, attempt.number): folder
        for assignment in [*roster.work, name]
        for folder, attempt in roster.work[assignment].items()
        if attempt and (assignment == name or attempt.system is System.FOLDER)
    }
    everyone = {upload.owner.key: upload.owner for upload in download.uploads}
    ids, folders = Identities({}, {}, set()), _Folders(roster, name)
    ids.folders.update({k: known[k] for k in everyone if known.get(k) in roster.work[name]})
    owners = [owner for key, owner in everyone.items() if key not in ids.folders]
    is_plain = download.uploads[0].owner.system is System.FOLDER
    matches = (
        [
            roster.matches(known[o.key]) if o.key in known else _from_file_name(roster, name, o)
            for o in owners
        ]
        if is_plain
        else _from_lms(roster, name, owners)
    )
    chosen: dict[str, str] = {}
    claimed = {folder: key[1] for key, folder in ids.folders.items()}
    for owner, found in zip(owners, matches, strict=True):
        if not found:
            ids.strangers.add(owner.number)
        if len(found) == 1:
            student = found[0]
            folder = chosen.get(student.id) or chosen.setdefault(student.id, folders.of(student))
            if is_plain and claimed.setdefault(folder, owner.number) != owner.number:
                ids.doubts[owner.key] = f"{claimed[folder]} is {student.label}'s too. {BY_HAND}"
            else:
                ids.folders[owner.key] = folder
        elif is_plain and (found or not force) and (doubt := _doubt(roster, owner, found)):
            ids.doubts[owner.key] = doubt
        else:
            ids.folders[owner.key] = folders.new(owner)
    return ids


def named_student(roster: Roster, name: str, text: str, force: bool) -> tuple[Student, str]:
    """Whom `--student` means, and their folder."""
    folders = _Folders(roster, name)
    is_new = force or not (roster.listed or roster.candidates(text))
    if is_new and not roster.matches(text, name):
        folder = folders.new(Owner(System.FOLDER, text, text))
        return Student(folder, logins=[text]), folder
    student = roster.find(text, name)
    return student, folders.of(student)


def keep_only(download: Download, roster: Roster, name: str, student: Student, folder: str) -> bool:
    """Reduce an LMS's download to one student's work. False if it is no such download."""
    if not download.uploads or download.uploads[0].owner.system is System.FOLDER:
        return False
    ids = identify(roster, name, download, force=False)
    if theirs := [u for u in download.uploads if ids.folders[u.owner.key] == folder]:
        download.uploads, download.fates = theirs[-1:], []
        return True
    if len(ids.folders) > 1 or not ids.strangers:
        raise CourseError(
            f"These files are named for {', '.join(list(ids.folders.values())[:3])}, and none for "
            f"{student.label}. If they are that student's, rename them."
        )
    return False
