"""Notice what a notebook is refused, even where it catches the error and carries on.

Nothing here enforces anything. Code that hides a refusal only loses its claim on a person's time.
"""

import errno
import os
import re
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import FrameType
from typing import Any

from autograder.sandbox.folders import Folders
from autograder.sandbox.refusals import Refusal, Refused

DENIED = re.compile(r"Permission denied|Operation not permitted|Function not implemented")
# Compiled libraries open files unseen, and word their errors as they please.
SHARED_FOLDER = re.compile(r"""["'\s=>](/tmp|/var/tmp|/dev/shm)\b""")
PROBED = ("/proc", "/sys")  # libraries look here to learn about the machine, and do without
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
ERROR_NUMBERS = {
    errno.EACCES: Refused.FILE,
    errno.EXDEV: Refused.FILE,
    errno.EPERM: Refused.SYSTEM_CALL,
    errno.ENOSYS: Refused.SYSTEM_CALL,
    errno.EMFILE: Refused.LIMIT,
    errno.EFBIG: Refused.LIMIT,
}


def _prefixes(paths: Iterable[object]) -> tuple[str, ...]:
    return tuple(f"{path}/" for path in paths)


def _top_folder(path: str) -> str:
    return "/" + path.lstrip("/").partition("/")[0]


def _is_from_colab(error: BaseException) -> bool:
    """Colab's calls do nothing here, so no drive is mounted and no file is uploaded."""
    return "google.colab" in sys.modules or "/content/" in str(getattr(error, "filename", ""))


class RefusalWatch:
    def __init__(self, folders: Folders, is_notebooks: Callable[[FrameType], bool]) -> None:
        self.log, self.is_notebooks = str(folders.refusals), is_notebooks
        self.writable = _prefixes([*folders.writable, folders.refusals, os.devnull])
        self.readable: tuple[str, ...] = ()
        self.searched = set(sys.path)  # Python tries these whenever it looks for a package
        self.noted: set[Refusal] = set()

    def note(self, kind: Refused, detail: str = "") -> None:
        if (refusal := Refusal(kind, detail)) not in self.noted:
            self.noted.add(refusal)
            with suppress(OSError), open(self.log, "ab") as log:  # noqa: PTH123
                log.write(refusal.to_line())

    def in_source(self, source: str) -> None:
        if self.readable and (found := SHARED_FOLDER.search(source)):
            self.note(Refused.FILE, found[1])

    def in_text(self, text: str) -> None:
        if DENIED.search(text) and not self.noted:
            self.note(Refused.FILE)

    def in_error(self, error: BaseException | None, depth: int = 10) -> None:
        if error is None or not depth:
            return
        if isinstance(error, ImportError):
            self.note(Refused.PACKAGE, str(error.name or "").partition(".")[0])
        elif isinstance(error, FileNotFoundError | LookupError | StopIteration) and _is_from_colab(
            error
        ):
            self.note(Refused.COLAB)
        elif isinstance(error, OSError) and error.errno in ERROR_NUMBERS and not self.noted:
            self.note(ERROR_NUMBERS[error.errno])
        with suppress(Exception):  # its text is the student's code too
            self.in_text(str(error))
        self.in_error(error.__cause__ or error.__context__, depth - 1)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        """As the last of Python's finders, this is asked only for modules that are missing."""
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals.get("__name__", "").startswith("importlib"):
            frame = frame.f_back
        if frame and self.is_notebooks(frame) and name.partition(".")[0] != "google":
            self.note(Refused.PACKAGE, name.partition(".")[0])
        return None

    def watch_access(self, readable: Iterable[object]) -> None:
        self.readable = _prefixes([*readable, *PROBED]) + self.writable
        handlers: dict[str, Callable[..., object]] = {
            "open": lambda path, mode, flags: self._path(path, writing=bool(flags & WRITING)),
            "os.listdir": lambda path: self._path(path, writing=False),
            "os.scandir": lambda path: self._path(path, writing=False),
            "os.mkdir": lambda path, *_: None if os.access(path, os.F_OK) else self._path(path),
            "os.rename": lambda old, new, *_: self._path(new),
            "os.remove": lambda path, *_: self._path(path),
            "os.symlink": lambda target, path, *_: self._path(path),
            "sqlite3.connect": self._path,
            "socket.__new__": self._socket,
            "socket.getaddrinfo": lambda *_: self.note(Refused.NETWORK),
            "socket.gethostbyname": lambda *_: self.note(Refused.NETWORK),
        }

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                with suppress(OSError, TypeError, ValueError):  # the call reports its own
                    handlers[event](*arguments)
            elif event in ("os.chmod", "os.utime"):
                self._mode(arguments[0], arguments[1], arguments[-1])

        sys.addaudithook(hook)

    def _path(self, path: Any, writing: bool = True) -> None:
        allowed = self.writable if writing else self.readable
        path = os.path.abspath(os.fsdecode(path))  # noqa: PTH100
        if f"{path}/".startswith(allowed) or f"{os.path.realpath(path)}/".startswith(allowed):
            return
        if not writing and path in self.searched:
            return
        if os.access(path.rpartition("/")[0] + "/" if writing else path, os.F_OK):
            self.note(Refused.FILE, _top_folder(path))

    def _mode(self, path: Any, wanted: object, folder: int) -> None:
        # The kernel is told to let these calls pass, but `Path.touch` needs to hear of no file.
        os.stat(path, dir_fd=None if folder < 0 else folder, follow_symlinks=isinstance(path, int))
        # Libraries copy modes with every file, and nothing depends on that.
        caller = sys._getframe(2)
        is_pathlib = caller.f_globals.get("__name__", "").startswith("pathlib")
        caller = caller.f_back if is_pathlib and caller.f_back else caller
        if wanted is not None and self.is_notebooks(caller):
            self.note(Refused.FILE_MODE)

    def _socket(self, made: object, family: int, *rest: object) -> None:
        if sys._getframe(2).f_locals.get("fileno") is None:  # else it is one of a pair
            self.note(Refused.SOCKET if family == socket.AF_UNIX else Refused.NETWORK)
