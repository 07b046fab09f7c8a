from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "cached_step",
    teaches="chapters/22-transformers.html#ch22-cache",
    level="hard",
    minutes=35,
    compare=ACCURACY,
)
STEPS = {
    "q": np.array([[1.0, 0.0], [0.0, 0.0], [0.0, 0.0], [1.0, -1.0]]),
    "k": np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [2.0, 0.0]]),
    "v": np.array([[1.0], [2.0], [4.0], [8.0]]),
}
exercise.example("four steps with a window of 2", **STEPS, window=2, pinned=0)
exercise.example("the first position pinned", **STEPS, window=2, pinned=1)


@exercise.probe
def probe(answer, q, k, v, window, pinned):
    def step(t, sign, cache):
        given = [torch.tensor(row) for row in (q[t], k[t], sign * v[t])]
        output, *cache = answer(*given, t, *cache, pinned)
        if [part.shape for part in cache] != shapes:
            raise ValueError("The cache must keep its shapes.")
        return np.array(torch.as_tensor(output).tolist()), cache

    # A second text, with the values negated, is written alongside in a cache of its own.
    shapes = [(pinned + window, a.shape[1]) for a in (k, v)]
    cache, other = ([torch.full(s, torch.nan).double() for s in shapes] for _ in range(2))
    outputs = []
    for t in range(len(q)):
        (mirrored, other), (output, cache) = step(t, -1, other), step(t, 1, cache)
        if np.abs(output + mirrored).max() > 1e-4:
            raise ValueError("Two texts disturb each other. Keep nothing outside the cache.")
        outputs.append(output)
    return np.array(outputs)


def stream(rng, steps, window, pinned):
    d, e = rng.permutation([2, 3])
    return {
        "q": normal(rng, steps, d),
        "k": normal(rng, steps, d),
        "v": normal(rng, steps, e),
        "window": window,
        "pinned": pinned,
    }


@exercise.criterion("a cache with room to spare", points=1.5, cases=2)
def filling(rng):
    return stream(rng, between(rng, 3, 4), between(rng, 5, 6), 0)


@exercise.criterion("a full cache", points=1.5)
def full(rng, case):
    window = [2, 3, 1][case % 3]
    return stream(rng, 2 * window + 2, window, 0)


@exercise.criterion("pinned positions", points=2)
def with_pins(rng, case):
    window, pinned = [(2, 1), (3, 2), (1, 3)][case % 3]
    return stream(rng, pinned + 2 * window + 2, window, pinned)


exercise.mistake(
    "Rows of the cache that have not been written yet take part in the attention.",
    {"min(t + 1, len(keys))": "len(keys)"},
)
exercise.mistake(
    "The oldest row is always the one to go, even when it holds a pinned position.",
    {"t if t < pinned else pinned + (t - pinned) % window": "t % len(keys)"},
)
exercise.mistake("The dot products are not divided by √d.", {" / math.sqrt(len(q))": ""})
exercise.mistake(
    "Rows that have not been written yet are replaced by zeros. A key of zeros still has a score "
    "of 0, and takes some of the weight.",
    {
        "min(t + 1, len(keys))": (
            "len(keys)\n    keys, values = keys.nan_to_num(), values.nan_to_num()"
        )
    },
)
exercise.mistake(
    "Once the cache is full, each new position overwrites the last row. It should replace the "
    "oldest that is not pinned.",
    {"t if t < pinned else pinned + (t - pinned) % window": "min(t, len(keys) - 1)"},
)
exercise.mistake(
    "Once the cache is full, each new position overwrites the first row that is not pinned. The "
    "oldest row moves on at every step.",
    {"t if t < pinned else pinned + (t - pinned) % window": "t if t < len(keys) else pinned"},
)
exercise.mistake(
    "The slot and the rows that are read disagree when there are pinned positions, so a row is "
    "read before it is written.",
    {"(t - pinned) % window": "t % window"},
)
exercise.mistake(
    "The dot products are divided by d, and not by its square root.",
    {"math.sqrt(len(q))": "len(q)"},
)
exercise.mistake(
    "The dot products are scaled by the length of the values. It is the length of the keys that "
    "sets their spread.",
    {"len(q)": "len(v)"},
)
exercise.mistake(
    "The dot products are scaled by the number of rows. It is the length of the keys that sets "
    "their spread.",
    {"len(q)": "filled"},
)
exercise.mistake(
    "A pinned position that is still inside the window is counted twice.",
    {
        "    return weights": (
            "    place = torch.arange(filled)\n    weights = weights * (1 + ((place < pinned) & "
            "(place > t - window)))\n    weights = weights / weights.sum()\n    return weights"
        )
    },
)
exercise.equivalent("t < pinned → t <= pinned", "both branches give the same slot at t = pinned")


@exercise.alternative("keep the rows in order, and use torch's attention")
def by_shifting(q, k, v, t, keys, values, pinned):
    def with_row(cache, row):
        if t < len(cache):
            return torch.cat([cache[:t], row[None], cache[t + 1 :]])
        return torch.cat([cache[:pinned], cache[pinned + 1 :], row[None]])

    keys, values = with_row(keys, k), with_row(values, v)
    attention = torch.nn.functional.scaled_dot_product_attention
    return attention(q[None], keys[: t + 1], values[: t + 1])[0], keys, values
