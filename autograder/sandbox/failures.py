"""The ways in which a cell or a call can fail. Both sides of a sandbox use these names."""

from enum import StrEnum


class Failure(StrEnum):
    RAISED = "raised"
    STOPPED = "stopped"  # by the grader: it hung, crashed or passed a limit
    UNDEFINED = "undefined"
    FORBIDDEN = "forbidden"
    TOO_LARGE = "too large"
    NOT_PLAIN = "not plain"
    MALFORMED = "malformed"  # the exercise's measure could not use the result
