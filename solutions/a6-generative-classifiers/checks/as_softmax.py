from itertools import product

import numpy as np

from autograder.authoring import Exercise

from ._draws import PRIOR, TABLES, naive_bayes

exercise = Exercise(
    "as_softmax",
    teaches="chapters/17-naive-bayes.html#ch17-comparison",
    minutes=25,
    outputs=("W", "b"),
)
exercise.example("sizes 3 and 2", prior=PRIOR, tables=TABLES)


@exercise.criterion("two classes and binary features", points=1)
def binary(rng):
    return naive_bayes(rng, 2, [2] * rng.integers(1, 4))


@exercise.criterion("more classes, and features of different sizes", points=2.5)
def general(rng):
    return naive_bayes(rng, rng.integers(3, 5), rng.permutation([2, 3, 4]))


@exercise.criterion("tiny entries", points=0.5, cases=2, split=False, unchanged=True)
def tiny(rng, case):
    inputs = naive_bayes(rng, 3, [2, 3])
    rare = rng.integers(1, 10) / 1e20
    inputs["tables"][0][rng.integers(3)] = np.roll([rare, 1 - rare], case)
    return inputs


exercise.mistake(
    "The intercept holds only the prior. When every indicator is zero, each feature has the "
    "value 0, and that is evidence too.",
    {" + sum(block[:, 0] for block in evidence)": ""},
)
exercise.mistake(
    "Each weight is the whole evidence of its value. Switching an indicator on also takes the "
    "feature away from the value 0, whose evidence is in the intercept.",
    {" - block[:, :1]": ""},
)
exercise.mistake(
    "These give the right probabilities, but class 0 does not have weights and an intercept of 0.",
    {"table / table[0]": "table", "prior / prior[0]": "prior"},
)
exercise.mistake("The intercept leaves out the prior.", {"np.log(prior / prior[0]) + ": ""})
exercise.mistake(
    "The weights are relative to class 0, but the intercepts are not: that of class 0 should be 0 "
    "too.",
    {
        "np.log(prior / prior[0]) + sum(block[:, 0] for block in evidence)": (
            "np.log(prior) + sum(np.log(table[:, 0]) for table in tables)"
        )
    },
)
exercise.mistake(
    "The intercept's prior term is not relative to class 0.", {"prior / prior[0]": "prior"}
)
exercise.mistake(
    "The last class has the weights of zero. The exercise asks for class 0.",
    {"table / table[0]": "table / table[-1]", "prior / prior[0]": "prior / prior[-1]"},
)
exercise.mistake(
    "Each feature's last value is coded as a row of zeros. The exercise gives that role to the "
    "value 0.",
    {"block[:, 1:] - block[:, :1]": "block[:, :-1] - block[:, -1:]", "block[:, 0]": "block[:, -1]"},
)
exercise.mistake(
    "Every value has an indicator, so W has too many columns. In dummy coding the value 0 has "
    "none.",
    {"block[:, 1:] - block[:, :1]": "block", " + sum(block[:, 0] for block in evidence)": ""},
)
exercise.mistake(
    "Each weight compares a value with all the others, as for a binary feature. It should compare "
    "it with the value 0.",
    {
        "block[:, 1:] - block[:, :1] for block in evidence": (
            "(block - np.log((1 - t) / (1 - t[0])))[:, 1:] for block, t in zip(evidence, tables)"
        )
    },
)
exercise.mistake(
    "A small constant inside the logarithm swamps a tiny entry. No entry is 0, so none is needed.",
    {"table / table[0]": "(table + 1e-12) / (table[0] + 1e-12)"},
)


@exercise.alternative("regress the log-odds of every possible input on its indicators")
def regression(prior, tables):
    codes, scores = [], []
    for x in product(*(range(table.shape[1]) for table in tables)):
        pairs = list(zip(x, tables, strict=True))
        codes.append([v == u for v, table in pairs for u in range(1, table.shape[1])] + [1.0])
        joint = prior * np.prod([table[:, v] for v, table in pairs], axis=0)
        scores.append(np.log(joint / joint[0]))
    fit = np.linalg.lstsq(codes, scores, rcond=None)[0]
    return fit[:-1].T, fit[-1].tolist()
