"""The process that imports the heavy libraries once, and forks every sandbox.

It starts afresh with a bare environment and is only ever told module and folder names, so a
child's memory holds no solution, expected value or other student's work.
"""

import gc
import importlib
import multiprocessing.context
import os
import pickle
import select
import shutil
import signal
import socket
import sys
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path

from autograder.sandbox import child, wire
from autograder.sandbox.folders import Folders
from autograder.sandbox.kernel.installers import installers_folder
from autograder.sandbox.kernel.semaphores import use_private_semaphores
from autograder.sandbox.kernel.shell import Shell, make_shell
from autograder.sandbox.outputs import Drawing
from autograder.sandbox.policy import Policy

WARM_UP = """\
import matplotlib.pyplot as plt
plt.plot([0, 1], label="a"), plt.hist([0, 1]), plt.scatter([0], [1]), plt.legend(), plt.title("$b$")
"""


def warm_up(modules: list[str]) -> Shell:
    """Do now the imports and first-use work that every child would repeat."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]  # as in cli.py
    if sys.platform == "linux":
        # From Python 3.14 a pool starts from a server, which cannot see a notebook's functions.
        vars(multiprocessing.context._default_context)["_default_context"] = get_context("fork")
    shell = make_shell()
    with shell.builtin_trap:  # pandas, for one, asks on import whether it is in a notebook
        for name in modules:
            with suppress(Exception):  # the cell that imports it will report the error
                importlib.import_module(name)
    if (torch := sys.modules.get("torch")) and "torch.optim" in modules:
        # The first step, like some of autograd, spends a second importing torch's compiler.
        torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()
    names = set(shell.user_ns)
    shell.figures.begin(Drawing.RECORD, ())
    shell.run_cell(WARM_UP, silent=True)
    for name in set(shell.user_ns) - names:
        del shell.user_ns[name]
    gc.collect()
    gc.freeze()  # or the collector would touch, and so copy, every page in every child
    return shell


def prepare(policy: Policy, scratch: Path) -> child.Confine | None:
    if policy.unprivileged:
        from autograder.sandbox.unprivileged import Unprivileged

        return Unprivileged(policy, scratch).apply
    if not policy.confined:
        return None
    if sys.platform != "linux":
        raise OSError("the sandbox needs Linux")
    from autograder.sandbox.confinement import Confinement, adopt_orphans

    adopt_orphans()
    return Confinement(policy).apply


def _kill(pid: int) -> None:
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)


def _reaped(group: int, flags: int) -> bool:
    try:
        while os.waitpid(-group, flags)[0]:
            pass
    except ChildProcessError:
        return True
    return False


def fork_on_request(
    control: socket.socket, shell: Shell, policy: Policy, confine: child.Confine | None
) -> None:
    """Serve until standard input closes, which it does however the grader ends."""
    running: set[int] = set()
    ended: set[int] = set()  # a child is reaped only once its supervisor has done with its pid
    try:
        while 0 not in select.select([0, control.fileno()], [], [])[0]:
            message, descriptors, _, _ = socket.recv_fds(control, 8192, 2)
            if not descriptors:
                running.discard(int(message))
                ended.add(int(message))
            elif pid := os.fork():
                running.add(pid)
            else:
                try:
                    control.close()
                    folders = Folders(Path(os.fsdecode(message)))
                    child.serve(shell, policy, confine, folders, *descriptors)
                finally:
                    os._exit(0)
            for descriptor in descriptors:
                os.close(descriptor)
            ended = {group for group in ended if not _reaped(group, os.WNOHANG)}
    finally:
        for group in running:
            _kill(group)
        for group in running | ended:
            _reaped(group, 0)


def main() -> None:
    descriptor, policy, modules, scratch = pickle.load(sys.stdin.buffer)
    control = socket.socket(fileno=descriptor)
    sys.path.remove(str(installers_folder(scratch)))  # it is for the programs that a notebook runs
    try:
        try:
            confine = prepare(policy, scratch)
        except Exception as error:
            control.send(wire.encode({"unconfined": str(error)}))
            return
        shell = warm_up(modules)
        if policy.confined:
            use_private_semaphores()
        control.send(wire.encode({}))
        fork_on_request(control, shell, policy, confine)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)  # tearing the libraries down would only keep the grader waiting
