from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, EXTREME_SCORE, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "attend_once",
    teaches="chapters/21-sequence-to-sequence-and-attention.html#ch21-attention",
    level="warm-up",
    minutes=10,
    outputs=("weights", "average"),
    compare=ACCURACY,
    forbid=["torch.nn.functional.scaled_dot_product_attention", "probbook.neural"],
)
exercise.example(
    "two keys of three",
    q=np.ones(4),
    keys=np.array([[0.0] * 4, [0.5] * 4, [9.0] * 4]),
    values=np.array([[1.0], [2.0], [4.0]]),
    allowed=np.array([True, True, False]),
)


@exercise.probe
def probe(answer, q, keys, values, allowed):
    return answer(*map(torch.as_tensor, (q, keys, values, allowed)))


@exercise.criterion("some keys hidden", points=1.5)
def masked(rng, case):
    count, d, e = [(5, 3, 2), (4, 2, 3), (4, 4, 1)][case % 3]
    tensors = {"q": normal(rng, d), "keys": normal(rng, count, d), "values": normal(rng, count, e)}
    return tensors | {"allowed": rng.permutation(count) >= 2 - case % 2}


@exercise.criterion("every key allowed", points=1, cases=2)
def unmasked(rng, case):
    inputs = masked(rng, case)
    return inputs | {"allowed": np.ones_like(inputs["allowed"])}


@exercise.criterion("huge scores", points=0.5, unchanged=True)
def huge(rng, case):
    inputs = masked(rng, case)
    inputs["q"][0], inputs["keys"][:, 0] = 100, (-1) ** case * rng.integers(90, 130)
    if case % 3 == 2:  # the hidden keys match best, and the others as badly as can be
        size = round(EXTREME_SCORE * len(inputs["q"]) ** 0.5 / 100, 2)
        inputs["keys"][:, 0] = np.where(inputs["allowed"], -size, size)
    return inputs


exercise.mistake(
    "The dot products are not scaled. Their spread grows with the length of the vectors.",
    {" / math.sqrt(len(q))": ""},
)
exercise.mistake(
    "The dot products are divided by d. Their spread grows only as its square root.",
    {"math.sqrt(len(q))": "len(q)"},
)
exercise.mistake(
    "The dot products are scaled by the number of keys. It is the length of the vectors that sets "
    "their spread.",
    {"len(q)": "len(keys)"},
)
exercise.mistake(
    "The dot products are scaled by the length of the values. It is the length of the keys that "
    "sets their spread.",
    {"len(q)": "values.shape[1]"},
)
exercise.mistake("The mask has no effect.", {".where(allowed, -math.inf)": ""})
exercise.mistake(
    "The hidden keys are looked at, and the allowed ones are hidden. True means that the key may "
    "be looked at.",
    {"where(allowed,": "where(~allowed,"},
)
exercise.mistake(
    "Hidden keys get a score of 0, which still earns them weight in the softmax.",
    {"-math.inf": "0"},
)
exercise.mistake(
    "Hidden keys are zeroed after the softmax, so the remaining weights sum to less than 1.",
    {".where(allowed, -math.inf).softmax(dim=0)": ".softmax(dim=0) * allowed"},
)
exercise.mistake(
    "The scores are exponentiated as they stand, which overflows or underflows when they are "
    "large.",
    {".softmax(dim=0)": ".exp()\n    shares = shares / shares.sum()"},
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
        ".where(allowed, -math.inf).softmax(dim=0)": ".softmax(dim=0) * allowed",
        "    return": "    shares = shares / shares.sum()\n    return",
    },
)


@exercise.alternative("only the allowed keys, scattered back")
def on_the_allowed(q, keys, values, allowed):
    logits = (keys[allowed] * q).sum(1) * len(q) ** -0.5
    out = q.new_zeros(len(keys))
    out[allowed] = (logits - logits.logsumexp(0)).exp()
    return [out, (out[:, None] * values).sum(0)]
