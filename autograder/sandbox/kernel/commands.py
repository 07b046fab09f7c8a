"""Run a notebook's shell commands, and hear of those that fail."""

import os
import shutil
import subprocess
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any


def link_shell(folder: Path) -> None:
    """Make `sh` mean bash, as it does on macOS.

    Each fork waits for the grader's leave. If an earlier command of a pipeline ends meanwhile,
    bash tries the fork again, but Debian's own `sh` gives up.
    """
    (folder / "sh").symlink_to(shutil.which("bash", path=os.defpath) or "/bin/sh")


def _program(command: Any) -> str:
    words = command if isinstance(command, list | tuple) else str(command).split()
    return str(words[0]).rpartition("/")[2] if words else ""


def watch_commands(on_failure: Callable[[str], None], on_missing: Callable[[str], None]) -> None:
    """What another program was denied shows only in its exit status."""
    start, wait, which = subprocess.Popen.__init__, subprocess.Popen.wait, shutil.which
    shell = os.path.join(os.get_exec_path()[0], "sh")  # noqa: PTH118

    @wraps(start)
    def starting(process: Any, *arguments: Any, **options: Any) -> None:
        if options.get("shell") and len(arguments) < 3 and not options.get("executable"):
            options["executable"] = shell
        try:
            start(process, *arguments, **options)
        except FileNotFoundError:
            on_missing(_program(process.args))
            raise

    @wraps(which)
    def finding(command: Any, *arguments: Any, **options: Any) -> Any:
        if (found := which(command, *arguments, **options)) is None:
            on_missing(_program(command))
        return found

    @wraps(wait)
    def waiting(process: Any, timeout: float | None = None) -> int:
        if (status := wait(process, timeout)) > 0:
            on_failure(_program(process.args))
        return status

    @wraps(os.system)
    def system(command: str) -> int:
        status = subprocess.call(command, shell=True)
        return status << 8 if status >= 0 else -status

    subprocess.Popen.__init__, subprocess.Popen.wait = starting, waiting  # type: ignore[method-assign,assignment]
    shutil.which = finding  # type: ignore[assignment]
    os.system = system  # type: ignore[assignment]
