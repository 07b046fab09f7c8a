"""Check what a reader has typed. The browser runs this file, with only the self-check beside it."""

import io
import json
import linecache
import re
import traceback
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

# NumPy would otherwise load these in the middle of some later check.
import numpy.ma
import numpy.random  # noqa: F401

from probbook.selfcheck import Report

FILE = "<your answer>"
MOST_PRINTED = 2000
NO_MODULE = "There is no {} here. The page has NumPy and the standard library."


def _stopped(error: BaseException, answer: str) -> Report:
    if isinstance(error, SyntaxError):
        number, what = error.lineno, f"{type(error).__name__}: {error.msg}"
    else:
        frames = traceback.extract_tb(error.__traceback__)
        number = next((frame.lineno for frame in frames[::-1] if frame.filename == FILE), None)
        what = traceback.format_exception_only(error)[0].strip()
    if isinstance(error, ModuleNotFoundError):
        what = NO_MODULE.format(error.name)
    line = "".join(answer.splitlines()[number - 1 : number]).strip() if number else ""
    where = f"at line {number}" if number else "before it can be checked"
    return Report(False, f"Your code stops {where}.\n{line}\n{what}".replace("\n\n", "\n"))


def check_answer(answer: str, cell: str) -> Report:
    """Run the answer and then its check cell, as a notebook would."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    definitions, _, call = cell.rpartition("\n")
    name = call.partition("(")[2].removesuffix(")")
    try:
        exec(compile(answer, FILE, "exec"), namespace)
        if name not in namespace:
            return Report(False, f"Your code must define {name}, as the starter does.")
        exec(definitions, namespace)
        report: Report = eval(call, namespace)
    except (Exception, SystemExit) as error:
        return _stopped(error, answer)
    # An import inside the function fails every example, though the answer may be right.
    if missing := re.search(r"ModuleNotFoundError: No module named '([\w.]+)'", report.text):
        return Report(False, NO_MODULE.format(missing[1]))
    return report


def reply(answer: str, cell: str, locate: bool) -> str:
    """The report as JSON. Given the answer's source, the self-check seeks the line at fault."""
    lines = f"{answer}\n".splitlines(keepends=True) if locate else []
    linecache.cache[FILE] = (len(answer), None, lines, FILE)
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
        report = check_answer(answer, cell)
    return json.dumps(report.as_dict() | {"printed": output.getvalue()[:MOST_PRINTED].rstrip()})
