import itertools

import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "fit_chain",
    teaches="chapters/05-monte-carlo.html#ch05-markov",
    minutes=30,
    outputs={"initial": 1, "transition": 2, "log_likelihood": 2},
)
exercise.example("one sequence", sequences=[np.array([0, 0, 1, 0, 1, 1, 1])], k=2)
exercise.example(
    "nothing ever follows a 2",
    sequences=[np.array([0, 1, 1, 2]), np.array([1]), np.array([1, 0])],
    k=3,
)


@exercise.criterion("several sequences", points=3)
def typical(rng, case):
    k = [3, 4, 2][case % 3]
    # The first sequence has something after every symbol, and repeats a pair.
    complete = np.concatenate([rng.permutation(k), rng.integers(k, size=3), [0, 1, 0, 1]])
    others = [rng.integers(k, size=rng.integers(2, 7)) for _ in range(rng.integers(2, 5))]
    return {"sequences": [complete, *others], "k": k}


@exercise.criterion(
    "symbols that nothing follows, and sequences of length 1", points=1.5, split=False
)
def sparse(rng, case):
    names = rng.permutation(5) if case % 3 else np.append(rng.permutation(4), 4)
    sequences = [np.append(rng.integers(2, size=7), 2), rng.integers(1, 3, size=1), [3, 0, 1]]
    return {"sequences": [names[sequence] for sequence in sequences], "k": 5}


@exercise.criterion("a long sequence", points=0.5, cases=2, split=False, unchanged=True)
def long(rng):
    return {"sequences": [rng.choice(3, 2000, p=[0.5, 0.3, 0.2])], "k": 3}


exercise.mistake(
    "Row a describes the symbol that comes before a, as when the pairs are counted backwards or "
    "the counts are transposed. It must describe the symbol that comes after.",
    {"(sequence[:-1], sequence[1:])": "(sequence[1:], sequence[:-1])"},
)
exercise.mistake(
    "A pair that occurs several times in a sequence is counted once. One cause is adding through "
    "arrays of indices with +=, which does not accumulate over repeated indices.",
    {"np.add.at(pairs, (": "pairs[", "]), 1)": "]] += 1"},
)
exercise.mistake(
    "The log-likelihood leaves out the probability of each sequence's first symbol.",
    {"special.xlogy(starts, initial).sum() + ": ""},
)
exercise.mistake(
    "The row of a symbol that nothing follows is 0/0. The exercise asks for a uniform row.",
    {"where=totals > 0": "where=True"},
)
exercise.mistake(
    "The row of a symbol that nothing follows is left as zeros, which is not a distribution. The "
    "exercise asks for a uniform row.",
    {"np.full((k, k), 1 / k)": "np.zeros((k, k))"},
)
exercise.mistake(
    "A step is counted from the end of each sequence to the start of the next, as when they are "
    "joined end to end. No such step happened.",
    {
        "    initial = ": (
            "    for one, following in zip(sequences, sequences[1:]):\n        pairs[one[-1], "
            "following[0]] += 1\n    initial = "
        )
    },
)
exercise.mistake(
    "`initial` holds the frequencies of all the symbols. It is the distribution of the first "
    "symbol alone.",
    {
        "starts / len(sequences)": (
            "np.bincount(np.hstack(sequences), minlength=k) / sum(map(len, sequences))"
        )
    },
)
exercise.mistake(
    "The columns of `transition` sum to 1. Each row is a distribution: that of the symbol that "
    "follows.",
    {"pairs.sum(axis=1, keepdims=True)": "pairs.sum(axis=0, keepdims=True)"},
)
exercise.mistake(
    "Each row is divided by how often its symbol occurs anywhere. Nothing follows the last symbol "
    "of a sequence, so the rows sum to less than 1.",
    {
        "pairs.sum(axis=1, keepdims=True)": (
            "np.bincount(np.hstack(sequences), minlength=k)[:, None]"
        )
    },
)
exercise.mistake(
    "The transition counts are smoothed. The exercise asks for the plain MLE.",
    {
        "np.divide(pairs, totals, out=np.full((k, k), 1 / k), where=totals > 0)": (
            "(pairs + 1) / (totals + k)"
        )
    },
)
exercise.mistake(
    "A start or a step that never occurs turns the log-likelihood into NaN, through 0 × log 0. It "
    "should add nothing.",
    {
        "special.xlogy(starts, initial)": "(starts * np.log(initial))",
        "special.xlogy(pairs, transition)": "(pairs * np.log(transition))",
    },
)
exercise.mistake(
    "A sequence of length 1 is skipped. It has no steps, but its symbol is still a start.",
    {
        "    starts, pairs = ": (
            "    sequences = [one for one in sequences if len(one) > 1]\n    starts, pairs = "
        )
    },
)
exercise.mistake(
    "The probability of a long sequence underflows to 0 before its logarithm is taken. Add "
    "logarithms instead of multiplying probabilities.",
    {"transition, fit": "transition, np.log(np.exp(fit))"},
)


@exercise.alternative("list what follows each symbol, then score one step at a time")
def listed(sequences, k):
    def shares(symbols):
        return [symbols.count(c) / len(symbols) if symbols else 1 / k for c in range(k)]

    steps = [step for sequence in sequences for step in itertools.pairwise(sequence.tolist())]
    firsts = [sequence[0] for sequence in sequences]
    pi, rows = shares(firsts), [shares([b for a, b in steps if a == c]) for c in range(k)]
    return pi, rows, np.log([pi[c] for c in firsts] + [rows[a][b] for a, b in steps]).sum()
