"""The markers, each known by the secret in their link. Only its digest is stored."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sql

from autograder.files import digest
from autograder.formgrader.refusals import NotAllowedError, RefusedError
from autograder.gradebook.hand_marks import MARKING

LONGEST_NAME = 60
MARKER = sql.Table(
    "probbook_marker",
    MARKING,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("name", sql.Text, nullable=False),
    sql.Column("token", sql.String(64), nullable=False, unique=True),
    sql.Column("is_owner", sql.Boolean, nullable=False),
    sql.Column("added", sql.Text, nullable=False),
    sql.Column("revoked", sql.Text),
)


@dataclass(frozen=True)
class Marker:
    id: int
    name: str
    is_owner: bool  # started the server, and so manages the team
    added: str
    revoked: str | None

    def require_owner(self) -> None:
        if not self.is_owner:
            raise RefusedError("Only the person who started the marking page can do that.")


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def _markers(db: sql.Connection, *conditions: sql.ColumnElement[bool]) -> list[Marker]:
    rows = db.execute(MARKER.select().where(*conditions).order_by(MARKER.c.id))
    return [Marker(row.id, row.name, row.is_owner, row.added, row.revoked) for row in rows]


def read_team(db: sql.Connection) -> list[Marker]:
    return _markers(db, ~MARKER.c.is_owner)


def add_marker(db: sql.Connection, name: str, *, is_owner: bool = False) -> str:
    """Return the secret of the new link."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise RefusedError(f"A marker needs a name, of at most {LONGEST_NAME} characters.")
    active = _markers(db, MARKER.c.revoked.is_(None))
    if not is_owner and name.casefold() in {marker.name.casefold() for marker in active}:
        raise RefusedError(f"{name} has a link already. Revoke it first, or use another name.")
    token = secrets.token_hex(24)
    row = {"name": name, "token": digest(token), "is_owner": is_owner, "added": now()}
    db.execute(MARKER.insert(), row)
    return token


def identify(db: sql.Connection, token: str) -> Marker:
    for marker in _markers(db, MARKER.c.token == digest(token)):
        if marker.revoked:
            raise NotAllowedError("This link has been revoked. Ask for a new one.")
        return marker
    raise NotAllowedError(
        "Open the link that you were sent, or the one that `probbook formgrader` last printed."
    )


def revoke(db: sql.Connection, marker: int) -> None:
    db.execute(MARKER.update().filter_by(id=marker, revoked=None), {"revoked": now()})


def end_owners_link(db: sql.Connection, token: str) -> None:
    """Those of killed servers go too. They lasted so that open pages could finish saving."""
    for owner in _markers(db, MARKER.c.token == digest(token)):
        db.execute(MARKER.delete().where(MARKER.c.is_owner, MARKER.c.id <= owner.id))
