"""Undo the random draws of a cell that the download leaves out.

The page then prints what the notebook will. A chapter's kernel loads this file by its path.
"""

import random
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np


def remember_generators(names: dict[str, Any]) -> Callable[[], None]:
    """Returns a function that puts every generator back as it is now."""
    legacy = np.random.get_state()  # noqa: NPY002
    steps = [partial(random.setstate, random.getstate()), partial(np.random.set_state, legacy)]
    torch = sys.modules.get("torch")
    for value in [*names.values(), torch and torch.default_generator]:
        if isinstance(value, np.random.Generator):
            steps.append(partial(setattr, value.bit_generator, "state", value.bit_generator.state))
        elif torch and isinstance(value, torch.Generator):
            steps.append(partial(value.set_state, value.get_state()))

    def restore() -> None:
        for step in steps:
            step()

    return restore
