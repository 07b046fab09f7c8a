from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "rotate",
    teaches="chapters/22-transformers.html#ch22-positions",
    minutes=25,
    compare=ACCURACY,
)
X = np.array([[1.0, 0.0, 0.0, 2.0], [1.0, 0.0, 0.0, 2.0]])
exercise.example("positions 0 and 1", x=X, positions=np.array([0, 1]), base=100.0)
exercise.example("far positions", x=X[None], positions=np.array([9_999_999, 5]), base=500.0)
exercise.example("gradients", x=X, positions=np.array([2, 3]), base=100.0, gradients=True)


@exercise.probe
def probe(answer, x, positions, base, gradients=False):
    x = torch.as_tensor(x).requires_grad_(gradients)
    turned = answer(x, torch.as_tensor(positions), base)
    return torch.autograd.grad(turned.sin().sum(), x)[0] if gradients else turned


def vectors(rng, *leading):
    steps = between(rng, 2, 3)
    return {
        "x": normal(rng, *leading, steps, 2 * between(rng, 3, 4)),
        "positions": rng.permutation(12)[:steps],
        "base": float(rng.choice([50, 500, 5000])),
    }


@exercise.criterion("one sequence", points=2)
def single(rng):
    return vectors(rng)


@exercise.criterion("leading axes", points=0.5)
def batched(rng, case):
    return vectors(rng, *[(2,), (2, 1), (3, 2)][case % 3])


@exercise.criterion("far positions", points=0.5, unchanged=True)
def far(rng):
    inputs = vectors(rng)
    return inputs | {"positions": inputs["positions"] + between(rng, 10**6, 9 * 10**6)}


@exercise.criterion("gradients", points=1, cases=2)
def differentiated(rng):
    return vectors(rng) | {"gradients": True}


exercise.mistake(
    "The points are turned clockwise: the sines or the angles have the wrong sign, or the matrix "
    "is transposed. A quarter turn should take (1, 0) to (0, 1).",
    {"angles.sin()": "-angles.sin()"},
)
exercise.mistake(
    "The turned coordinates come back in two halves. Each pair must return to its own places.",
    {"torch.stack(turned, dim=-1).flatten(-2)": "torch.cat(turned, dim=-1)"},
)
exercise.mistake(
    "This uses the index of each row as its position, and ignores the positions given.",
    {"positions[:, None]": "torch.arange(len(positions))[:, None]"},
)
exercise.mistake(
    "The angles are computed in float32, whose rounding error is multiplied by the position.",
    {", dtype=x.dtype": ""},
)
exercise.mistake(
    "Entry i is paired with entry i + d/2, as some libraries do. Here the pairs are neighbours.",
    {
        "x[..., 0::2], x[..., 1::2]": "x.chunk(2, dim=-1)",
        "torch.stack(turned, dim=-1).flatten(-2)": "torch.cat(turned, dim=-1)",
    },
)
exercise.mistake(
    "The frequencies fall half as fast as they should. Their exponent is half of the one in the "
    "text.",
    {"/ d)": "/ d / 2)"},
)
exercise.mistake(
    "The frequencies fall twice as fast as they should. Check whether your index counts pairs or "
    "entries.",
    {"/ d)": "/ d * 2)"},
)
exercise.mistake(
    "The frequencies rise from one pair to the next. Their exponent is negative.",
    {"(-torch.arange": "(torch.arange"},
)
exercise.mistake(
    "The base is always 10,000. Use the one that is given.", {"base ** ": "10_000 ** "}
)
exercise.mistake(
    "Both coordinates add their sine term, which is not a rotation: it changes the point's length.",
    {"cos - up": "cos + up"},
)
exercise.mistake(
    "The second coordinate is computed from a first that has already been turned. Both need the "
    "original values.",
    {"across * sin + up": "(across * cos - up * sin) * sin + up"},
)
exercise.mistake(
    "The frequencies have only the precision of float32, and converting them afterwards does not "
    "bring the digits back. The position multiplies their error.",
    {", dtype=x.dtype": "", "* speeds": "* speeds.double()"},
)


@exercise.alternative("multiply complex numbers")
def by_complex_numbers(x, positions, base):
    pairs = x.shape[-1] // 2
    phases = np.exp(1j * np.outer(positions.numpy(), base ** -(np.arange(pairs) / pairs)))
    points = torch.view_as_complex(x.unflatten(-1, (pairs, 2)))
    return torch.view_as_real(points * torch.tensor(phases)).reshape(x.shape)
