"""The passages and the baseline of exercise 10. Marking uses its own copy of this file."""

from functools import cache

import numpy as np
import torch

from probbook import datasets

LENGTH = 600
TEXT = datasets.load_shakespeare()
ALPHABET = sorted(set(TEXT))
FIRST = TEXT.rindex("ACT I.")  # the other two plays come before this


def decode(codes):
    """Return the characters that a tensor of codes stands for."""
    return "".join(ALPHABET[code] for code in codes.tolist())


@cache
def _codes_and_bigram():
    k = len(ALPHABET)
    table = {ord(character): code for code, character in enumerate(ALPHABET)}
    codes = np.frombuffer(TEXT.translate(table).encode(), dtype=np.uint8).astype(np.int64)
    pairs = codes[: FIRST - 1] * k + codes[1:FIRST]
    counts = np.bincount(pairs, minlength=k * k).reshape(k, k) + 0.1
    return codes, counts / counts.sum(axis=1, keepdims=True)


def draw_starts(seed):
    """Return where four passages start. Each names Desdemona at least four times."""
    starts = range(FIRST, len(TEXT) - LENGTH, 20)
    eligible = [start for start in starts if TEXT.count("DESDEMONA", start, start + LENGTH) >= 4]
    return np.random.default_rng(seed).choice(eligible, 4).tolist()


def passage(start):
    """Return (codes, baseline): 601 characters, and the bigram's predictions of the last 600."""
    codes, bigram = _codes_and_bigram()
    codes = codes[start : start + LENGTH + 1]
    return torch.tensor(codes), torch.tensor(bigram[codes[:-1]])


def losses(predictions, codes):
    """Return the log-loss of each row of `predictions` on the character that came next."""
    return -torch.as_tensor(predictions)[torch.arange(len(codes) - 1), codes[1:]].log()
