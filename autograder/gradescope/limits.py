"""Fit a submission into a Gradescope container, where passing either limit would score 0."""

from dataclasses import dataclass

import psutil

from autograder.limits import MB

# Gradescope's container specifications: megabytes of memory, and virtual CPUs.
CONTAINERS = {768: 0.5, 1536: 1.0, 3072: 2.0, 6144: 4.0}
RESERVE_SECONDS = 60  # for starting the container and Python, and for writing the results
RESERVE_MB = 96  # for the libraries' code, the pages that a fork copies, and the student's notebook
LEAST_MB = 64


@dataclass(frozen=True)
class Limits:
    memory_mb: int
    minutes: int

    @property
    def seconds_to_mark(self) -> int:
        return 60 * self.minutes - RESERVE_SECONDS

    @property
    def specification(self) -> str:
        return f"{CONTAINERS[self.memory_mb]} CPU, {self.memory_mb / 1024}GB RAM"

    def spare_mb(self) -> int:
        """What this process and the zygote leave. The kernel can drop the pages of files."""
        ours = [psutil.Process(), *psutil.Process().children()]
        usage = [process.memory_info() for process in ours]
        used = sum(each.rss - getattr(each, "shared", 0) for each in usage) // MB
        return self.memory_mb - RESERVE_MB - used
