"""The options that `nbgrader_config.py` can set as `c.Deadlines.NAME`.

They are kept apart from `c.Probbook`, where a change has every submission run again.
"""

from datetime import datetime, tzinfo

from traitlets import Dict, Float, Unicode
from traitlets.config import Configurable

from autograder.gradebook.late.times import parse_local, zone_named


class Deadlines(Configurable):
    due = Dict(help="Due date by assignment, with its time zone.").tag(config=True)
    timezone = Unicode("", help="For times that name none.").tag(config=True)
    grace_minutes = Float(0, min=0, help="Lateness that costs nothing.").tag(config=True)
    percent_per_day = Float(0, min=0, max=100, help="Lost for each day begun.").tag(config=True)
    max_percent = Float(100, min=0, max=100, help="The most that is lost.").tag(config=True)

    def _usual_zone(self) -> tzinfo | None:
        return zone_named(self.timezone, "c.Deadlines.timezone") if self.timezone else None

    def due_date(self, assignment: str) -> datetime | None:
        if not (text := self.due.get(assignment)):
            return None
        return parse_local(str(text), self._usual_zone(), f"The due date of {assignment}")

    def zone(self, assignment: str) -> tzinfo | None:
        due = self.due_date(assignment)
        return self._usual_zone() or (due.tzinfo if due else None)
