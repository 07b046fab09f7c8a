"""Sort a download's files into each student's attempts, and say why any file is left out."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum

from autograder import limits
from autograder.files import digest
from autograder.gradebook.roster import Roster
from autograder.intake.choosing import NOTEBOOK, RECEIPTS
from autograder.lms import archives
from autograder.lms.archives import Allowance, ArchiveError, Member, inner_members
from autograder.lms.names import (
    Claim,
    Owner,
    Parts,
    folder_claims,
    is_zip,
    lms_claims,
    shared_folders,
)

REPEAT = re.compile(r"-[0-9]+(?=\.\w+$)")  # what Canvas adds to a name that it has seen before
LONGEST_PART, LONGEST_PATH = 255, 700  # bytes


class Fate(StrEnum):
    """What became of a file in a download. The first five are also said of a student's work."""

    NEW = "new"
    REPLACED = "resubmitted"
    UNCHANGED = "unchanged"
    OLDER = "older"
    HELD = "held back"
    LITTER = "litter"
    UNPACKED = "unpacked"
    NOT_UNPACKED = "not unpacked"
    LEFT_OUT = "left out"


@dataclass(frozen=True, order=True)
class FileFate:
    label: str
    fate: Fate
    detail: str = ""

    @property
    def in_words(self) -> str:
        return f"{self.fate}: {self.detail}" if self.detail else self.fate


@dataclass
class Upload:
    """One student's files from one download."""

    owner: Owner
    claims: list[tuple[Claim, Member]] = field(default_factory=list)

    @property
    def attachment(self) -> int:
        return max(claim.attachment for claim, _ in self.claims)

    @property
    def modified(self) -> float:
        return max(member.modified for _, member in self.claims)

    @property
    def batch(self) -> Parts:
        return self.claims[0][0].batch

    @property
    def is_zipped(self) -> bool:
        return all(member.is_zipped for _, member in self.claims)

    @property
    def attachments(self) -> dict[str, str]:
        """The name of each file, by Canvas's id."""
        return {
            str(claim.attachment): claim.path[0] for claim, _ in self.claims if claim.attachment
        }

    @property
    def late(self) -> bool:
        return max((claim.attachment, claim.late) for claim, _ in self.claims)[1]


@dataclass
class Work:
    """An upload's files, unpacked and read."""

    contents: dict[Parts, bytes] = field(default_factory=dict)
    labels: dict[Parts, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        files = sorted(self.contents.items())
        return digest([(path, hashlib.sha256(data).hexdigest()) for path, data in files])


class Download:
    def __init__(
        self,
        members: list[Member],
        released: Sequence[str],
        roster: Roster,
        owner: Owner | None = None,
    ) -> None:
        """`released` names the files that students were given. With an `owner`, all are theirs."""
        self.released, self.roster = released, roster
        self.fates: list[FileFate] = []
        self.allowance = Allowance(archives.DOWNLOAD_BYTES, archives.DOWNLOAD_FILES)
        self.allowance.spend(members)
        members = self._unwrapped(self._usable(members))
        paths = [member.parts for member in members]
        notebooks = [name for name in released if NOTEBOOK.search(name)]
        claims: Sequence[Claim | None] = (
            [Claim(owner, path) for path in paths]
            if owner
            else lms_claims(paths, roster) or folder_claims(paths, notebooks)
        )
        uploads: dict[tuple[object, Parts], Upload] = {}
        for claim, member in zip(claims, members, strict=True):
            if claim is None:
                self.fates.append(FileFate(member.label, Fate.LEFT_OUT, "its name is no student's"))
            elif claim.doubt:
                self.fates.append(FileFate(member.label, Fate.LEFT_OUT, claim.doubt))
            else:
                upload = uploads.setdefault((claim.owner.key, claim.batch), Upload(claim.owner))
                upload.claims.append((claim, member))
        self.uploads = sorted(uploads.values(), key=lambda u: (u.attachment, u.modified))

    def _usable(self, members: list[Member]) -> list[Member]:
        usable = []
        for member in members:
            if member.is_litter:
                self.fates.append(FileFate(member.label, Fate.LITTER))
            elif member.is_link:
                self.fates.append(FileFate(member.label, Fate.LEFT_OUT, "it is a link, not a file"))
            else:
                usable.append(member)
        return usable

    def _unwrapped(self, members: list[Member], depth: int = 1) -> list[Member]:
        """Open the zips that are whole downloads, as opposed to one student's work."""
        paths = [member.parts for member in members]
        claims = lms_claims(paths, self.roster) or [None] * len(members)
        found = []
        for claim, member in zip(claims, members, strict=True):
            inner: list[Member] = []
            if not claim and is_zip(member.parts[-1]) and depth < archives.ZIP_DEPTH:
                with suppress(ArchiveError):  # then it is reported as a student's, or as no one's
                    inner = inner_members(member)
            if not inner or not lms_claims(
                [entry.parts for entry in inner if not entry.is_litter], self.roster
            ):
                found.append(member)
                continue
            self.allowance.spend(inner)
            self.fates.append(FileFate(member.label, Fate.UNPACKED))
            inner = [replace(entry, parts=member.parts + entry.parts) for entry in inner]
            found += self._unwrapped(self._usable(inner), depth + 1)
        return found

    def _original_name(self, claim: Claim) -> Parts:
        """A notebook is found under any name, but a module or a data file is not."""
        name, plain = claim.path[0], REPEAT.sub("", claim.path[0])
        is_renamed = name not in self.released and (plain in self.released or plain.endswith(".py"))
        return (plain, *claim.path[1:]) if claim.attachment and is_renamed else claim.path

    def _opened(self, member: Member, room: Allowance, depth: int) -> Iterator[Member]:
        """The member itself, or what it holds if it is a zip of the student's work."""
        name = member.parts[-1]
        if not is_zip(name) or name in self.released:
            yield member
            return
        try:
            if depth > archives.ZIP_DEPTH:
                raise ArchiveError(f"lies within more than {archives.ZIP_DEPTH} zips")
            inner = inner_members(member)
            if not any(NOTEBOOK.search(e.parts[-1]) or is_zip(e.parts[-1]) for e in inner):
                yield member  # data, which the notebook may open by this name
                return
            self.allowance.check(inner)
            room.spend(inner)
            self.allowance.spend(inner)
            inner = [replace(entry, read=_held(entry.read())) for entry in inner]
        except ArchiveError as error:
            self.fates.append(FileFate(member.label, Fate.NOT_UNPACKED, f"it {error}"))
            yield member
            return
        self.fates.append(FileFate(member.label, Fate.UNPACKED))
        inner = self._usable(inner)
        skip = shared_folders([entry.parts for entry in inner])
        for entry in inner:
            moved = replace(entry, parts=member.parts[:-1] + entry.parts[skip:])
            yield from self._opened(moved, room, depth + 1)

    def _files(self, upload: Upload) -> list[Member]:
        """Latest first, since the first to claim a name keeps it."""
        room = Allowance(limits.SUBMISSION_BYTES, limits.SUBMISSION_FILES)
        files: list[Member] = []
        for claim, member in sorted(upload.claims, key=lambda pair: -pair[0].attachment):
            try:
                room.spend([member])
            except ArchiveError as error:
                self.fates.append(FileFate(member.label, Fate.LEFT_OUT, f"the submission {error}"))
                continue
            files += self._opened(replace(member, parts=self._original_name(claim)), room, 1)
        skip = shared_folders([file.parts for file in files])
        return [replace(file, parts=file.parts[skip:]) for file in files]

    def leave_out(self, upload: Upload, why: str) -> None:
        self.fates += [FileFate(member.label, Fate.LEFT_OUT, why) for _, member in upload.claims]

    def read(self, upload: Upload) -> Work:
        work = Work()
        taken: dict[Parts, str] = {}  # without case, which macOS ignores
        folders: dict[Parts, str] = defaultdict(str)
        for file in self._files(upload):
            path = tuple(part.casefold() for part in file.parts)
            parents = [path[:end] for end in range(1, len(path))]
            sizes = [len(part.encode(errors="replace")) for part in file.parts]
            rival = next(filter(None, [*map(taken.get, [path, *parents]), folders[path]]), None)
            if path[0] in RECEIPTS:
                fault = "a submission may not state its own time or secret"
            elif ".." in path or "." in path:
                fault = "its name is not a file's"
            elif max(sizes) > LONGEST_PART or sum(sizes) + len(sizes) > LONGEST_PATH:
                fault = "its name is too long"
            elif rival:
                fault = f"{rival} takes its place"
            else:
                work.contents[file.parts], work.labels[file.parts] = file.read(), file.label
                taken[path] = file.label
                folders |= dict.fromkeys(parents, file.label)
                continue
            self.fates.append(FileFate(file.label, Fate.LEFT_OUT, fault))
        return work


def _held(data: bytes) -> Callable[[], bytes]:
    return lambda: data
