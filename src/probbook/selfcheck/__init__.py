"""Try an answer on a few examples, at once and offline.

The grader calls and compares answers with this same code, so the two cannot disagree
about what counts as a match.
"""

from probbook.selfcheck.comparison import AtLeast, AtMost, Close, Comparison
from probbook.selfcheck.examples import Example
from probbook.selfcheck.notebook import load, run
from probbook.selfcheck.report import Report, SelfCheckError, check

__all__ = [
    "AtLeast",
    "AtMost",
    "Close",
    "Comparison",
    "Example",
    "Report",
    "SelfCheckError",
    "check",
    "load",
    "run",
]
