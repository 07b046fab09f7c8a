"""Talk to one sandbox, and stop it when it passes a limit."""

import math
import os
import pickle
import secrets
import select
import signal
import socket
import tempfile
import time
from contextlib import suppress
from typing import Any

from autograder import limits
from autograder.errors import GraderError
from autograder.sandbox import wire
from autograder.sandbox.folders import Folders
from autograder.sandbox.policy import Policy
from autograder.sandbox.refusals import Refusal, Refused, read_log
from autograder.sandbox.usage import Usage, folder_use

POLL_SECONDS = 0.05
START_SECONDS = 300
# The folder is measured after this many checks, and one more for each so many files in it, so that
# the cost stays linear. It is also measured at the end.
CHECKS_PER_WALK, ENTRIES_PER_CHECK = 16, 32
BACKSTOP_FACTOR, BACKSTOP_SECONDS = 50, 120
CRASHED = "ended or crashed the Python process"
TOO_LATE = "did not finish within the time for the whole submission"


class NotConfinedError(GraderError):
    """The system could not confine a process."""


class Stopped(Exception):
    """The code hung, crashed or passed a limit. The text completes "Your code …"."""


class PastDeadline(Exception):
    """The time for the whole submission is up."""


class DiskOverrun(Exception):
    """One of several steps passed the disk limit. An `exact` session would tell which."""


class Session:
    def __init__(
        self, control: socket.socket, folders: Folders, policy: Policy, *, exact: bool
    ) -> None:
        self.control, self.root, self.policy, self.exact = control, folders.root, policy, exact
        size, self.entries = folder_use(self.root, float("inf"))
        self.disk_ceiling = size + policy.disk_bytes
        self.unmeasured = 0  # checks since the folder was last measured
        self.refused: set[Refusal] = set()
        self.log = folders.refusals.open("r+b")
        self.progress = tempfile.TemporaryFile()  # noqa: SIM115
        self.channel, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(control, [bytes(self.root)], [theirs.fileno(), self.progress.fileno()])
        self.channel.settimeout(START_SECONDS)
        greeting, self.listeners, _, _ = socket.recv_fds(self.channel, 8192, 1)
        if not greeting:
            raise GraderError("a sandbox ended as it started")
        if "unconfined" in (hello := wire.decode(greeting)):
            raise NotConfinedError(hello["unconfined"])
        self.channel.setblocking(False)
        self.pid: int = hello["pid"]
        self.usage = Usage(self.pid, has_forked=not self.listeners)

    def close(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        for listener in self.listeners:
            os.close(listener)
        self.channel.close()
        self.progress.close()
        self.log.close()
        try:
            self.control.send(str(self.pid).encode())
        except OSError as error:
            raise GraderError("the process that runs notebooks was killed") from error

    def allow(self, seconds: float, *, replay: bool = False) -> None:
        """Give the requests that follow this much time between them.

        New work also gets at most half of the time to the deadline, so that more can follow it.
        """
        if (now := time.monotonic()) >= self.policy.deadline:
            raise PastDeadline
        self.cutoff = math.inf if replay else (now + self.policy.deadline) / 2
        self.seconds, self.slept = seconds, 0.0
        self.cpu_at_start = self.usage.cpu_seconds()
        self.backstop = BACKSTOP_SECONDS + BACKSTOP_FACTOR * seconds
        os.pwrite(self.progress.fileno(), bytes(8), 0)

    def seconds_used(self) -> float:
        return self.usage.cpu_seconds() - self.cpu_at_start + self.slept

    def statement(self) -> int:
        """Which statement of the current cell was running, counting from 0."""
        return int.from_bytes(os.pread(self.progress.fileno(), 8, 0))

    def refusals(self) -> tuple[Refusal, ...]:
        """What has been refused since this was last asked."""
        found, self.refused = self.refused | read_log(self.log.fileno()), set()
        return tuple(sorted(found))

    def finish(self) -> None:
        """Measure what the last checks passed over."""
        if self.unmeasured:
            self._check_disk()

    def request(self, method: str, **arguments: Any) -> dict[str, Any]:
        ticket = secrets.token_hex(8)
        payload = self._exchange(wire.frame(pickle.dumps((ticket, method, arguments))))
        self._check_space()  # a quick request ends before it is polled
        try:
            reply = wire.decode(payload)
            genuine = reply["ticket"] == ticket
        except (ValueError, TypeError, LookupError, RecursionError, OverflowError):
            genuine = False
        if not genuine:
            raise Stopped(CRASHED)
        if reply.get("exception") == "MemoryError":  # what it holds on to would starve what follows
            raise self._out_of_memory()
        return reply

    def _exchange(self, message: bytes) -> bytes:
        unsent, received = memoryview(message), bytearray()
        link, head = self.channel.fileno(), wire.HEADER.size
        events = select.poll()
        for descriptor in (link, *self.listeners):
            events.register(descriptor, select.POLLIN)
        checked = time.monotonic()
        while True:
            try:
                with suppress(BlockingIOError):
                    unsent = unsent[self.channel.send(unsent) :] if unsent else unsent
                events.modify(link, select.POLLIN | (select.POLLOUT if unsent else 0))
                for descriptor, event in events.poll(1000 * POLL_SECONDS):
                    if descriptor != link and event & select.POLLIN:
                        self._answer_call(descriptor)
                    elif descriptor == link and event != select.POLLOUT:
                        if not (chunk := self.channel.recv(2**18)):
                            raise Stopped(CRASHED)
                        received += chunk
            except ConnectionError:
                raise Stopped(CRASHED) from None
            if len(received) >= head:
                (size,) = wire.HEADER.unpack_from(received)
                if size > limits.RESULT_BYTES:
                    raise Stopped(CRASHED)
                if len(received) >= head + size:
                    return bytes(received[head:])
            if (elapsed := time.monotonic() - checked) >= POLL_SECONDS:
                # A grader that was suspended or starved must not count that against the student.
                self._check_time(min(elapsed, 2 * POLL_SECONDS))
                self.unmeasured += CHECKS_PER_WALK  # a long step can write much
                self._check_space()
                checked = time.monotonic()

    def _answer_call(self, listener: int) -> None:
        from autograder.sandbox.syscalls import answer  # Linux only

        if answer(listener, self._before_fork):
            self.refused.add(Refusal(Refused.NETWORK))

    def _before_fork(self, is_thread: bool) -> None:
        self.usage.has_forked |= not is_thread
        if self.usage.tasks() >= self.policy.processes:
            raise self._too_many_tasks()

    def _check_time(self, elapsed: float) -> None:
        if self.usage.has_ended():
            raise Stopped(CRASHED)
        if (now := time.monotonic()) >= self.policy.deadline:
            raise PastDeadline
        if now >= self.cutoff:
            raise self._out_of_time(TOO_LATE)
        if self.usage.cpu_seconds() - self.cpu_at_start > self.seconds:
            raise self._out_of_time(f"used more than {self.seconds:g} s of CPU time")
        self.slept += elapsed if self.usage.is_asleep() else 0
        if self.slept > self.seconds:
            raise self._out_of_time(f"slept or waited for more than {self.seconds:g} s")
        self.backstop -= elapsed
        if self.backstop < 0:
            raise GraderError("the machine was too busy to give this submission its CPU time")

    def _check_space(self) -> None:
        if (
            not self.listeners
            and self.policy.confined
            and self.usage.tasks() > self.policy.processes
        ):
            raise self._too_many_tasks()
        self.unmeasured += 1
        if self.exact or self.unmeasured >= CHECKS_PER_WALK + self.entries / ENTRIES_PER_CHECK:
            self._check_disk()
        if self.usage.memory_bytes() > self.policy.memory_bytes:
            raise self._out_of_memory()

    def _check_disk(self) -> None:
        size, entries = folder_use(self.root, self.disk_ceiling)
        if size + self.usage.deleted_file_bytes() > self.disk_ceiling:
            if not self.exact:
                raise DiskOverrun
            raise self._past_limit(
                f"wrote more than {self.policy.disk_bytes // limits.MB} MB of files"
            )
        self.entries, self.unmeasured = entries, 0

    def _out_of_memory(self) -> Stopped:
        return self._past_limit(
            f"asked for more than {self.policy.memory_bytes // limits.MB} MB of memory"
        )

    def _too_many_tasks(self) -> Stopped:
        return self._past_limit(f"started more than {self.policy.processes} processes or threads")

    def _out_of_time(self, deed: str) -> Stopped:
        if len(self.usage.processes()) > 1:  # one of them may have been refused something unseen
            self.refused.add(Refusal(Refused.PARALLEL))
        return Stopped(deed)

    def _past_limit(self, deed: str) -> Stopped:
        self.refused.add(Refusal(Refused.LIMIT))
        return Stopped(deed)
