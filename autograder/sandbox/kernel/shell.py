"""The shell of Jupyter's Python kernel, without the kernel's sockets and threads."""

import builtins
import getpass
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, NoReturn

from ipykernel import zmqshell
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from traitlets import Type
from traitlets.config import Config

from autograder import limits
from autograder.sandbox.folders import Folders
from autograder.sandbox.kernel.colab import ColabFinder
from autograder.sandbox.kernel.figures import Figures
from autograder.sandbox.kernel.installers import PYTHON_INSTALLERS

# Jupyter runs every cell inside an event loop. Here only the cells that need one are, so that
# `asyncio.run` works too.
NEEDS_LOOP = re.compile(r"^(?!\s).*\b(create_task|ensure_future|get_running_loop)\(", re.MULTILINE)
INSTALLING = re.compile(r"\b(install|update|upgrade|add)\b")


class StatementSkipped(BaseException):
    """Ends a cell just before the statement that ended the previous run."""


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        Shell.instance().on_display(format_dict)


class _Displays(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **options: Any) -> None:
        Shell.instance().on_display(data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().on_clear()


def _ignore(*arguments: Any) -> None:
    pass


class Shell(zmqshell.ZMQInteractiveShell):
    displayhook_class = Type(_Results)  # type: ignore[assignment]
    display_pub_class = Type(_Displays)  # type: ignore[assignment]

    # The interpreter that drives the shell listens through these.
    on_statement: Callable[[str], None] = staticmethod(_ignore)  # takes the cell's file name
    on_display: Callable[[dict[str, Any]], None] = staticmethod(_ignore)
    on_clear: Callable[[], None] = staticmethod(_ignore)
    on_error: Callable[[BaseException], None] = staticmethod(_ignore)
    on_command_output: Callable[[str], None] = staticmethod(_ignore)
    figures: Figures
    depth = 0  # of cells run by cells, as by %run

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        try:
            self.on_statement(code_obj.co_filename)
        except StatementSkipped:
            return True
        self.depth += 1
        try:
            return await super().run_code(code_obj, result, async_=async_)
        finally:
            self.depth -= 1

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        if "await" in raw_cell or "async" in raw_cell:  # asking costs a compilation
            needs_loop = not self.depth and NEEDS_LOOP.search(raw_cell) is not None
            return needs_loop or super().should_run_async(raw_cell, **options)
        return False

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython would keep a second copy of all that is printed, with no limit."""
        return nullcontext()

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **options: Any) -> None:
        """Pass the error on. IPython's own report of it is slow."""
        with suppress(ValueError):  # %tb, when nothing has failed
            given = exc_tuple if isinstance(exc_tuple, tuple) else None
            self.on_error(self._get_exc_info(given)[1])

    showsyntaxerror = showindentationerror = show_usage_error = showtraceback  # type: ignore[assignment]

    def _format_exception_for_storage(
        self, exception: BaseException, *args: Any, **options: Any
    ) -> dict[str, Any]:
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        """Whatever backend a notebook asks for, figures are drawn inline."""
        return "inline", "inline"

    def system(self, cmd: str) -> None:
        """Run `!command` through pipes, since a sandbox has no terminal."""
        with subprocess.Popen(
            self.var_expand(cmd, depth=1),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            while process.stdout and (text := process.stdout.read(limits.CELL_TEXT_CHARACTERS)):
                self.on_command_output(text)
                print(text, end="")
        self.user_ns["_exit_code"] = process.returncode

    def move_in(self, folders: Folders) -> None:
        """Forget the folders of the process that this one was forked from."""
        self.home_dir, self.starting_dir = str(folders.home), str(folders.work)
        assert self.history_manager is not None
        self.history_manager.dir_hist[:] = [folders.work]
        self.db.root = folders.home  # where %store and %bookmark keep things


# Notebooks, and tqdm, ask for this name to learn whether they are in Jupyter.
Shell.__name__ = Shell.__qualname__ = zmqshell.ZMQInteractiveShell.__name__


def _no_keyboard(*args: Any, **options: Any) -> NoReturn:
    raise StdinNotImplementedError("input() cannot be used: nobody is at the keyboard")


def _skip_installs(shell: Shell, name: str) -> None:
    """%conda and its like look for their program before they run it."""
    original = shell.find_line_magic(name)

    def magic(line: str) -> Any:
        return shell.system(f"{name} {line}") if INSTALLING.search(line) else original(line)

    if original is not None:
        shell.register_magic_function(magic, "line", name)


def make_shell() -> Shell:
    config = Config(HistoryManager={"hist_file": ":memory:"}, IPKernelApp={})
    shell = Shell.instance(config=config)
    InteractiveShell.enable_matplotlib(shell, "inline")
    assert shell.extension_manager is not None
    shell.extension_manager.load_extension("storemagic")
    assert shell.display_formatter is not None
    shell.figures = Figures(shell)
    for module in ("pandas", "pandas.core.frame"):  # feedback shows a table's plain form
        shell.display_formatter.formatters["text/html"].for_type_by_name(
            module, "DataFrame", _ignore
        )
    for name in PYTHON_INSTALLERS:
        _skip_installs(shell, name)
    for name in ("subshell", "connect_info", "qtconsole"):  # they describe a kernel's sockets
        shell.register_magic_function(_ignore, "line", name)
    shell.db.keys()  # made on first use, which would be too late
    shell.user_ns["exit"] = shell.user_ns["quit"] = sys.exit
    shell.user_ns_hidden.update(exit=sys.exit, quit=sys.exit)
    builtins.input = getpass.getpass = _no_keyboard
    sys.meta_path.append(ColabFinder())
    sys.argv = ["ipykernel_launcher.py"]
    return shell
