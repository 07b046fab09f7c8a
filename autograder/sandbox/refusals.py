"""What a notebook was refused here, which might have worked where it was written."""

import os
import re
from dataclasses import dataclass
from enum import StrEnum

LOG_VARIABLE = "PROBBOOK_REFUSALS"  # names the file in which any process of a sandbox notes one
LOG_BYTES = 2**16
DETAIL = re.compile(r"[\w./+-]{1,60}")


class Refused(StrEnum):
    PACKAGE = "a package is missing here, or is of another version"
    INSTALL = "an installation was skipped"
    COLAB = "it needs files that were on Colab"
    FILE = "the sandbox denied access to a file or folder"
    FILE_MODE = "the sandbox ignored a change to a file's mode or times"
    NETWORK = "the sandbox has no network"
    SOCKET = "the sandbox denied a connection between processes"
    SYSTEM_CALL = "the sandbox denied a system call"
    COMMAND = "a command failed here, or is missing"
    LIMIT = "it passed the sandbox's limit on memory, disk or processes"
    PARALLEL = "it ran out of time while it had several processes"


@dataclass(frozen=True, order=True)
class Refusal:
    kind: Refused
    detail: str = ""  # a package, a command or a top folder

    def in_words(self, source: str) -> str:
        """A sandbox wrote the detail, so it is given only if the student's `source` has it."""
        return (
            f"{self.kind} ({self.detail})" if self.detail and self.detail in source else self.kind
        )

    def to_line(self) -> bytes:
        return f"{self.kind.name} {self.detail}\n".encode(errors="replace")


def read_log(descriptor: int) -> set[Refusal]:
    """Take what has been noted since the last reading."""
    if not (logged := os.pread(descriptor, LOG_BYTES, 0)):
        return set()
    os.ftruncate(descriptor, 0)
    lines = (line.partition(" ") for line in logged.decode(errors="replace").splitlines())
    return {
        Refusal(Refused[kind], detail if DETAIL.fullmatch(detail) else "")
        for kind, _, detail in lines
        if kind in Refused.__members__
    }
