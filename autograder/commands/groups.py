"""`probbook groups`: say who hands in an assignment together."""

import unicodedata
from argparse import Namespace
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from autograder.commands.adjusting import renew, require_reason
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook.roster import Groups, Roster, read_roster, write_roster
from autograder.gradebook.safekeeping import changing
from autograder.gradebook.students import group_key
from autograder.table import plain_id, read_columns
from autograder.terminal import print_lines, section

# The other titles are those of Canvas's export and import (its doc/api/group_category_csv.md).
COLUMNS = ("group|group_name", "student|canvas_user_id|login_id|user_id")
IDS = ("canvas_group_id|group_id", "canvas_user_id")


def _read(path: Path, roster: Roster, name: str) -> dict[str, list[str]]:
    groups: dict[str, str] = {}
    spelt: dict[str, str] = {}  # "team 1" is "Team 1"
    for where, (group, who, group_id, canvas_id) in read_columns(path, COLUMNS, IDS):
        if group_id and not group:
            raise CourseError(f"{where}: group {group_id} has no name. Fill it in.")
        if group:  # Canvas also lists those who are in none
            # This column's number is Canvas's, even if it is also someone's SIS id.
            known = roster.on_canvas(plain_id(who)) if who == canvas_id else None
            student = known or roster.find(who, name, where)
            group = spelt.setdefault(group_key(group), unicodedata.normalize("NFC", group))
            if groups.setdefault(student.id, group) != group:
                raise CourseError(f"{where}: {student.label} is in {groups[student.id]} already.")
    members = defaultdict(list)
    for id_, group in groups.items():
        members[group].append(id_)
    if not members:
        raise CourseError(f"{path} puts no one in a group.")
    return dict(members)


def run(course: Course, arguments: Namespace) -> int:
    name, reason = arguments.assignment, require_reason(arguments)
    course.require(name)
    if bool(arguments.file) == arguments.undo:
        raise CourseError("Name a file of groups, or else --undo.")
    with changing(course, f"groups {name}"):
        roster = read_roster(course)
        members = _read(arguments.file, roster, name) if arguments.file else {}
        roster = replace(roster, groups=roster.groups | {name: Groups(members, reason)})
        write_roster(course, roster)
        renew(course, name, roster)
    work = {
        group: sorted({f for id_ in ids for f in roster.folders(name, roster.students[id_])})
        for group, ids in members.items()
    }
    twice = [
        f"{group}: {', '.join(folders)}" for group, folders in work.items() if len(folders) > 1
    ]
    lines = [f"{group}: {', '.join(ids)}" for group, ids in members.items()]
    lines += section(
        "Handed in twice. Move the folder that should not count out of submitted/", twice
    )
    print_lines([*lines, "", f"{name} has {len(members)} groups."])
    return int(bool(twice))
