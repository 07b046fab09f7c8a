"""The life of one sandbox: confine itself, then answer requests until it is killed."""

import os
import pickle
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder import limits
from autograder.sandbox import wire
from autograder.sandbox.failures import Failure
from autograder.sandbox.interpreter import Interpreter
from autograder.sandbox.shell import Shell

Confine = Callable[[Path], int | None]


def _move_in(folder: Path) -> None:
    os.chdir(folder)
    (folder / ".tmp").mkdir(exist_ok=True)
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder / ".tmp")
    os.environ["HOME"] = str(folder)
    sys.path.insert(0, "")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    os.close(nowhere)


def serve(shell: Shell, confine: Confine | None, folder: Path, link: int, progress: int) -> None:
    channel = socket.socket(fileno=link)
    pid = os.getpid()
    try:
        os.setsid()
        _move_in(folder)
        listeners = [listener] if confine and (listener := confine(folder)) else []
    except Exception as error:
        channel.sendall(wire.encode({"unconfined": f"{type(error).__name__}: {error}"}))
        return
    socket.send_fds(channel, [wire.encode({"pid": pid})], listeners)
    for listener in listeners:
        os.close(listener)

    interpreter = Interpreter(shell, progress)
    requests = channel.makefile("rb")

    def answer(size: int) -> bytes:
        ticket, method, arguments = pickle.loads(requests.read(size))
        reply: dict[str, Any] = getattr(interpreter, method)(**arguments)
        with suppress(OverflowError, ValueError):  # the latter is an integer with too many digits
            if len(payload := wire.encode(reply | {"ticket": ticket})) <= limits.RESULT_BYTES:
                return payload
        return wire.encode({"failure": Failure.TOO_LARGE, "ticket": ticket})

    while header := requests.read(wire.HEADER.size):
        payload = answer(*wire.HEADER.unpack(header))
        if os.getpid() != pid:  # the cell forked, and this is the copy
            return
        channel.sendall(wire.frame(payload))
