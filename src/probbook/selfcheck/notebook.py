"""What the cells of a released assignment call."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from probbook.selfcheck.examples import is_blank
from probbook.selfcheck.locating import locate
from probbook.selfcheck.packing import unpack
from probbook.selfcheck.report import Report, check_suite
from probbook.selfcheck.trial import Function

DATA_TITLE = "Self-check data"
NOTE = "Marking uses other inputs of the same kinds."
_packed: dict[str, str] = {}


def _skip_blanks(shell: Any) -> None:
    """Let Run All go on past a cell that needs an exercise which is still blank.

    Every front end stops at a cell that its kernel reports as failed, and not all of
    them honour the tag `raises-exception`, so the kernel is told that it has not.
    """

    def show(
        shell: Any, kind: Any, error: Any, trace: Any, tb_offset: Any = None
    ) -> None:
        if is_blank(error):
            print("Skipped: this needs an answer that is still blank.", file=sys.stderr)
        else:
            shell.showtraceback((kind, error, trace), tb_offset=tb_offset)

    shell.set_custom_exc((NotImplementedError,), show)
    if _forgive not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _forgive)


def _forgive(result: Any) -> None:
    if result is not None and is_blank(result.error_in_exec):
        result.error_in_exec = None


def load(**packed: str) -> None:
    """Take in an assignment's self-checks, as `probbook release` packs them."""
    _packed.update(packed)
    ipython = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    if hasattr(shell, "kernel"):
        _skip_blanks(shell)


def report(name: str, namespace: Mapping[str, Any]) -> Report:
    """Check the answer called `name` against the suite that was loaded for it."""
    if name not in _packed:
        return Report(False, f"First run the cell “{DATA_TITLE}”, at the top.")
    if not callable(namespace.get(name)):
        return Report(False, f"`{name}` is not defined. Run its cell first.")
    return check_suite(namespace[name], unpack(_packed[name]), NOTE)


def run(name: str) -> None:
    """Print the self-check of the answer called `name`. It never stops Run All."""
    outcome = report(name, sys._getframe(1).f_globals)
    if outcome.passed:
        print(outcome.text)
        return
    # Jupyter shows this stream in red, and nbgrader's Validate counts it as a failure.
    if outcome.failure:
        print(outcome.text, flush=True)
    last = f"{name} is not right yet." if outcome.failure else outcome.text
    print(last, file=sys.stderr, flush=True)


def lines_at_fault(
    answer: Function, packed: str, titles: Sequence[str], seconds: float
) -> list[str]:
    """For feedback: point at lines, if examples fail under all of these `titles`."""
    suite = replace(unpack(packed), seconds=None)  # the sandbox keeps the time
    trials = [suite.run(answer, example) for example in suite.examples]
    failed = {trial.example.title for trial in trials if trial.problem}
    return locate(answer, suite, trials, seconds) if failed >= set(titles) else []
