from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, EXTREME_SCORE, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "grouped_attention",
    teaches="chapters/22-transformers.html#ch22-heads",
    minutes=35,
    compare=ACCURACY,
    forbid=[
        "torch.nn.functional.scaled_dot_product_attention",
        "torch.nn.attention.flex_attention",
        "probbook.neural.attend",
    ],
)
ONE_HEAD = {
    "q": np.array([[[1.0, 0.0], [0.5, 1.0]]]),
    "k": np.array([[[1.0, 1.0], [0.0, -1.0]]]),
    "v": np.array([[[2.0], [4.0]]]),
    "slopes": np.array([0.5]),
}
exercise.example("one head", **ONE_HEAD)
exercise.example(
    "four heads in two groups, at the last position",
    q=np.array([[[1.0]], [[0.0]], [[-1.0]], [[2.0]]]),
    k=np.array([[[1.0], [0.0]], [[0.5], [1.0]]]),
    v=np.array([[[1.0], [2.0]], [[10.0], [20.0]]]),
    slopes=np.array([1.0, 0.0, 0.5, 0.25]),
)
exercise.example("gradients", **ONE_HEAD, gradients=True)


@exercise.probe
def probe(answer, q, k, v, slopes, gradients=False):
    tensors = [torch.as_tensor(a).requires_grad_(gradients) for a in (q, k, v, slopes)]
    averages = answer(*tensors)
    if not gradients:
        return averages
    found = torch.autograd.grad(averages.square().sum(), tensors, materialize_grads=True)
    return dict(zip(["q_bar", "k_bar", "v_bar", "slopes_bar"], found, strict=True))


def heads(rng, groups, sharing, earlier=0, queries=3):
    d, e = rng.permutation([2, 3])
    return {
        "q": normal(rng, groups * sharing, queries, d),
        "k": normal(rng, groups, queries + earlier, d),
        "v": normal(rng, groups, queries + earlier, e),
        "slopes": rng.uniform(0.1, 1, groups * sharing).round(2),
    }


@exercise.criterion("a key head for each query head", points=1.5, cases=2)
def unshared(rng, case):
    return heads(rng, 2 + case % 2, 1)


@exercise.criterion("shared heads", points=1.5)
def shared(rng, case):
    return heads(rng, *[(2, 3), (3, 2), (1, 2)][case % 3], queries=2)


@exercise.criterion("fewer queries than keys", points=1)
def continued(rng, case):
    return heads(rng, 1, 2, earlier=between(rng, 1, 3), queries=[2, 1, 3][case % 3])


@exercise.criterion("gradients", points=0.5, cases=2)
def differentiated(rng):
    return heads(rng, 2, 2) | {"gradients": True}


@exercise.criterion("huge scores", points=0.5, unchanged=True)
def huge(rng, case):
    inputs = heads(rng, 1, 2)
    inputs["q"][..., 0], inputs["k"][..., 0] = 100, (-1) ** case * between(rng, 90, 130)
    if case % 3 == 2:  # the last key matches best, and the others as badly as can be
        size = round(EXTREME_SCORE * inputs["q"].shape[2] ** 0.5 / 100, 2)
        inputs["k"][..., 0] = [-size, -size, size]
    return inputs


exercise.mistake(
    "The key heads are dealt out in rotation. Neighbouring query heads should share one.",
    {"// (heads // len(k))": "% len(k)"},
)
exercise.mistake(
    "The queries are placed at the first positions. They belong to the last ones.",
    {"[-queries:, None]": "[:queries, None]"},
)
exercise.mistake(
    "The penalty is divided by √d along with the dot product. It comes after that scaling.",
    {"* distance": "* distance / math.sqrt(d)"},
)
exercise.mistake(
    "Later keys get a score of 0, which still earns them weight in the softmax.",
    {"-math.inf": "0"},
)
exercise.mistake("The dot products are not divided by √d.", {" / math.sqrt(d)": ""})
exercise.mistake(
    "The dot products are divided by d, and not by its square root.", {"math.sqrt(d)": "d"}
)
exercise.mistake(
    "The dot products are scaled by the length of the values. It is the length of the keys that "
    "sets their spread.",
    {"math.sqrt(d)": "math.sqrt(v.shape[2])"},
)
exercise.mistake(
    "The penalty favours distant keys. Either it or the distance has the wrong sign.",
    {"- slopes": "+ slopes"},
)
exercise.mistake(
    "The distance penalty has no effect.", {"slopes[:, None, None]": "0 * slopes[:, None, None]"}
)
exercise.mistake(
    "The slopes are looked up by the key's head. Each query head has its own.",
    {"slopes[:, None, None]": "slopes[group, None, None]"},
)
exercise.mistake(
    "Later keys are not masked, so the future leaks in.",
    {".masked_fill(distance < 0, -math.inf)": ""},
)
exercise.mistake(
    "A query may not see its own position, which leaves the first with nothing to look at.",
    {"distance < 0": "distance <= 0"},
)
exercise.mistake(
    "The softmax runs over the queries. Each query's weights over the keys should sum to 1.",
    {"dim=2": "dim=1"},
)
exercise.mistake(
    "Hidden keys get a finite score, and real scores can be as low. Only −∞ is sure to earn no "
    "weight.",
    {"-math.inf": "-1e4"},
)
exercise.mistake(
    "The mask comes after the softmax. When a hidden key has by far the largest score, the other "
    "weights underflow, and rescaling them gives 0/0.",
    {
        ".masked_fill(distance < 0, -math.inf).softmax(dim=2)": ".softmax(dim=2) * (distance >= 0)",
        "return weights": "return weights / weights.sum(dim=2, keepdim=True)",
    },
)


@exercise.alternative("one query at a time, over the keys that it can see")
def by_queries(q, k, v, slopes):
    out = q.new_zeros(*q.shape[:2], v.shape[2])
    for h in range(len(q)):
        g = h * len(k) // len(q)
        for t in range(q.shape[1]):
            seen = k.shape[1] - q.shape[1] + t + 1
            # A penalty on distance is a bonus on position, up to a constant.
            odds = (
                k[g, :seen] @ q[h, t] / q.shape[2] ** 0.5 + slopes[h] * torch.arange(seen)
            ).softmax(0)
            out[h, t] = odds @ v[g, :seen]
    return out
