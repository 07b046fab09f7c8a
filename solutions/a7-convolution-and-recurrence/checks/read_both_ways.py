from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "read_both_ways",
    teaches="chapters/19-recurrent-networks.html#ch19-padding",
    level="hard",
    minutes=45,
    compare=ACCURACY,
)
SMALL = {
    "x": np.array([[[0.5], [-1.0], [0.6], [np.nan]]]),
    "owner": np.array([[1, 1, 2, 0]]),
    "start": np.array([0.1]),
    "weights": np.array([[[1.0], [0.5]], [[-1.0], [2.0]]]),
}
exercise.example("two sequences and padding", **SMALL)
exercise.example("gradients", **SMALL, gradients=True)


@exercise.probe
def probe(answer, x, owner, start, weights, gradients=False):
    tensors = [torch.as_tensor(a).requires_grad_(gradients) for a in (x, start, weights)]
    x, start, weights = tensors

    def cell(matrix):
        return lambda inputs, states: (torch.cat([inputs, states], 1) @ matrix).tanh()

    both = answer(cell(weights[0]), cell(weights[1]), x, torch.as_tensor(owner), start)
    if not gradients:
        return both
    found = torch.autograd.grad(both.square().sum(), tensors, materialize_grads=True)
    return dict(zip(["x_bar", "start_bar", "weights_bar"], found, strict=True))


def batch(rng, owner, padding=None):
    owner = np.array(owner)
    d, m = rng.permutation([2, between(rng, 1, 3)])
    x = normal(rng, *owner.shape, d)
    if padding is not None:
        x[owner == 0] = padding
    weights = rng.uniform(-1, 1, (2, d + m, m)).round(2)
    return {"x": x, "owner": owner, "start": normal(rng, m), "weights": weights}


def packed_rows(rng):
    """A row that is full, and one with padding before, between and after its sequences."""
    full = np.repeat(rng.permutation([1, 2, 3]), rng.permutation([2, 2, 3]))
    first, second = rng.permutation([1, 4])
    return [full, np.repeat([0, first, 0, second, 0], [1, 2, 1, 2, 1])]


@exercise.criterion("one full sequence in each row", points=1.5)
def full(rng, case):
    return batch(rng, np.ones([(2, 3), (1, 4), (3, 1)][case % 3], dtype=int))


@exercise.criterion("padding at the end", points=1.5, cases=2)
def padded(rng):
    lengths = rng.permutation([1, between(rng, 2, 3), 4])
    return batch(rng, (np.arange(4) < lengths[:, None]).astype(int))


@exercise.criterion("packed rows", points=1.5, cases=3, unchanged=True)
def packed(rng, case):
    rows = packed_rows(rng)
    if case % 3 == 2:
        rows[0] = np.repeat(rng.permutation([5, 2, 7]), rng.permutation([1, 1, 5]))
    return batch(rng, rows, padding=np.nan)


@exercise.criterion("gradients with NaN padding", points=1.5, cases=2)
def differentiated(rng):
    return batch(rng, packed_rows(rng), padding=np.nan) | {"gradients": True}


exercise.mistake(
    "The state restarts after padding, but runs on from one sequence into its neighbour.",
    {"owner[:, t] == owner[:, before]": "owner[:, before] > 0"},
)
exercise.mistake(
    "The leftward states are stored in the order of reading. Each belongs at the step it read.",
    {"sorted(states)": "steps"},
)
exercise.mistake(
    "NaN is masked only after the cell has seen it. On the way back, 0 × NaN is still NaN.",
    {"    x = x.where(real, 0)\n": ""},
)
exercise.mistake(
    "The result holds states at the padded steps, where it should hold zeros.",
    {"both.where(real, 0)": "both"},
)
exercise.mistake(
    "Readings begin from a state of zeros. Each should begin from `start`.",
    {"    real = ": "    start = 0 * start\n    real = "},
)
exercise.mistake(
    "Only the first reading in a row begins from `start`, and later ones from zeros. Every "
    "sequence should be read as if it were alone.",
    {"continues[:, None], start": "continues[:, None], 0"},
)
exercise.mistake(
    "The state never restarts, so padding and other sequences leak into a reading.",
    {"owner[:, t] == owner[:, before]": "owner[:, t] >= 0"},
)
exercise.mistake(
    "The state restarts at every step, so nothing is remembered.",
    {"owner[:, t] == owner[:, before]": "owner[:, t] < 0"},
)
exercise.mistake("Both readings use the rightward cell.", {"sweep(leftward,": "sweep(rightward,"})
exercise.mistake(
    "The leftward states are those of a reading from left to right.", {"order[::-1]": "order"}
)
exercise.mistake(
    "The leftward states come first. The exercise puts the rightward ones first.",
    {
        "[sweep(rightward, order), sweep(leftward, order[::-1])]": (
            "[sweep(leftward, order[::-1]), sweep(rightward, order)]"
        )
    },
)
exercise.mistake(
    "The padding is masked by multiplying, and 0 × NaN is NaN. Choose between values instead.",
    {"x.where(real, 0)": "x * real", "both.where(real, 0)": "both * real"},
)
exercise.equivalent("x.where(real, 0) → x.where(real, 1)", "states at padding are discarded")


@exercise.alternative("cut out each sequence and read it alone")
def one_by_one(rightward, leftward, x, owner, start):
    out = x.new_zeros(*owner.shape, 2, len(start))
    for i, numbers in enumerate(owner.tolist()):
        for number in set(numbers) - {0}:
            places = [t for t, other in enumerate(numbers) if other == number]
            for side, cell in enumerate([rightward, leftward]):
                state = start[None]
                for t in sorted(places, reverse=bool(side)):
                    state = cell(x[i, t][None], state)
                    out[i, t, side] = state[0]
    return out.flatten(2)
