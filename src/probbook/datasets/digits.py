"""Handwritten digits."""

from dataclasses import dataclass

from probbook._arrays import Array
from probbook.datasets._files import Integers, read_arrays


@dataclass(frozen=True, eq=False)
class Digits:
    """Images of 28 × 28 pixels, one a row, from 0 (blank) to 1 (full ink)."""

    x_train: Array  # (4000, 784)
    y_train: Integers  # (4000,), 400 of each digit
    x_test: Array  # (1000, 784)
    y_test: Integers  # (1000,), 100 of each digit


def load_mnist() -> Digits:
    """Return 5,000 MNIST digits, shuffled and split the same way every time.

    >>> from probbook.datasets import load_mnist
    >>> digits = load_mnist()
    >>> digits.x_train.shape, digits.x_test.shape
    ((4000, 784), (1000, 784))
    """
    arrays = read_arrays("mnist")
    return Digits(
        x_train=arrays["x_train"] / 255,
        y_train=arrays["y_train"],
        x_test=arrays["x_test"] / 255,
        y_test=arrays["y_test"],
    )
