"""Small, readable vectors and matrices."""

import numpy as np


def vector(rng, shape):
    return rng.normal(0, 3, shape).round(1) + 0.0  # feedback would otherwise show some -0.0


def positive_definite(rng, d):
    root = rng.normal(0, 1.5, (d, d))
    return (root @ root.T + np.eye(d)).round(2)


def whole_numbers(rng, shape):
    """Never zero, and exact in floating point, so that a product can be exactly singular."""
    return rng.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0], shape)


def singular(rng, d):
    root = whole_numbers(rng, (d, d - 1))
    return root @ root.T


def in_whole_numbers(inputs, *names):
    """Scale these inputs by 100 and give them an integer type."""
    return inputs | {name: np.rint(100 * inputs[name]).astype(int) for name in names}
