"""Write the cell that checks an answer. The notebook, the page and the audit all run it."""

import io
import math
import re
import textwrap
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from booktools.practice.errors import ExerciseError
from booktools.practice.source import Code
from probbook import selfcheck
from probbook.selfcheck.plain import plain
from probbook.selfcheck.trial import attempt, public

MOST_CHARACTERS = 4000  # in one result, as it is written into the cell
# torch computes in float32, where right answers differ in the sixth digit.
FLOAT32 = "Close(rtol=1e-4, atol=1e-5)"
FUNCTION = "check_exercise"
CELL = f"""\
# Run this cell to check your answer.
def {FUNCTION}(answer):
{{body}}


{FUNCTION}({{name}})"""


def literal(value: Any) -> str:
    """Source for a plain value. Twelve digits are the same on every machine."""
    if isinstance(value, np.ndarray):
        return f"np.array({literal(value.tolist())})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key!r}: {literal(item)}' for key, item in value.items())}}}"
    if isinstance(value, float):
        text = repr(float(f"{value:.12g}"))
        return text if math.isfinite(value) else re.sub("inf|nan", r"np.\g<0>", text)
    return repr(value)


def _define(code: Code, answer: str) -> dict[str, Any]:
    """The namespace of a reader who has written `answer` under the starter."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    exec(code.after_starter(answer), namespace)
    return namespace


def _options(code: Code) -> dict[str, str]:
    return ({"compare": FLOAT32} if "PyTorch" in (code.needs or "") else {}) | code.checks.options


def _preamble(code: Code) -> list[str]:
    used = re.findall(r"\w+", " ".join([*code.checks.setup, *_options(code).values()]))
    names = sorted({"Example", "check"} | set(used) & set(selfcheck.__all__))
    imports = ["import numpy as np", f"from probbook.selfcheck import {', '.join(names)}"]
    return [*imports, *code.checks.setup]


def _inputs(inputs: dict[str, str]) -> str:
    return f"dict({', '.join(f'{name}={value}' for name, value in inputs.items())})"


def _results(code: Code, answer: str) -> list[Any]:
    """What is compared for each example, or the exception that the answer raised."""
    namespace = _define(code, answer)
    scope = dict(namespace)
    exec("\n".join(_preamble(code)), scope)
    options = {name: eval(source, scope) for name, source in _options(code).items()}
    results = []
    for case in code.checks.cases:
        inputs = eval(_inputs(case.inputs), scope)
        try:
            got = attempt(namespace[code.name], public(inputs), options.get("probe"))
            results.append(plain(options["measure"](got, inputs)) if "measure" in options else got)
        except Exception as error:
            results.append(error)
    return results


def _examples(code: Code) -> list[str]:
    lines = []
    for case, result in zip(code.checks.cases, _results(code, code.solution), strict=True):
        if isinstance(result, Exception):
            raise ExerciseError(f"the solution fails on “{case.title}”: {result!r}")
        expected = case.expected or literal(result)
        if len(expected) > MOST_CHARACTERS:
            raise ExerciseError(f"the result of “{case.title}” is too long: reduce it with measure")
        lines.append(f"    Example({case.title!r}, {_inputs(case.inputs)}, {expected}),")
    return ["examples = [", *lines, "]"]


def _mistakes(code: Code) -> list[str]:
    """Only their results, so that a notebook holds no near copy of the solution."""
    lines = []
    for reply, answer in code.checks.mistakes.items():
        results = [None if isinstance(r, Exception) else r for r in _results(code, answer)]
        lines.append(f"    {reply!r}: {literal(results)},")
    return ["mistakes = {", *lines, "}"]


def check_cell(code: Code) -> str:
    """Everything is inside one function, so no exercise changes a name that another uses."""
    try:
        with redirect_stdout(io.StringIO()):
            data = [*_examples(code), *_mistakes(code), f"hint = {code.checks.hint!r}"]
    except ExerciseError:
        raise
    except Exception as error:
        raise ExerciseError(
            f"{error!r}. An exercise runs by itself, with none of the chapter's names."
        ) from None
    options = "".join(f", {name}={value}" for name, value in _options(code).items())
    call = f"return check(answer, examples, mistakes=mistakes, hint=hint{options})"
    lines = [*_preamble(code), *data, call]
    return CELL.format(body=textwrap.indent("\n".join(lines), "    "), name=code.name)
