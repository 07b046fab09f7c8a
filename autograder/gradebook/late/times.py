"""Read dates and times. Like nbgrader's, the results are in UTC and carry no zone."""

import re
import warnings
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from dateutil import parser
from nbgrader.utils import parse_utc

from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.intake.choosing import TIMESTAMP

EXAMPLE = "2027-02-05 23:59 America/Vancouver"
ZONE_NAME = re.compile(r"\s+([A-Za-z_]+(?:/[\w+-]+)+|UTC)$")
YEAR_FIRST = re.compile(r"\d{4}\D?\d")


def zone_named(name: str, where: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise CourseError(f"{where}: {name!r} is no time zone, such as Europe/London.") from error


def parse_local(text: str, zone: tzinfo | None, where: str) -> datetime:
    """The time in the zone that `text` ends with, or else in `zone`."""

    def refusal(fault: str) -> CourseError:
        return CourseError(f"{where}: {text!r} {fault}. Write it like {EXAMPLE}.")

    if named := ZONE_NAME.search(text):
        zone = zone_named(named[1], where)
    bare = ZONE_NAME.sub("", text).strip()
    if re.search(r"(UTC|GMT) *[+-]", bare):  # dateutil would reverse the sign
        raise refusal("gives its zone in a form that programs read in opposite ways")
    try:
        with warnings.catch_warnings(action="error"):  # PST and the like, which dateutil would drop
            # Whatever the text leaves out or leaves open makes the two readings differ.
            first = parser.parse(bare, default=datetime(2000, 1, 1, 0))
            dayfirst = not YEAR_FIRST.match(bare)
            second = parser.parse(bare, default=datetime(2004, 3, 3, 1), dayfirst=dayfirst)
    except (ValueError, OverflowError, Warning) as error:
        raise refusal("is not a date and time in a known zone") from error
    if first.time() != second.time():
        raise refusal("has no time of day")
    if first != second or not re.search(r"\d{4}", bare):
        raise refusal("could be more than one date")
    if first.tzinfo is None and zone is None:
        raise refusal("has no time zone, and c.Deadlines.timezone is not set")
    return first if first.tzinfo else first.replace(tzinfo=zone)


def parse_time(text: str, zone: tzinfo | None, where: str) -> datetime:
    return parse_local(text, zone, where).astimezone(UTC).replace(tzinfo=None)


def parse_stamp(stamp: str | datetime | None) -> datetime | None:
    """nbgrader's `parse_utc`, but for its reading " -0800" as 800 seconds."""
    return parse_utc(re.sub(r" (?=[+-]\d{4}$)", "", stamp) if isinstance(stamp, str) else stamp)


def read_receipt(folder: Path) -> datetime | None:
    """When the work in `folder` was handed in, if nbgrader's exchange or `collect` noted it."""
    path = folder / TIMESTAMP
    text = path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""
    return parse_stamp(text) if text else None


def write_receipt(folder: Path, time: datetime) -> None:
    write_atomically(folder / TIMESTAMP, f"{time:%Y-%m-%d %H:%M:%S.%f} UTC")
