from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "absorb_block",
    teaches="chapters/22-transformers.html#ch22-cache",
    level="hard",
    minutes=30,
    outputs={"average": 2, "log_total": 1},
    compare=ACCURACY,
)
exercise.example(
    "one key so far, and two more",
    average=np.array([[3.0]]),
    log_total=np.array([0.0]),
    scores=np.array([[0.0, 1.0]]),
    values=np.array([[6.0], [9.0]]),
)
exercise.example(
    "a first block, all masked for one query",
    average=np.zeros((2, 1)),
    log_total=np.full(2, -np.inf),
    scores=np.array([[1000.0, 1001.0], [-np.inf, -np.inf]]),
    values=np.array([[6.0], [9.0]]),
)


@exercise.probe
def probe(answer, average, log_total, scores, values):
    return answer(*map(torch.as_tensor, (average, log_total, scores, values)))


def block(rng, queries):
    keys, e = between(rng, 2, 4), between(rng, 1, 3)
    return {
        "average": normal(rng, queries, e),
        "log_total": normal(rng, queries),
        "scores": normal(rng, queries, keys),
        "values": normal(rng, keys, e),
    }


@exercise.criterion("typical input", points=2)
def typical(rng, case):
    return block(rng, [3, 2, 1][case % 3])


@exercise.criterion("huge scores", points=1, unchanged=True, split=False)
def huge(rng):
    inputs = block(rng, 4)
    level = between(rng, 2000, 9000)
    inputs["log_total"] += level * np.array([1, -1, 1, -1])
    inputs["scores"] += level * np.array([[1], [-1], [-1], [1]])
    return inputs


@exercise.criterion("masks and first blocks", points=1, split=False)
def masked(rng):
    inputs = block(rng, 4)
    fresh, blocked, both, partly = rng.permutation(4)
    inputs["average"][[fresh, both]] = 0
    inputs["log_total"][[fresh, both]] = -np.inf
    inputs["scores"][[blocked, both]] = -np.inf
    inputs["scores"][partly, 0] = -np.inf
    return inputs


exercise.mistake(
    "The old average keeps its full weight. Its share must shrink when the total grows.",
    {"old_share * average": "average"},
)
exercise.mistake(
    "The block's weights sum to 1 by themselves. They should be shares of the whole total.",
    {"torch.exp(scores - shift)": "scores.softmax(dim=1)"},
)
exercise.mistake(
    "Scores are exponentiated as they stand, which overflows or underflows when they are large.",
    {"scores.logsumexp(dim=1)": "scores.exp().sum(dim=1).log()"},
)
exercise.mistake(
    "For a query that has still seen no key, this subtracts −∞ from −∞ and gets NaN.",
    {".nan_to_num()": ""},
)
exercise.mistake(
    "The two logarithms are added, which multiplies the totals. The totals should add.",
    {
        "torch.logaddexp(log_total, scores.logsumexp(dim=1))": (
            "log_total + scores.logsumexp(dim=1)"
        )
    },
)
exercise.mistake(
    "The new ℓ is that of this block alone. It should cover every key read so far.",
    {"@ values, new_log_total": "@ values, scores.logsumexp(dim=1)"},
)
exercise.mistake(
    "The new ℓ is the larger of the old one and the block's. The total is their sum, and not "
    "their maximum.",
    {"torch.logaddexp": "torch.maximum"},
)
exercise.mistake(
    "The old average and the block's count equally. Each should count by its share of the total.",
    {
        "old_share * average + new_shares @ values": (
            "(average + scores.softmax(dim=1) @ values) / 2"
        )
    },
)
exercise.mistake(
    "The old average is rescaled the wrong way. Its share must shrink when the total grows.",
    {"log_total[:, None] - shift": "shift - log_total[:, None]"},
)
exercise.mistake(
    "The old average is dropped, so only this block's values count.", {"old_share * average + ": ""}
)
exercise.mistake(
    "A query that has seen no key gets a finite ℓ. Its total is exactly 0, so ℓ must be −∞.",
    {"@ values, new_log_total": "@ values, new_log_total.nan_to_num(neginf=0)"},
)
exercise.mistake(
    "A query whose keys in this block are all masked gets NaN, because the block's own softmax is "
    "0/0. Such a block should change nothing.",
    {
        "torch.exp(scores - shift)": (
            "scores.softmax(dim=1) * torch.exp(scores.logsumexp(dim=1, keepdim=True) - shift)"
        )
    },
)
exercise.mistake(
    "The new ℓ is too low by the largest of the old ℓ and the scores. What is subtracted before "
    "exponentiating has to be added back after the logarithm.",
    {
        "values, new_log_total": "values, new_log_total - top",
        "    old_share =": (
            "    top = torch.maximum(log_total, scores.amax(dim=1)).nan_to_num(neginf=0)\n"
            "    old_share ="
        ),
    },
)
exercise.mistake(
    "A query whose keys in this block are all masked gets an average of 0, as when a NaN is "
    "replaced afterwards. Such a block should change nothing.",
    {"old_share * average": "old_share * average * scores.isfinite().any(dim=1, keepdim=True)"},
)


@exercise.alternative("treat everything read so far as one more key")
def as_one_key(average, log_total, scores, values):
    everything = torch.column_stack([log_total, scores])
    weights = everything.softmax(1).nan_to_num()
    rows = [w @ torch.vstack([a, values]) for w, a in zip(weights, average, strict=True)]
    return [torch.stack(rows), everything.logsumexp(1)]
