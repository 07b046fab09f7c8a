"""Run cells in the shell, and gather what they print, display and are refused."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from types import FrameType
from typing import Any

from autograder.sandbox.folders import Folders
from autograder.sandbox.kernel.commands import watch_commands
from autograder.sandbox.kernel.refusal_watch import RefusalWatch
from autograder.sandbox.kernel.shell import Shell, StatementSkipped
from autograder.sandbox.kernel.streams import Descriptors, Stream
from autograder.sandbox.kernel.testimony import CROSS, Testimony
from autograder.sandbox.outputs import Outputs, shown_text
from autograder.sandbox.policy import Policy
from autograder.sandbox.refusals import Refused


class Notebook:
    def __init__(self, shell: Shell, policy: Policy, folders: Folders, progress: int) -> None:
        """The number of the statement that is running is kept in the file `progress`."""
        self.shell, self.progress = shell, progress
        self.work = f"{folders.work}/"
        self.outputs, self.descriptors = Outputs(), Descriptors(self._written)
        self.streams = [Stream(n, self.descriptors, self._printed) for n in ("stdout", "stderr")]
        self.students_cells: set[str] = set()  # by the file names of their code
        self.given: Sequence[str] = ()
        self.testimony: Testimony | None = None
        self.error: BaseException | None = None
        self.watch = RefusalWatch(folders, self._is_notebooks)
        watch_commands(self._command_failed, partial(self.watch.note, Refused.COMMAND))
        sys.meta_path.append(self.watch)
        if policy.confined:
            self.watch.watch_access(policy.readable)
        shell.move_in(folders)
        shell.on_display, shell.on_clear = self._displayed, self.outputs.reset
        shell.on_error, shell.on_command_output = self._failed, self.watch.in_text
        self.reset_streams()

    def _is_notebooks(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        return frame.f_globals.get("__name__") == "__main__" or file.startswith(self.work)

    def _is_students(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        is_helper = file.startswith(self.work) and file.removeprefix(self.work) not in self.given
        return is_helper or file in self.students_cells

    def _printed(self, stream: str, text: str) -> None:
        if self.testimony:
            self.testimony.hear(stream, text)
        if self.outputs.text_room:
            self.descriptors.drain()
            self.outputs.add_text(stream, text)
        else:  # a loop that prints megabytes should not also run out of time
            self.outputs.cut = True

    def _written(self, stream: str, text: str) -> None:
        """By another process, in which the test's words and the answer's cannot be told apart."""
        self.watch.in_text(text)
        self.outputs.add_text(stream, text)
        if self.testimony:
            self.testimony.hear("stdout", text)

    def _displayed(self, data: dict[str, Any]) -> None:
        self.outputs.add_display(data)
        if self.testimony:
            self.testimony.hear("stdout", shown_text(data) + "\n")

    def _failed(self, error: BaseException) -> None:
        """Jupyter would show this as an error, even where the cell goes on, as after %run."""
        self.error = self.error or error

    def _command_failed(self, command: str) -> None:
        if self.testimony and self.testimony.is_speaking():
            self.testimony.hear("stdout", CROSS)
        else:
            self.watch.note(Refused.COMMAND, command)

    def reset_streams(self) -> None:
        sys.stdout, sys.stderr = self.streams

    def begin_request(self) -> None:
        self.outputs.reset()
        self.watch.noted.clear()
        self.error = self.testimony = None

    def run(
        self, source: str, stop: int | None, students: bool, given: Sequence[str] | None
    ) -> Any:
        """Run a cell, or only its first `stop` statements, and give its last value.

        For a test, `given` names the files that are the master's and not the student's.
        """
        started = 0

        def on_statement(file: str) -> None:
            nonlocal started
            if students:
                self.students_cells.add(file)
            if self.shell.depth:
                return
            if started == stop:
                raise StatementSkipped
            os.pwrite(self.progress, started.to_bytes(8), 0)
            started += 1

        self.begin_request()
        if given is not None:
            self.given, self.testimony = given, Testimony(self._is_students)
            sys.stderr = self.streams[1]  # an answer may have silenced it
        if students:
            self.watch.in_source(source)
        self.shell.on_statement = on_statement
        result = self.shell.run_cell(source, store_history=True)
        self.error = result.error_before_exec or result.error_in_exec or self.error
        self.descriptors.drain()
        self.watch.in_error(self.error)
        is_quiet = self.shell.displayhook.semicolon_at_end_of_expression
        return None if result.result is None or is_quiet(source) else result.result
