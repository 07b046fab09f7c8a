"""Work out how late a submission is and what that costs, from the marks as they now stand."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import sqlalchemy as sql
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError

from autograder.course import CONFIG_NAME, Course, quiet_log
from autograder.errors import CourseError
from autograder.gradebook.attempts import Attempt, System
from autograder.gradebook.database import ASSIGNMENT, SUBMISSION
from autograder.gradebook.late.deadlines import Deadlines
from autograder.gradebook.late.extensions import by_student, read_extensions
from autograder.gradebook.roster import Roster

DAY_SECONDS = 24 * 3600
NEXT_TERM = timedelta(days=100)  # a date that has moved further than this is another term's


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
    def __init__(self, course: Course, assignment: str, db: sql.Connection, roster: Roster) -> None:
        self.roster = roster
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
        extensions = read_extensions(course, assignment, self.zone)
        self.extensions, self.unmatched = by_student(extensions, roster, assignment)
        for each in extensions:
            if self.due and isinstance(each.until, datetime) and self.due - each.until > NEXT_TERM:
                raise CourseError(
                    f"{each.where}: this extension ends on {each.until:%Y-%m-%d}, long before "
                    f"{assignment} is due on {self.due:%Y-%m-%d}. Is the year right?"
                )
        if self.due and self.stored_due and self.due - self.stored_due > NEXT_TERM:
            latest = sql.select(sql.func.max(SUBMISSION.c.timestamp)).join(ASSIGNMENT).where(named)
            if (last := db.scalar(latest)) and abs(last - self.stored_due) < NEXT_TERM:
                raise CourseError(
                    f"{assignment} is now due on {self.due:%Y-%m-%d}, but the work here was due on "
                    f"{self.stored_due:%Y-%m-%d}. To archive that term: probbook new-term NAME. To "
                    f"move the date for this class: nbgrader db assignment add {assignment} "
                    f"--duedate='{self.due} UTC'"
                )

    def _extended(self, until: datetime | timedelta) -> datetime | None:
        if isinstance(until, datetime):
            return until
        if self.due is None:
            return None
        # Count by the course's clocks, so that "2 days" still ends at 23:59 after they change.
        local = self.due.replace(tzinfo=UTC).astimezone(self.zone or UTC) + until
        return local.astimezone(UTC).replace(tzinfo=None)

    def _due_for(self, student: str) -> datetime | None:
        """The latest date that applies. A group has the longest of its members' extensions."""
        name, roster = self.assignment, self.roster
        people = [roster.owner(name, student), *roster.members(name, student)]
        listed = [each for person in people for each in self.extensions.get(person.id, ())]
        # The due date may have moved past an extension, which must not then cost anything.
        dates = [self.due, *(self._extended(extension.until) for extension in listed)]
        if self.due and all(extension.is_for_all for extension in listed):
            dates.append(self.due + self.granted.get(student, timedelta()))
        return max(filter(None, dates), default=None)

    def _by_plugin(self, student: str, notebook: str, score: float, seconds: float) -> float:
        names = {"assignment_id": self.assignment, "student_id": student, "notebook_id": notebook}
        vars(self.assigner).update(names)  # a plugin may read these from its parent
        try:
            penalty = self.assigner.plugin_inst.late_submission_penalty(student, score, seconds)
            return max(min(float(penalty or 0), score), 0)
        except Exception as error:
            raise CourseError(f"The late plugin failed for {student}: {error!r}") from error

    def wants_time(self, attempt: Attempt | None, due: datetime | None) -> bool:
        """Whether work that came without a time, after work that had one, could lose points."""
        has_penalty = self.has_plugin or (self.options.percent_per_day and self.options.max_percent)
        if not (has_penalty and due and attempt) or attempt.not_before is None:
            return False
        limit = due.replace(tzinfo=UTC).timestamp() + 60 * self.options.grace_minutes
        if attempt.system is System.CANVAS and not attempt.reasons:
            return attempt.late or attempt.not_before > limit
        return max(attempt.not_before, attempt.modified, attempt.collected) > limit

    def lateness(
        self, student: str, time: datetime | None, scores: Mapping[str, float]
    ) -> Lateness:
        """`scores` are by notebook, with the points given by hand."""
        due, options = self._due_for(student), self.options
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
