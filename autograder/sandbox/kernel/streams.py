"""A notebook's standard streams: what Python prints, and what other programs and C code write."""

import fcntl
import io
import os
import tempfile
from collections.abc import Callable

from autograder import limits

Listener = Callable[[str, str], None]  # takes a stream's name and its text
DESCRIPTORS = {"stdout": 1, "stderr": 2}


class Descriptors:
    """Descriptors 1 and 2, led into files. A pipe would block its writer once it was full."""

    def __init__(self, listener: Listener) -> None:
        self.listener, self.pid = listener, os.getpid()
        self.files = {}
        for name, descriptor in DESCRIPTORS.items():
            with tempfile.TemporaryFile() as file:
                fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
                os.dup2(file.fileno(), descriptor)
                self.files[name] = os.dup(descriptor)

    def drain(self) -> None:
        for name, file in self.files.items():
            if size := os.lseek(file, 0, os.SEEK_END):
                # One more than can be shown, so that the cut is noticed; and a verdict comes last.
                most = limits.CELL_TEXT_CHARACTERS + 1
                written = os.pread(file, most, 0) + os.pread(file, most, max(most, size - most))
                os.ftruncate(file, 0)
                self.listener(name, written.decode(errors="replace"))


class Stream(io.TextIOBase):
    encoding = "UTF-8"

    def __init__(self, name: str, descriptors: Descriptors, listener: Listener) -> None:
        self.name, self.descriptors, self.listener = name, descriptors, listener

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if os.getpid() != self.descriptors.pid:  # a pool's worker
            os.write(self.fileno(), text.encode(errors="replace"))
        else:
            self.listener(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return self.descriptors.files[self.name]

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Later cells still need it."""
