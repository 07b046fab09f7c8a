"""Refuse a download that belongs to another assignment."""

from collections import Counter

from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.roster import Student, System
from autograder.intake.choosing import NOTEBOOK
from autograder.lms.download import Download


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


def check_participants(name: str, roster: dict[str, Student], download: Download) -> None:
    known = [enrolled for enrolled in roster.values() if enrolled.system is System.MOODLE]
    owners = {upload.owner for upload in download.uploads if upload.owner.system is System.MOODLE}
    if {enrolled.number for enrolled in known}.isdisjoint(owner.number for owner in owners):
        shared = {enrolled.name for enrolled in known} & {owner.name for owner in owners}
        if len(shared) > 1:
            raise CourseError(
                f"{min(shared)} and others have other participant ids than when {name} was last "
                "collected, so this download is another Moodle assignment's. If it is right, add "
                "--force."
            )
