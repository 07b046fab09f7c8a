"""Write the files that a command was asked for, and never over one that is not its own."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import digest, hash_of, write_atomically
from autograder.gradebook.late.extensions import FILE_NAME as EXTENSIONS
from autograder.gradebook.submissions import Submission


def _note(course: Course, path: Path) -> Path:
    """Holds the hash of what was last written to this path."""
    path, root = path.resolve(), course.root.resolve()
    name = path.relative_to(root) if path.is_relative_to(root) else path  # a course may move
    return course.state / "written" / digest(str(name))


def require_outside_records(course: Course, path: Path) -> None:
    records = [*course.private_folders(), course.root / EXTENSIONS, course.gradebook]
    records.append(course.root / course.layout.release_directory)
    if any(record and path.resolve().is_relative_to(record.resolve()) for record in records):
        raise CourseError(f"{path} is among the course's own records. Name another file.")


def require_free(course: Course, path: Path, *, is_usual: bool = False) -> None:
    """Refuse a path that holds anything but what probbook last wrote there.

    Where the command writes unless told otherwise `is_usual`, and may hold an earlier release's.
    """
    require_outside_records(course, path)
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    note = _note(course, path)
    if not path.is_file() or not (note.exists() or is_usual):
        raise CourseError(f"{path} exists, and probbook did not write it. Name another file.")
    if note.exists() and hash_of(path) not in note.read_text().split():
        raise CourseError(f"{path} has changed since probbook wrote it. Move it, or name another.")


def rewrite(path: Path, content: bytes, like: Path | None = None) -> None:
    """Keep the file's permissions, and any link to it. A new file gets those of `like`."""
    write_atomically(path.resolve(), content, like=path.resolve() if path.exists() else like)


def write_output(course: Course, path: Path, content: bytes, like: Path | None = None) -> None:
    # Both versions are noted first, so that a kill cannot leave a file that is taken for a user's.
    hashes = [hashlib.sha256(content).hexdigest(), *([hash_of(path)] if path.exists() else [])]
    write_atomically(_note(course, path), "\n".join(hashes))
    rewrite(path, content, like)


def _marks(everyone: Sequence[Submission]) -> str:
    return digest([(s.student, s.total, s.out_of, s.excused, len(s.members)) for s in everyone])


def note_export(course: Course, name: str, everyone: Sequence[Submission]) -> None:
    write_atomically(course.state / "exported" / name, _marks(everyone))


def is_exported(course: Course, name: str, everyone: Sequence[Submission]) -> bool:
    """Whether the last export had the marks as they now stand."""
    note = course.state / "exported" / name
    return note.exists() and note.read_text() == _marks(everyone)
