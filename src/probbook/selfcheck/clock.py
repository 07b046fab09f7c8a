"""Stop an answer that runs too long, on any system that has threads."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an `Exception`, so that an answer's `except Exception` lets it through."""


class Stopwatch:
    """Counts neither waiting for a busy machine nor a library's extra threads."""

    def __init__(self) -> None:
        self._wall, self._cpu = time.monotonic(), time.process_time()

    def seconds(self) -> float:
        """The time used so far."""
        return min(time.monotonic() - self._wall, time.process_time() - self._cpu)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raise `OutOfTime` in the block once it has used `seconds`, if given."""
    if seconds is None:
        yield
        return
    import ctypes  # here, as a page in a browser sets no limit and may lack these
    import threading

    done, watch = threading.Event(), Stopwatch()
    thread = ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc

    def guard() -> None:
        while not done.wait(0.1):
            if watch.seconds() > seconds:
                interrupt(thread, ctypes.py_object(OutOfTime))

    guardian = threading.Thread(target=guard, daemon=True)
    guardian.start()
    try:
        yield
    finally:
        done.set()
        guardian.join()
