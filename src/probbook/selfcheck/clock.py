"""Stop an answer that runs too long."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

INTERVAL = 0.05  # seconds between looks at the clock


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
def _by_signal(is_late: Callable[[], bool]) -> Iterator[None]:
    def look(*_: object) -> None:
        if is_late():
            raise OutOfTime

    previous = signal.signal(signal.SIGVTALRM, look)
    signal.setitimer(signal.ITIMER_VIRTUAL, INTERVAL, INTERVAL)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


@contextmanager
def _by_thread(is_late: Callable[[], bool]) -> Iterator[None]:
    import ctypes  # here, as a page in a browser sets no limit and may lack it

    done, thread = threading.Event(), ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc

    def guard() -> None:
        while not done.wait(INTERVAL):
            if is_late():
                interrupt(thread, ctypes.py_object(OutOfTime))

    guardian = threading.Thread(target=guard, daemon=True)
    guardian.start()
    try:
        yield
    finally:
        done.set()
        guardian.join()


def time_limit(seconds: float | None) -> AbstractContextManager[None]:
    """Raise `OutOfTime` in the block once it has used `seconds`, if given.

    A thread would do everywhere, but a sandbox that has started one costs far more to
    watch. So it serves only where no timer can: on Windows, or off the main thread.
    """
    if seconds is None:
        return nullcontext()
    watch, is_main = Stopwatch(), threading.current_thread() is threading.main_thread()
    means = _by_signal if is_main and hasattr(signal, "setitimer") else _by_thread
    return means(lambda: watch.seconds() > seconds)
