"""Work out how late a submission is and what that costs, from the marks as they now stand."""

import math
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import sqlalchemy as sql
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError

from autograder.course import CONFIG_NAME, Course, quiet_log
from autograder.errors import CourseError
from autograder.gradebook.database import ASSIGNMENT, SUBMISSION
from autograder.gradebook.late.deadlines import Deadlines
from autograder.gradebook.late.extensions import read_extensions

DAY_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Lateness:
    due: datetime | None = None  # in UTC, with any extension
    seconds: float = 0
    percent: float | None = None  # None where nbgrader's plugin sets the penalty
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook, as nbgrader keeps them

    @property
    def penalty(self) -> float:
        return sum(self.penalties.values())

    @property
    def length(self) -> str:
        days, minutes = divmod(math.ceil(self.seconds / 60), 24 * 60)
        parts = zip((days, *divmod(minutes, 60)), ("day", "hour", "minute"), strict=True)
        return " ".join(f"{count} {unit}{'s' * (count != 1)}" for count, unit in parts if count)


def _nbgraders_penalties(course: Course) -> AssignLatePenalties:
    sys.path.insert(0, str(course.home))  # nbgrader finds a course's own plugin there
    try:
        assigner = AssignLatePenalties(config=course.config, log=quiet_log())
        assigner.init_plugin()
    except (TraitError, ImportError) as error:
        raise CourseError(f"{CONFIG_NAME}: the late plugin cannot be used: {error}") from error
    finally:
        sys.path.remove(str(course.home))
    return assigner


class LatePolicy:
    def __init__(self, course: Course, assignment: str, db: sql.Connection) -> None:
        self.assignment, self.options = assignment, course.options(Deadlines)
        self.assigner = _nbgraders_penalties(course)
        plugin = self.assigner.plugin_inst
        self.has_plugin = (
            type(plugin) is not LateSubmissionPlugin or plugin.penalty_method != "none"
        )
        if self.has_plugin and self.options.percent_per_day:
            raise CourseError(
                f"{CONFIG_NAME} sets two late policies, c.Deadlines.percent_per_day and nbgrader's "
                "plugin. Keep one."
            )
        named = ASSIGNMENT.c.name == assignment
        granted = sql.select(SUBMISSION.c.student_id, SUBMISSION.c.extension).join(ASSIGNMENT)
        self.stored_due = db.scalar(sql.select(ASSIGNMENT.c.duedate).where(named))
        rows = db.execute(granted.where(named, SUBMISSION.c.extension.is_not(None)))
        self.granted: dict[str, timedelta] = {row.student_id: row.extension for row in rows}
        stated = self.options.due_date(assignment)
        self.due = stated.astimezone(UTC).replace(tzinfo=None) if stated else self.stored_due
        self.zone = self.options.zone(assignment)
        self.extensions = read_extensions(course, assignment, self.zone)

    def _due_for(self, student: str, aliases: Collection[str]) -> datetime | None:
        listed = [self.extensions[alias] for alias in sorted(aliases) if alias in self.extensions]
        extension = listed[0] if listed else None
        if isinstance(extension, datetime):
            return extension
        if self.due is None or extension is None:
            return self.due and self.due + self.granted.get(student, timedelta())
        # Count by the course's clocks, so that "2 days" still ends at 23:59 after they change.
        local = self.due.replace(tzinfo=UTC).astimezone(self.zone or UTC) + extension
        return local.astimezone(UTC).replace(tzinfo=None)

    def _by_plugin(self, student: str, notebook: str, score: float, seconds: float) -> float:
        names = {"assignment_id": self.assignment, "student_id": student, "notebook_id": notebook}
        vars(self.assigner).update(names)  # a plugin may read these from its parent
        try:
            penalty = self.assigner.plugin_inst.late_submission_penalty(student, score, seconds)
            return max(min(float(penalty or 0), score), 0)
        except Exception as error:
            raise CourseError(f"The late plugin failed for {student}: {error!r}") from error

    def lateness(
        self,
        student: str,
        aliases: Collection[str],
        time: datetime | None,
        scores: Mapping[str, float],
    ) -> Lateness:
        """`scores` are by notebook, with the points given by hand."""
        due, options = self._due_for(student, aliases), self.options
        seconds = max((time - due).total_seconds(), 0) if due and time else 0
        if seconds <= 60 * options.grace_minutes:
            return Lateness(due, seconds)
        if self.has_plugin:
            percent = None
            lost = {name: self._by_plugin(student, name, s, seconds) for name, s in scores.items()}
        else:
            days = math.ceil(seconds / DAY_SECONDS)
            percent = min(days * options.percent_per_day, options.max_percent)
            lost = {name: max(score, 0) * percent / 100 for name, score in scores.items()}
        return Lateness(due, seconds, percent, {name: p for name, p in lost.items() if p})
