"""Carry a suite in one string, so that a notebook can hold it without showing it.

The string is compressed Python. It holds no secret: it has the results of the solution
and of known mistakes on public inputs, and none of their code. Released notebooks
keep these strings, so a change to the fields needs a new `FORMAT`.
"""

import base64
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from probbook.selfcheck.comparison import AtLeast, AtMost, Close, Comparison
from probbook.selfcheck.display import literal
from probbook.selfcheck.examples import Example, Mistake, Raised, Suite

FORMAT = 1
NAMES = {kind.__name__: kind for kind in (AtLeast, AtMost, Close, Raised)}


def _evaluated(source: str) -> Any:
    return eval(source, {"np": np, **NAMES})


def can_pack(value: Any) -> bool:
    """Whether `value` is made of things that can be written as Python."""
    try:
        _evaluated(literal(value, exact=True))
    except (SyntaxError, NameError, AttributeError):
        return False
    return True


def _result(value: Any, compare: Comparison | None) -> str:
    """Digits that the tolerance cannot see are left out: they are half of the size."""
    return literal(
        value, 10 if isinstance(compare, Close) and compare.rtol > 1e-7 else 17
    )


def pack(
    examples: Sequence[Example], mistakes: Sequence[Mistake], **options: Any
) -> str:
    """`options` are a suite's other fields, with `probe` and `measure` as source."""
    rows = [
        f"({e.title!r}, {literal(dict(e.inputs), exact=True)}, "
        f"{_result(e.expected, e.compare)}, {e.compare!r}, {e.form!r})"
        for e in examples
    ]
    known = []
    for mistake in mistakes:
        results = [
            f"{place}: {_result(result, examples[place].compare)}"
            for place, result in mistake.results.items()
        ]
        known.append(f"({mistake.diagnosis!r}, {{{', '.join(results)}}})")
    source = f"[{', '.join(rows)}], [{', '.join(known)}], {options!r}"
    return f"{FORMAT}:{base64.b64encode(zlib.compress(source.encode(), 9)).decode()}"


def unpacked_text(packed: str) -> str:
    """All that a student could read in a packed suite."""
    version, _, data = packed.partition(":")
    if int(version) > FORMAT:
        raise ValueError("This notebook needs a newer probbook. Upgrade the package.")
    return zlib.decompress(base64.b64decode(data)).decode()


def unpack(packed: str, *, with_code: bool = True) -> Suite:
    """The suite that `pack` was given.

    Its probe and measure may import torch, or a file beside the notebook. Without
    `with_code` they are left out.
    """
    rows, known, options = _evaluated(unpacked_text(packed))
    for role in ("probe", "measure"):
        # As in the grader, a probe's calls count as the notebook's own.
        scope: dict[str, Any] = {"__name__": "__main__"}
        if with_code:
            exec(compile(options[role], f"<{role}>", "exec"), scope)
        options[role] = scope.get(f"_{role}")
    examples = [Example(*row) for row in rows]
    return Suite(examples, mistakes=[Mistake(*row) for row in known], **options)
