"""Decide, for each upload, whether it replaces the work that is here, and when it was handed in."""

import time as clock
from dataclasses import replace
from datetime import UTC, datetime

from autograder.course import Course
from autograder.gradebook.attempts import Attempt, Delivery, System, read_attempts
from autograder.gradebook.late.times import read_receipt
from autograder.intake.choosing import RECEIPTS, SECRET
from autograder.lms.archives import folder_members
from autograder.lms.download import Fate, Upload, Work
from autograder.lms.submission_times import Times

TAKEN = (Fate.NEW, Fate.REPLACED)


def _seconds(time: datetime | None) -> float:
    return time.replace(tzinfo=UTC).timestamp() if time else 0


class Taker:
    def __init__(
        self, course: Course, name: str, times: Times | None, *, force: bool, is_asked_for: bool
    ) -> None:
        """`is_asked_for`: a person has named the student, so the work counts whatever its date."""
        self.course, self.name, self.force, self.is_asked_for = course, name, force, is_asked_for
        self.attempts, self.delivery = read_attempts(course, name), Delivery(course, name)
        self.receipts: dict[str, datetime | None] = {}  # as they will stand
        self.moved_times: dict[str, tuple[datetime, datetime]] = {}
        self.times = times
        self.had_times = any(a.handed_in and not a.reasons for a in self.attempts.values())

    def _as_it_stands(self, student: str, upload: Upload) -> Attempt:
        owner, folder = upload.owner, self.course.submitted(self.name, student)
        attempt = self.attempts.get(student) or Attempt(owner.system, owner.number, owner.name)
        if student in self.receipts:  # met before in this download
            return attempt
        if not folder.exists():
            self.receipts[student] = None
            # The time went with the folder, and is wanted again.
            floor = attempt.handed_in - 1 if attempt.handed_in else attempt.not_before
            return replace(attempt, digest="", not_before=floor)
        try:
            time = self.receipts[student] = read_receipt(folder)
        except (ValueError, OverflowError):  # `grade` reports it, and a time given now mends it
            time = self.receipts[student] = None
        if student not in self.attempts:  # put there by hand or by nbgrader's exchange
            files = [m for m in folder_members(folder) if not (m.is_link or m.is_litter)]
            work = Work({m.parts: m.read() for m in files if m.parts[0] not in RECEIPTS})
            attempt = replace(attempt, digest=work.digest, seen=[work.digest])
        if student not in self.attempts or (folder / SECRET).exists():
            attempt = replace(attempt, modified=max(attempt.modified, _seconds(time)))
        return attempt

    def _fate(
        self,
        old: Attempt,
        upload: Upload,
        digest: str,
        date: float,
        is_later: bool | None,
        reason: str,
    ) -> Fate:
        """`date` is the download's. `is_later` is what the times of submission say, if known."""
        is_seen = digest in old.seen
        if not old.digest:
            return Fate.NEW
        if digest == old.digest:
            return Fate.UNCHANGED
        if self.is_asked_for:
            return Fate.REPLACED
        if old.reasons and not reason:
            return Fate.OLDER if is_seen or 0 < upload.attachment <= old.attachment else Fate.HELD
        if self.force or (reason and not old.reasons and not is_seen):
            return Fate.REPLACED
        if upload.attachment and old.attachment and upload.attachment != old.attachment:
            return Fate.REPLACED if upload.attachment > old.attachment else Fate.OLDER
        if not is_seen:
            return Fate.OLDER if upload.modified < old.modified else Fate.REPLACED
        # Either the student has gone back to an earlier file, or this is an earlier download.
        newest = max(old.as_of, old.modified)
        if upload.owner.system is not System.MOODLE or date < newest:
            return Fate.OLDER
        if is_later or (date > newest and upload.is_zipped):
            return Fate.REPLACED
        # Unpacking or copying a download can make its dates new.
        return Fate.HELD if date > newest and is_later is None else Fate.OLDER

    def _is_time_expected(self, new: Attempt, fate: Fate) -> bool:
        """Whether the class has times, so that work without one must not pass as punctual."""
        if new.system is System.CANVAS:
            return new.late and bool(self.times or self.had_times)
        # A table of one's own may list the late alone, but a worksheet has everyone who handed in.
        return fate in TAKEN and (bool(self.times.worksheet) if self.times else self.had_times)

    def _set_time(self, student: str, new: Attempt, time: datetime | None) -> Attempt:
        if time is None or not (self.is_asked_for or _seconds(time) > (new.not_before or 0)):
            return new  # a time no later than the last attempt's is that attempt's
        if (before := self.receipts[student]) != time:
            self.receipts[student] = self.delivery.times[student] = time
            self.moved_times |= {student: (before, time)} if before else {}
        return replace(new, handed_in=_seconds(time), not_before=None)

    def take(
        self,
        student: str,
        upload: Upload,
        work: Work,
        date: float,
        time: datetime | None,
        reason: str,
    ) -> Fate:
        """A `reason` says why the work did not come through the LMS."""
        old, digest, owner = self._as_it_stands(student, upload), work.digest, upload.owner
        before = self.receipts[student]
        is_later = time > before if time and before else None
        fate = self._fate(old, upload, digest, date, is_later, reason)
        new = replace(old, seen=list(dict.fromkeys([*old.seen, digest])))
        if fate in TAKEN:
            self.delivery.stage(student, work.contents, counts=True)
            self.delivery.times.pop(student, None)
            self.receipts[student] = None
            last_time = _seconds(before) if before else old.not_before
            new = replace(
                new,
                digest=digest,
                modified=upload.modified,
                as_of=date,
                collected=clock.time(),
                handed_in=None,
                not_before=None
                if self.force and time
                else (last_time or 0 if reason else last_time),
            )
        elif fate is not Fate.UNCHANGED:
            if digest not in old.seen:
                self.delivery.stage(student, work.contents, counts=False)
            self.attempts[student] = new
            return fate
        if reason and (fate in TAKEN or self.is_asked_for):
            new = replace(new, reasons=list(dict.fromkeys([*old.reasons, reason])))
        elif not reason and (fate in TAKEN or upload.attachment >= old.attachment):
            new = replace(
                new,
                system=owner.system,
                number=owner.number,
                name=owner.name,
                attachment=upload.attachment,
                uploads=upload.attachments,
                late=upload.late,
                as_of=max(new.as_of, date if upload.is_zipped else 0),
                reasons=[] if fate in TAKEN or self.is_asked_for else old.reasons,
            )
        # The LMS's time is not that of work that came by email.
        is_its_time = reason or (not new.reasons and upload.attachment >= new.attachment)
        new = self._set_time(student, new, time if is_its_time else None)
        if not self.receipts[student] and self._is_time_expected(new, fate):
            new = replace(new, not_before=new.not_before or 0)
        self.attempts[student] = new
        return fate

    def commit(self) -> None:
        self.delivery.commit(self.attempts)
