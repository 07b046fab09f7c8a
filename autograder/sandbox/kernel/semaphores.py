"""Locks for `multiprocessing` that live in the sandbox's own temporary folder.

Python's are named semaphores in /dev/shm, a folder that all submissions would share. These are
unnamed ones, each in a small file that the sandbox's processes map.
"""

import _multiprocessing
import ctypes
import mmap
import os
import tempfile
from multiprocessing import heap
from typing import Any, Self

SEMAPHORE_BYTES = 64
libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = ctypes.c_ssize_t
libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]


def attach(path: str) -> int:
    """Map a semaphore, and give its address. Python's `mmap` would keep a descriptor open."""
    descriptor, access = os.open(path, os.O_RDWR), mmap.PROT_READ | mmap.PROT_WRITE
    address = libc.mmap(None, SEMAPHORE_BYTES, access, mmap.MAP_SHARED, descriptor, 0)
    os.close(descriptor)
    if address == -1:
        raise OSError(ctypes.get_errno(), "a semaphore could not be mapped")
    return address


class _Address(str):
    """A semaphore's file, which a spawned process unpickles as its own mapping of it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return attach, (str(self),)


class Semaphore(_multiprocessing.SemLock):
    handle: Any = None  # what `multiprocessing` sends to a spawned process

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Self:
        descriptor, path = tempfile.mkstemp(prefix=".semaphore-")
        os.ftruncate(descriptor, SEMAPHORE_BYTES)
        os.close(descriptor)
        address = attach(path)
        if libc.sem_init(ctypes.c_void_p(address), 1, value):
            raise OSError(ctypes.get_errno(), "a semaphore could not be made")
        made = cls._rebuild(address, kind, maxvalue, None)
        made.handle = _Address(path)
        return made


def use_private_semaphores() -> None:
    _multiprocessing.SemLock = Semaphore
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]  # shared values, likewise
