"""The ways in which an answer may take a parameter for something that it is not."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from probbook.selfcheck.examples import Example
from probbook.selfcheck.trial import arguments_of

Change = Callable[[Example], Example]
# Each finishes the sentence "Your answer would be right if …".
READINGS: dict[str, Callable[[Any], Any]] = {
    "{} were transposed first": lambda value: np.swapaxes(value, -1, -2),
    "{} were replaced by its square root": np.sqrt,
    "{} were replaced by its square": np.square,
    "{} were replaced by its reciprocal": lambda value: 1 / value,
    "{} were replaced by its matrix inverse": np.linalg.inv,
    "{} were replaced by its logarithm": np.log,
    "{} were replaced by its exponential": np.exp,
    "{} had the opposite sign": lambda value: -value,
    "{} were replaced by 1 minus itself": lambda value: 1 - value,
    "{} were larger by 1": lambda value: value + 1,
    "{} were smaller by 1": lambda value: value - 1,
    "{} were twice as large": lambda value: 2 * value,
    "{} were half as large": lambda value: value / 2,
    "{} were in reverse order": lambda value: np.flip(value, 0).copy(),
    "{} were sorted first": np.sort,
    "{} held floats in place of integers": lambda value: value * 1.0,
}


def _is_numeric(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "iuf"
    return type(value) in (int, float)


def _changed(name: str, change: Callable[[Any], Any], example: Example) -> Example:
    old = example.inputs[name]
    new = change(old)
    if (
        np.ndim(old) == 0
        and np.asarray(new).dtype.kind != "f"
        and new > 2 * abs(old) + 1
    ):
        raise ValueError("a count that is squared could fill the memory")
    return replace(example, inputs={**example.inputs, name: new})


def _swapped(first: str, second: str, example: Example) -> Example:
    inputs = example.inputs
    return replace(
        example, inputs={**inputs, first: inputs[second], second: inputs[first]}
    )


def readings(examples: Sequence[Example]) -> Iterator[tuple[str, Change]]:
    """Each change to the inputs that all of `examples` have, with its words."""
    names = [
        name
        for name in arguments_of(examples[0].inputs)
        if all(_is_numeric(example.inputs.get(name)) for example in examples)
    ]
    for name, (words, change) in itertools.product(names, READINGS.items()):
        yield words.format(f"`{name}`"), partial(_changed, name, change)
    for first, second in itertools.combinations(names, 2):
        yield (
            f"`{first}` and `{second}` changed places",
            partial(_swapped, first, second),
        )
