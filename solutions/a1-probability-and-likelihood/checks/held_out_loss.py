import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "held_out_loss",
    teaches="chapters/04-categorical-and-multinomial.html#ch04-zero-counts",
    level="warm-up",
    minutes=10,
    outputs=("theta", "loss"),
    forbid=["probbook.distributions", "probbook.bayes", "probbook.information"],
)
exercise.example(
    "an unseen category", train=np.array([0, 1, 0, 0]), test=np.array([0, 2]), k=3, alpha=2.0
)


@exercise.criterion("every category seen", points=1.5)
def typical(rng, case):
    k = int(rng.integers(3, 6))
    train = rng.permutation(np.append(np.arange(k), rng.integers(2, size=rng.integers(3, 6))))
    alpha = [round(rng.uniform(0.1, 0.9), 2), int(rng.integers(2, 5))][case % 2]
    return {"train": train, "test": rng.permutation([0, 0, 1, 2, k - 1]), "k": k, "alpha": alpha}


@exercise.criterion("categories that are never seen", points=1)
def unseen(rng, case):
    inputs = typical(rng, case)
    return inputs | {"train": inputs["train"] + case % 2, "k": inputs["k"] + 2}


@exercise.criterion("no smoothing", points=0.5, cases=4, split=False, unchanged=True)
def unsmoothed(rng, case):
    return unseen(rng, case) | {"alpha": 0.0}


exercise.mistake(
    "The pseudo-count is always 1. Use the `alpha` that is given.",
    {"(tally + alpha) / (len(train) + k * alpha)": "(tally + 1) / (len(train) + k)"},
)
exercise.mistake(
    "The estimate is not smoothed at all: `alpha` has no effect on it.",
    {"(tally + alpha) / (len(train) + k * alpha)": "tally / len(train)"},
)
exercise.mistake(
    "The total gains only one pseudo-count, though every category gets one. The estimate does not "
    "sum to 1.",
    {"k * alpha": "alpha"},
)
exercise.mistake(
    "The total counts only the real examples, so the estimate sums to more than 1.",
    {" + k * alpha": ""},
)
exercise.mistake(
    "The loss is a total over the test examples. The exercise asks for their mean.",
    {".mean()": ".sum()"},
)
exercise.mistake(
    "The loss is measured on the training examples. It should say how well the estimate predicts "
    "`test`.",
    {"theta[test]": "theta[train]"},
)
exercise.mistake("The loss is in bits. Use natural logarithms.", {"np.log(": "np.log2("})
exercise.mistake(
    "The loss is the logarithm of the mean probability. Take each example's logarithm first.",
    {"np.log(theta[test]).mean()": "np.log(theta[test].mean())"},
)
exercise.mistake(
    "An impossible example gets a finite loss, because a small constant keeps the logarithm away "
    "from 0. Here the infinite loss is the true one.",
    {"theta[test]": "theta[test] + 1e-12"},
)
exercise.mistake(
    "A category with probability 0 that is absent from `test` turns the loss into NaN, through 0 "
    "× log 0. It should add nothing.",
    {"np.log(theta[test]).mean()": "np.bincount(test, minlength=k) @ np.log(theta) / len(test)"},
)


@exercise.alternative("the cross-entropy against the test frequencies")
def cross_entropy(train, test, k, alpha):
    padded = [list(train).count(c) + alpha for c in range(k)]
    shares = [count / sum(padded) for count in padded]
    return shares, sum(-np.mean(test == c) * np.log(shares[c]) for c in set(test))
