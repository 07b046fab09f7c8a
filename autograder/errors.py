"""The failures that the command reports in one line, without a traceback."""

USE_LINUX = "Run it in probbook's container or, on Windows, in WSL2: see docs/installing.md."


class CourseError(Exception):
    """Something that the instructor must put right before the command can go on."""


class UnreadableError(Exception):
    """A submission holds no notebook that can be marked."""


class GraderError(Exception):
    """The grader or its machine failed on one submission. The student is not to blame."""
