"""Measure what a sandbox is using, from outside it."""

import os
import stat
from contextlib import suppress
from pathlib import Path

import psutil

BYTES_PER_ENTRY = 4096  # so that a million empty files also count
MAX_FOLDER_DEPTH = 50


def folder_use(folder: str | Path, ceiling: float, depth: int = 0) -> tuple[float, int]:
    """Add up the bytes under `folder`, stopping once past `ceiling`. Also counts its entries."""
    if depth > MAX_FOLDER_DEPTH:
        return float("inf"), 0
    total, count = 0.0, 0
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                count += 1
                with suppress(FileNotFoundError):
                    total += max(entry.stat(follow_symlinks=False).st_size, BYTES_PER_ENTRY)
                    if entry.is_dir(follow_symlinks=False):
                        size, inside = folder_use(entry.path, ceiling - total, depth + 1)
                        total, count = total + size, count + inside
                if total > ceiling:
                    break
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError:  # a folder made so that it cannot be measured
        return float("inf"), count
    return total, count


class Usage:
    def __init__(self, pid: int, *, has_forked: bool) -> None:
        self.main = psutil.Process(pid)
        self.inherited_bytes = self.main.memory_info().rss
        self.has_forked = has_forked  # until it has, there is no need to search for descendants

    def processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self.has_forked:
                return [self.main, *self.main.children(recursive=True)]
        return [self.main]

    def cpu_seconds(self) -> float:
        total = 0.0
        for process in self.processes():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])  # with the children that have ended
        return total

    def tasks(self) -> int:
        total = 0
        for process in self.processes():
            with suppress(psutil.Error):
                total += process.num_threads()
        return total

    def memory_bytes(self) -> int:
        """What has been added since the fork. The kernel's cap misses shared and forked memory."""
        total, family = 0, self.processes()
        for process in family:
            with suppress(psutil.Error):
                if len(family) == 1:
                    return process.memory_info().rss - self.inherited_bytes
                total += process.memory_full_info().uss
        return total

    def is_asleep(self) -> bool:
        """Whether nothing is running or waiting for a core or a disk. Load cannot make it so."""
        awake = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        for process in self.processes():
            with suppress(psutil.Error):
                threads = process.threads() if psutil.LINUX else []
                if any(task.status() in awake for task in [process, *map(_task, threads)]):
                    return False
        return True

    def has_ended(self) -> bool:
        with suppress(psutil.Error):
            return self.main.status() == psutil.STATUS_ZOMBIE
        return True

    def deleted_file_bytes(self) -> int:
        """Files that are open but no longer in any folder still fill the disk."""
        sizes = {}
        for process in self.processes():
            with suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as descriptors:
                for descriptor in descriptors:
                    with suppress(OSError):
                        file = descriptor.stat()
                        if stat.S_ISREG(file.st_mode) and file.st_nlink == 0:
                            sizes[file.st_ino] = file.st_size
        return sum(sizes.values())


def _task(thread: tuple[int, float, float]) -> psutil.Process:
    return psutil.Process(thread[0])
