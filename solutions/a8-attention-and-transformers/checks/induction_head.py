from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from autograder.authoring import AtLeast, Exercise
from probbook import datasets

if TYPE_CHECKING:
    import othello
    import torch

exercise = Exercise(
    "induction_head",
    teaches="chapters/21-sequence-to-sequence-and-attention.html#ch21-attention",
    level="hard",
    minutes=60,
    compare=AtLeast(1e-6),
)


@cache
def eligible_starts():
    """The passages that the text allows, in order of how many capitals they hold."""
    text = datasets.load_shakespeare()
    starts = range(text.rindex("ACT I."), len(text) - 600, 20)
    named = [start for start in starts if text.count("DESDEMONA", start, start + 600) >= 4]
    return sorted(named, key=lambda start: sum(map(str.isupper, text[start : start + 600])))


def four_starts(rng):
    """Names bring most of the gain, so one passage from each quartile leaves less to luck."""
    return [int(rng.choice(quartile)) for quartile in np.array_split(eligible_starts(), 4)]


first, second = (four_starts(np.random.default_rng(seed)) for seed in (0, 1))
exercise.example("the first target", starts=first, seed=0, _target=0.1)
exercise.example("the second target", starts=second, seed=1, _target=0.25)


@exercise.probe
def probe(answer, starts, seed):
    names = torch.tensor(np.random.default_rng(seed).permutation(len(othello.ALPHABET)))
    results = []
    for start, cut in zip(starts, [1, 30, 90, 200], strict=True):
        codes, baseline = othello.passage(start)
        codes, baseline = names[codes], baseline[:, names.argsort()]
        early, rows = (answer(codes[:n].clone(), baseline[:n].clone()) for n in (cut, 600))
        results.append([early, rows, othello.losses(baseline, codes).mean()])
    return results


@exercise.measure
def score(results, inputs):
    text = datasets.load_shakespeare()
    alphabet = sorted(set(text))
    names = np.random.default_rng(inputs["seed"]).permutation(len(alphabet))
    code = dict(zip(alphabet, names, strict=True))
    valid, causal, gains = True, True, []
    for start, (early, rows, baseline_loss) in zip(inputs["starts"], results, strict=True):
        early, rows = np.asarray(early), np.asarray(rows)
        if rows.shape != (600, len(code)) or early.shape[1:] != rows.shape[1:]:
            raise ValueError("The result must have the shape of baseline, (T, k).")
        if np.isnan(rows).any() or np.isnan(early).any():
            raise ValueError(
                "The result holds NaN. Look at a row with no match, such as the first."
            )
        valid &= rows.min() >= 0 and np.abs(rows.sum(axis=1) - 1).max() <= 1e-5
        causal &= not np.abs(early - rows[: len(early)]).max() > 1e-5
        targets = [code[character] for character in text[start + 1 : start + 601]]
        gains.append(baseline_loss + np.log(rows[range(600), targets]).mean())
    if not valid:
        raise ValueError("Some rows have a negative entry, or do not sum to 1.")
    if not causal:
        raise ValueError("Cutting the text short changes earlier rows, so the future leaks in.")
    if np.isneginf(gains).any():
        raise ValueError("A character that came next was given probability 0.")
    return {"gain": np.clip(np.mean(gains), 0, inputs["_target"])}


@exercise.criterion("a gain of 0.1", points=3, cases=1)
def modest(rng):
    return {"starts": four_starts(rng), "seed": int(rng.integers(2, 10**6)), "_target": 0.1}


@exercise.criterion("a gain of 0.25", points=3, cases=1)
def large(rng):
    return modest(rng) | {"_target": 0.25}


exercise.mistake(
    "The future leaks in. Check whether a position can see the value that holds its own target.",
    {".tril(-1)": ".tril()"},
)
exercise.mistake(
    "Some rows are not distributions. Check the sum after mixing, and the rows with no match.",
    {"votes / votes.sum(dim=1, keepdim=True)": "votes / 80"},
)
exercise.mistake(
    "This does no better than the bigram. Check that a match votes for the character after it, "
    "and that the baseline keeps enough weight for characters that no match predicts.",
    {"codes.roll(-1)": "codes"},
)
exercise.mistake(
    "Some rows put all their weight on the matches, so a new character is impossible. Always "
    "leave some for the baseline.",
    {"80 * baseline": "baseline * (weights.sum(dim=1, keepdim=True) == 0)"},
)

for design in [
    "range(3) → range(4)",
    "-1 → -2",
    "80 * baseline → 81 * baseline",
    "torch.exp(1.5 * match_length) → 1.5 * match_length",
]:
    exercise.equivalent(design, "another design within the rules that reaches both targets")


@exercise.alternative("counts in dictionaries, each context length backing off to the last")
def by_counting(codes, baseline):
    text, rows = codes.tolist(), baseline.numpy().copy()
    counts = defaultdict(lambda: np.zeros(rows.shape[1]))
    for t in range(len(text)):
        for order, strength in [(1, 15), (2, 5), (4, 2)]:
            if t >= order:
                counts[tuple(text[t - order : t])][text[t]] += 1
                seen = counts[tuple(text[t - order + 1 : t + 1])]
                rows[t] = (seen + strength * rows[t]) / (seen.sum() + strength)
    return rows
