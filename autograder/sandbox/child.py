"""The life of one sandbox: confine itself, then answer requests until it is killed."""

import multiprocessing.process
import os
import pickle
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from autograder import limits
from autograder.sandbox import wire
from autograder.sandbox.failures import Failure
from autograder.sandbox.folders import Folders
from autograder.sandbox.interpreter import Interpreter
from autograder.sandbox.kernel.notebook import Notebook
from autograder.sandbox.kernel.shell import Shell
from autograder.sandbox.policy import Policy
from autograder.sandbox.refusals import LOG_VARIABLE

Confine = Callable[[Folders], int | None]


def _move_in(folders: Folders) -> None:
    os.chdir(folders.work)
    multiprocessing.process.ORIGINAL_DIR = str(folders.work)  # type: ignore[attr-defined]
    tempfile.tempdir = str(folders.temporary)
    os.environ.update(HOME=str(folders.home), TMPDIR=tempfile.tempdir, PWD=str(folders.work))
    os.environ[LOG_VARIABLE] = str(folders.refusals)
    del os.environ["MPLCONFIGDIR"]  # it is closed from here on
    sys.dont_write_bytecode = True
    sys.path.insert(0, "")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.close(nowhere)


def serve(
    shell: Shell,
    policy: Policy,
    confine: Confine | None,
    folders: Folders,
    link: int,
    progress: int,
) -> None:
    channel = socket.socket(fileno=link)
    pid = os.getpid()
    try:
        os.setsid()
        _move_in(folders)
        listeners = [listener] if confine and (listener := confine(folders)) else []
    except Exception as error:
        channel.sendall(wire.encode({"unconfined": f"{type(error).__name__}: {error}"}))
        return
    interpreter = Interpreter(Notebook(shell, policy, folders, progress))
    socket.send_fds(channel, [wire.encode({"pid": pid})], listeners)
    for listener in listeners:
        os.close(listener)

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
