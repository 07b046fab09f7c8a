"""Notice random numbers that do not come from the generator an answer was given."""

import contextlib
import pickle
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

# What seeds a new generator. One with no seed shows when the call is repeated.
SEEDERS = ((np.random, "default_rng"), (random.Random, "seed"))


@dataclass
class Sources:
    """The other sources of random numbers that one call touched."""

    used_global: bool = False
    seeds: set[int] = field(default_factory=set)


def _global_state() -> tuple[Any, Any]:
    return np.random.get_state(), random.getstate()  # noqa: NPY002


def _noting(seeder: Callable[..., Any], sources: Sources) -> Callable[..., Any]:
    def noted(*args: Any, **named: Any) -> Any:
        given = (*args, *named.values())
        sources.seeds |= {int(x) for x in given if isinstance(x, int | np.integer)}
        return seeder(*args, **named)

    return noted


@contextlib.contextmanager
def watching() -> Iterator[Sources]:
    """Record the sources that a block touches, and put the global state back."""
    sources, before = Sources(), _global_state()
    usual = [(home, name, getattr(home, name)) for home, name in SEEDERS]
    try:
        for home, name, seeder in usual:
            setattr(home, name, _noting(seeder, sources))
        yield sources
    finally:
        for home, name, seeder in usual:
            setattr(home, name, seeder)
        sources.used_global = pickle.dumps(_global_state()) != pickle.dumps(before)
        np.random.set_state(before[0])  # noqa: NPY002
        random.setstate(before[1])
