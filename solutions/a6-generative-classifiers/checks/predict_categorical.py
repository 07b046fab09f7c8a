from fractions import Fraction

import numpy as np

from autograder.authoring import Exercise

from ._draws import PRIOR, TABLES, distributions, naive_bayes, with_blanks

exercise = Exercise(
    "predict_categorical",
    teaches="chapters/17-naive-bayes.html#ch17-missing",
    minutes=25,
    forbid=["sklearn"],
)
exercise.example("complete rows", X=np.array([[0, 0], [2, 1]]), prior=PRIOR, tables=TABLES)
exercise.example("with blanks", X=np.array([[-1, 1], [-1, -1]]), prior=PRIOR, tables=TABLES)


@exercise.criterion("complete rows", points=1)
def complete(rng, case):
    sizes = rng.integers(2, 5, size=3)
    return {"X": rng.integers(sizes, size=(4, 3))} | naive_bayes(rng, 3 - case % 2, sizes)


@exercise.criterion("missing values", points=1.5)
def missing(rng, case):
    inputs = complete(rng, case)
    inputs["X"] = with_blanks(rng, inputs["X"], -1)
    inputs["X"][rng.integers(4)] = -1
    return inputs


@exercise.criterion("hundreds of features", points=0.5, cases=1)
def many(rng):
    # Both classes find each answer rare, so the product underflows but the posterior is moderate.
    rare = rng.integers(100, 120, (200, 2)) / 10_000
    return {
        "X": rng.choice([-1, 0, 1], (2, 200), p=[0.01, 0.98, 0.01]),
        "prior": distributions(rng, 1, 2)[0],
        "tables": list(np.stack([rare, 1 - rare], axis=2)),
    }


@exercise.criterion("zeros and tiny entries in the tables", points=1, cases=4, unchanged=True)
def zeros(rng, case):
    model, excluded = naive_bayes(rng, 3, [2, 2, 2, 2]), rng.integers(3)
    model["tables"][0][excluded] = np.roll([1, 0], case)
    X = np.column_stack([[0, 1, -1], rng.integers(2, size=(3, 3))])
    if case % 4 >= 2:  # every other feature points hard at the class that is ruled out
        X[:, 1:] = 0
        for table in model["tables"][1:]:
            rare = rng.integers(1, 10, 2) / [1e8, 1e150][case % 2]
            table[np.arange(3) != excluded] = np.column_stack([rare, 1 - rare])
    return {"X": X} | model


exercise.mistake(
    "A blank is read as the feature's last value. To NumPy, the index −1 means the end.",
    {"column >= 0": "column >= -1"},
)
exercise.mistake(
    "A blank is replaced by the value 0. That invents evidence; sum over the possible values.",
    {"seen = column >= 0": "column = column.clip(0)\n        seen = column >= 0"},
)
exercise.mistake(
    "The class prior is left out of Bayes' rule.", {"np.log(prior)": "np.zeros(len(prior))"}
)
exercise.mistake(
    "With hundreds of features, every class's probability underflows and the result is 0/0. Stay "
    "with logarithms until the largest has been subtracted.",
    {"softmax(scores)": "np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)"},
)
exercise.mistake(
    "A small constant is added inside the logarithm. It swamps tiny entries, and lets a class "
    "that is ruled out win. The logarithm of 0 is −∞, and the softmax copes with that.",
    {"table.T[column[seen]]": "table.T[column[seen]] + 1e-12"},
)
exercise.mistake(
    "A very small constant stands in for a probability of 0, so strong evidence can bring back a "
    "class that is ruled out. The logarithm of 0 is −∞.",
    {"table.T[column[seen]]": "table.T[column[seen]] + 1e-300"},
)
exercise.mistake(
    "The value 0 is skipped as if it were a blank. Only −1 means missing.",
    {"column >= 0": "column > 0"},
)
exercise.mistake(
    "A row with any blank gets the prior. Its other answers are still evidence.",
    {"column >= 0": "(X >= 0).all(axis=1)"},
)
exercise.mistake(
    "The prior is added to the log-likelihoods as a probability. It needs its logarithm too.",
    {"np.log(prior)": "prior"},
)
exercise.mistake(
    "These are the joint probabilities. Bayes' rule still has to divide each row by its sum.",
    {"softmax(scores)": "np.exp(scores)"},
)
exercise.mistake(
    "A blank is masked by multiplying its log-probability by 0, and 0 × −∞ is NaN. Leave it out "
    "instead.",
    {
        "scores[seen] += np.log(table.T[column[seen]])": (
            "scores += seen[:, None] * np.log(table.T[column])"
        ),
        "softmax(scores)": "np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))",
    },
)
exercise.mistake(
    "The columns sum to 1. Each row is one example's distribution over the classes.",
    {"softmax(scores)": "np.exp(scores - np.logaddexp.reduce(scores, axis=0))"},
)


@exercise.alternative("exact fractions, summing over each blank")
def exact(X, prior, tables):
    rows = []
    for x in X:
        joint = [Fraction(share) for share in prior]
        for value, table in zip(x, tables, strict=True):
            factors = table.sum(axis=1) if value == -1 else table[:, value]
            joint = [p * Fraction(factor) for p, factor in zip(joint, factors, strict=True)]
        rows.append([float(p / sum(joint)) for p in joint])
    return rows
