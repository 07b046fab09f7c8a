"""Refuse a file that belongs to another assignment or term, or is not what it seems."""

from collections import Counter
from collections.abc import Iterable, Sequence

from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.attempts import Attempt, System
from autograder.gradebook.late.policy import NEXT_TERM
from autograder.gradebook.roster import Roster
from autograder.gradebook.students import Student, spellings
from autograder.intake.choosing import NOTEBOOK
from autograder.lms.download import REPEAT, Download
from autograder.table import simplified

NEW_TERM = (
    "If it is a new class's, archive this term first: probbook new-term NAME. To add them to this "
    "class, add --force."
)


def released_names(course: Course, name: str) -> list[str]:
    files = [*course.source(name).glob("*"), *course.release(name).glob("*")]
    authored = [f"{name}.ipynb"] if course.markdown_master(name) else []
    return sorted({*(file.name for file in files), *authored})


def check_assignment(course: Course, name: str, download: Download) -> None:
    """The wrong download would count as a resubmission by the whole class."""
    names = Counter(claim.path[-1] for upload in download.uploads for claim, _ in upload.claims)

    def named_for(assignment: str) -> int:
        return sum(
            names[file] for file in released_names(course, assignment) if NOTEBOOK.search(file)
        )

    if named_for(likeliest := max(course.assignments(), key=named_for)) > named_for(name):
        raise CourseError(
            f"These notebooks are named for {likeliest}, not {name}. To go on, add --force."
        )


def _collected(roster: Roster, name: str, system: System) -> list[Attempt]:
    return [each for each in roster.work[name].values() if each and each.system is system]


def check_participants(name: str, roster: Roster, given: Iterable[tuple[str, str]]) -> None:
    """`given` are the participant ids and names in a download or a worksheet from Moodle."""
    names = dict(given)
    known = {attempt.number: attempt.name for attempt in _collected(roster, name, System.MOODLE)}
    known |= {s.participants[name]: s.name for s in roster.listed if name in s.participants}
    if (
        known.keys().isdisjoint(names)
        and len(shared := set(known.values()) & {*names.values()}) > 1
    ):
        raise CourseError(
            f"{min(shared)} and others have other participant ids than they had in {name}, so this "
            "is another Moodle assignment's. If it is right, add --force."
        )
    for other in roster.work.keys() - {name} if not known else ():
        theirs = {(a.number, a.name) for a in _collected(roster, other, System.MOODLE)}
        if len(theirs & names.items()) > 1:
            raise CourseError(
                f"These participant ids are those of {other}, not {name}. To go on, add --force."
            )


def check_canvas_names(download: Download, roster: Roster) -> None:
    """`hw_1_48211_ann.ipynb` and `hw_1_48377_bob.ipynb` read as two files of Canvas's user 1."""
    released, others = set(filter(NOTEBOOK.search, download.released)), len(download.uploads) - 1
    for upload in download.uploads:
        owner, files = upload.owner, list(filter(NOTEBOOK.search, upload.attachments.values()))
        if (extra := len(files) - max(len(released), 1)) <= 0:
            continue
        student = roster.on_canvas(owner.number)
        is_confirmed = student and simplified(owner.name) in spellings(student.name)
        is_one_of_many = len(owner.number) > 2 and extra <= others
        # Canvas would have told apart two files of one name.
        has_ours = len(set(files)) == len(files) and released & {REPEAT.sub("", f) for f in files}
        if not (is_confirmed or is_one_of_many or has_ours):
            raise CourseError(
                f"{upload.claims[0][1].label} and {upload.claims[1][1].label} are named as if both "
                f"were from Canvas's user {owner.number}. If they are one student's, add --force. "
                "If not, name each file for its student alone, as in ann.ipynb."
            )


def check_term(roster: Roster, name: str, download: Download, strangers: set[str]) -> None:
    """`strangers` are the numbers of those in the download whom this term does not know."""
    owners = {upload.owner for upload in download.uploads}
    names = {a.name for work in roster.work.values() for a in work.values() if a}
    new = {owner for owner in owners if owner.number in strangers}
    system = download.uploads[0].owner.system
    if system is System.MOODLE:  # it numbers everyone anew for each assignment
        new = {owner for owner in new if owner.name not in names}
    dates = [a.modified for work in roster.work.values() for a in work.values() if a]
    if 2 * len(new) <= len(owners) or not dates:
        return
    collected = _collected(roster, name, system)
    last = max([attempt.modified for attempt in collected] or dates)
    gap = max(upload.modified for upload in download.uploads) - last
    earlier = {attempt.number for attempt in collected}
    # A few latecomers may be downloaded by themselves, but a whole class's download has everyone.
    has_lost = 2 * len(earlier & {owner.number for owner in owners}) < len(earlier) <= 2 * len(new)
    is_other_class = has_lost and system is not System.FOLDER and len(new) > 1
    if is_other_class or gap > NEXT_TERM.total_seconds():
        raise CourseError(
            f"{len(new)} of this download's {len(owners)} students are not in the class whose work "
            f"is here. {NEW_TERM}"
        )


def check_class(before: Roster, after: Roster, people: Sequence[Student]) -> None:
    """`people` are a sheet's rows, as they stand in the roster `after` it is read."""
    places = [(assignment, folder) for assignment, work in after.work.items() for folder in work]
    known = before.from_lms | {member.id for place in places for member in after.members(*place)}
    found = sum(student.id in known for student in people)
    if len(before.from_lms) > 1 and 2 * found < min(len(people), len(before.from_lms)):
        raise CourseError(
            f"{len(people) - found} of this sheet's {len(people)} students are not in the class "
            f"whose records are here. {NEW_TERM}"
        )
