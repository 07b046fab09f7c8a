from itertools import combinations, product

import numpy as np

from autograder.authoring import Close, Exercise, sampling_tolerance

from ._draws import PRIOR, TABLES

N, MOST_FREQUENCIES = 6000, 48
exercise = Exercise(
    "sample_given",
    teaches="chapters/17-naive-bayes.html#ch17-missing",
    minutes=30,
    compare=Close(0, sampling_tolerance(N, MOST_FREQUENCIES)),
)
for title, form in [("a blank form", [-1, -1]), ("one answer given", [2, -1])]:
    exercise.example(
        title, x=np.array(form), prior=PRIOR, tables=TABLES, n=N, rng=np.random.default_rng(0)
    )


@exercise.measure
def pair_frequencies(result, inputs):
    (X, y), n = result, inputs["n"]
    if np.shape(X) != (n, len(inputs["x"])) or np.shape(y) != (n,):
        raise ValueError("X must have shape (n, d), and y shape (n,).")
    X, y, seen = np.asarray(X), np.asarray(y), inputs["x"] >= 0
    if X.dtype.kind not in "iu" or y.dtype.kind not in "iu":
        raise ValueError("X and y must hold integers.")
    if (X[:, seen] != inputs["x"][seen]).any():
        raise ValueError("Some rows disagree with the observed entries of x.")
    if X.min() < 0:
        raise ValueError("Some rows still have a blank.")
    if not seen.any() and (y == y[0]).all():
        raise ValueError("All the samples have the same class. Each needs a draw of its own.")
    indicators = {"y": np.equal.outer(y, range(len(inputs["prior"])))}
    for j, table in enumerate(inputs["tables"]):
        indicators[f"x{j}"] = np.equal.outer(X[:, j], range(table.shape[1]))
    return {"share of each class": indicators["y"].mean(axis=0).round(4)} | {
        f"shares of {a} and {b} together": (indicators[a].T / n @ indicators[b]).round(4)
        for a, b in combinations(indicators, 2)
    }


def peaked(rng, k, size):
    """Each class favours its own value, so that features depend strongly on the class."""
    table = rng.integers(3, 12, (k, size))
    favourites = np.arange(k), (np.arange(k) + rng.integers(size)) % size
    table[favourites] += 100 - table.sum(axis=1)
    return table / 100


def problem(rng, x, case):
    prior = rng.permutation([[0.15, 0.3, 0.55], [0.3, 0.7]][case % 2])
    tables = [peaked(rng, len(prior), size) for size in (3, 2, 3)]
    return {"x": np.array(x), "prior": prior, "tables": tables, "n": N, "rng": rng}


@exercise.criterion("nothing observed", points=1.5, cases=2)
def blank(rng, case):
    return problem(rng, [-1, -1, -1], case)


@exercise.criterion("some or all features observed", points=2.5, cases=4)
def clamped(rng, case):
    inputs = problem(rng, [-1, -1, -1], case)
    # Each answer is the favourite of a less probable class, so that every one of them matters.
    backers = np.argsort(inputs["prior"])
    for place, j in enumerate([[2], [0, 2], [0, 1, 2], [1]][case % 4]):
        inputs["x"][j] = inputs["tables"][j][backers[place % len(backers)]].argmax()
    if case % 4 == 0:  # so that some evidence is always a value other than 0
        inputs["tables"][2] = np.roll(inputs["tables"][2], 2 - inputs["x"][2], axis=1)
        inputs["x"][2] = 2
    return inputs


@exercise.criterion(
    "a very improbable observation", points=1, cases=2, repeatable=True, unchanged=True
)
def improbable(rng, case):
    inputs = problem(rng, [-1, 0, -1], case)
    rare = np.where(inputs["prior"] == 0.3, rng.integers(4, 8), 1) / 1e24
    inputs["tables"][1] = np.column_stack([rare, 1 - rare])
    return inputs


exercise.mistake(
    "The class is drawn from the prior. What has been observed is evidence about the class, and "
    "through it about the blanks.",
    {"p=belief / belief.sum()": "p=prior"},
)
exercise.mistake(
    "All the samples of a call share one class. The class is uncertain, so each needs its own.",
    {"rng.choice(len(prior), n, p=belief / belief.sum())": "np.full(n, belief.argmax())"},
)
exercise.mistake(
    "Each blank is drawn from its own marginal distribution. Features are independent only given "
    "the class, so all the blanks of a sample must use that sample's class.",
    {"tables[j][y]": "tables[j][rng.permutation(y)]"},
)
exercise.mistake(
    "The classes are drawn without the prior, as if they were equally common.",
    {"belief = prior": "belief = np.ones(len(prior))"},
)
exercise.mistake(
    "Each blank gets the most probable value in its class. It should be drawn, so that the others "
    "appear too.",
    {"rng.multinomial(1, tables[j][y])": "tables[j][y]"},
)
exercise.mistake(
    "The blanks of a sample share one uniform number, which ties them together. Given the class "
    "they are independent.",
    {
        "rng.multinomial(1, tables[j][y])": "(u < tables[j][y].cumsum(axis=1))",
        "    X = np.tile": "    u = rng.random((n, 1))\n    X = np.tile",
    },
)
exercise.mistake(
    "An observed value of 0 is not used as evidence about the class. Only −1 means missing.",
    {"x >= 0": "x > 0"},
)
exercise.mistake(
    "A blank counts as evidence for the feature's last value. To NumPy, the index −1 means the "
    "end.",
    {"x >= 0": "x >= -1"},
)
exercise.mistake(
    "Only the last observed entry is used as evidence about the class. They all count.",
    {"belief * tables": "prior * tables"},
)


@exercise.alternative("draw from the full joint table")
def enumerated(x, prior, tables, n, rng):
    options = [range(t.shape[1]) if v == -1 else [v] for v, t in zip(x, tables, strict=True)]
    cells = np.array(list(product(range(len(prior)), *options)))
    joint = prior[cells[:, 0]]
    for j, table in enumerate(tables, 1):
        joint = joint * table[cells[:, 0], cells[:, j]]
    drawn = cells[np.searchsorted(np.cumsum(joint), rng.uniform(0, joint.sum(), n))]
    return drawn[:, 1:], drawn[:, 0].tolist()
