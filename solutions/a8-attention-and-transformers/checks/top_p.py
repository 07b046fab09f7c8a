from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import Exercise

from ._draws import ACCURACY, between, normal

if TYPE_CHECKING:
    import torch

exercise = Exercise(
    "top_p",
    teaches="chapters/22-transformers.html#ch22-truncation",
    minutes=30,
    compare=ACCURACY,
    forbid=["probbook.decoding"],
)
exercise.example("four tokens", logits=np.array([[0.0, 2.0, -1.0, 1.0]]), p=0.8, temperature=1.0)
exercise.example(
    "a tie, and an impossible token",
    logits=np.array([[1.0, 2.0, 1.0, 0.0], [-np.inf, 0.0, 3.0, 1.0]]),
    p=0.6,
    temperature=2.0,
)


@exercise.probe
def probe(answer, logits, p, temperature):
    return answer(torch.as_tensor(logits), p, temperature)


def running_totals(logits, temperature):
    odds = np.exp((logits - logits.max(axis=1, keepdims=True)) / temperature)
    return np.sort(odds)[:, ::-1].cumsum(axis=1) / odds.sum(axis=1, keepdims=True)


def with_p(rng, logits, temperature, low=0.5, high=0.9):
    """Complete the inputs with a p that is clear of every running total."""
    while True:
        p = round(rng.uniform(low, high), 3)
        if np.abs(running_totals(logits, temperature) - p).min() > 1e-4:
            return {"logits": logits, "p": p, "temperature": temperature}


def distinct(rng):
    rows = [rng.permutation(40)[:6] for _ in range(between(rng, 2, 3))]
    return (np.array(rows) - 20) / 10


@exercise.criterion("a temperature of 1", points=2)
def typical(rng):
    return with_p(rng, distinct(rng), 1.0)


@exercise.criterion("other temperatures", points=1, cases=4, unchanged=True)
def tempered(rng, case):
    return with_p(rng, distinct(rng), [0.4, 3.0, 0.6, 2.0][case % 4])


@exercise.criterion("ties, and tokens that nearly tie", points=1)
def tied(rng, case):
    best, level = np.sort(normal(rng, 2))[::-1] + np.array([0.25, 0])
    logits = np.array([min(best, level + 1), level, level, level, level - 1]).round(2)
    logits[3] -= 1e-7 * (case % 3 == 2)
    first, second = running_totals(logits[None], 1.0)[0, :2]
    rows = rng.permuted([logits, logits], axis=1)
    return with_p(rng, rows, 1.0, first, second)


@exercise.criterion("huge or −∞ logits, and p tiny or 1", points=1, cases=6)
def extreme(rng, case):
    logits = distinct(rng)
    # The second row's runner-up is more probable than anything in the first.
    logits[0], logits[1] = logits[0] / 20, rng.permutation([2, 1.9, 1.8, -1, -2, -3])
    logits[:2] += between(rng, 6000, 9000) * np.array([[1], [-1]])
    logits[:, between(rng, 0, 5)] = -np.inf
    if case % 6 == 5:
        return with_p(rng, logits, 0.5)
    return {"logits": logits, "p": 1e-6 if case % 6 == 1 else 1.0, "temperature": 1.0}


exercise.mistake(
    "The token that takes the total past p is dropped, so those kept add up to less than p.",
    {"ranked.cumsum(dim=1) - ranked < p": "ranked.cumsum(dim=1) <= p"},
)
exercise.mistake(
    "The tail is cut off, but what remains no longer sums to 1.",
    {"kept / kept.sum(dim=1, keepdim=True)": "kept"},
)
exercise.mistake(
    "The probabilities come back sorted, so they no longer belong to the right tokens.",
    {"chances * (chances >= least)": "ranked * (ranked >= least)"},
)
exercise.mistake(
    "The cut falls between tokens of equal probability. Tied tokens are kept together.",
    {"(chances >= least)": "needed.gather(1, (-chances).argsort(dim=1).argsort(dim=1))"},
)
exercise.mistake(
    "The token that takes the total past p is dropped, unless it is the first. Those kept must "
    "add up to at least p.",
    {
        "ranked.cumsum(dim=1) - ranked < p": (
            "(ranked.cumsum(dim=1) <= p) | (ranked == ranked[:, :1])"
        )
    },
)
exercise.mistake(
    "One token too many is kept. Stop with the one that takes the total to p.",
    {"ranked.cumsum(dim=1) - ranked < p": "F.pad(ranked.cumsum(dim=1), (2, -2)) < p"},
)
exercise.mistake(
    "The logits are multiplied by the temperature. A higher temperature should flatten the "
    "distribution.",
    {"logits / temperature": "logits * temperature"},
)
exercise.mistake("The temperature has no effect.", {"logits / temperature": "logits"})
exercise.mistake(
    "The tokens are chosen before the temperature is applied. It changes how many are needed.",
    {"(logits / temperature)": "logits", "chances * (": "chances ** (1 / temperature) * ("},
)
exercise.mistake(
    "The kept probabilities go through a second softmax. Conditioning only divides them by their "
    "sum.",
    {"kept / kept.sum(dim=1, keepdim=True)": "kept.where(kept > 0, -math.inf).softmax(dim=1)"},
)
exercise.mistake(
    "The result is normalised over the whole batch. Each row should sum to 1.",
    {"kept.sum(dim=1, keepdim=True)": "kept.sum()"},
)
exercise.mistake(
    "The rows share one cut-off. Each has its own.", {".amin(dim=1, keepdim=True)": ".min()"}
)
exercise.mistake(
    "A token that is merely close to the last one kept is treated as tied with it. Compare them "
    "exactly.",
    {"chances >= least": "chances >= least - 1e-6"},
)
exercise.equivalent(
    "ranked.cumsum(dim=1) - ranked < p → ranked.cumsum(dim=1) - ranked <= p",
    "a total equals p only when p = 1, and then the tokens left have no probability",
)


@exercise.alternative("drop a token if the strictly better ones already reach p")
def without_sorting(logits, p, temperature):
    scaled = logits / temperature
    better = logits[:, None, :] > logits[:, :, None]
    ahead = (better * scaled.softmax(1)[:, None, :]).sum(2)
    return scaled.masked_fill(ahead >= p, -torch.inf).softmax(1)
