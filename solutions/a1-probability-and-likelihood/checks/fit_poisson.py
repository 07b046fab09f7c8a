import math

import numpy as np
from scipy import special

from autograder.authoring import Close, Exercise

exercise = Exercise(
    "fit_poisson",
    teaches="chapters/04-categorical-and-multinomial.html#ch04-poisson",
    minutes=20,
    outputs=("rates", "log_likelihoods"),
    forbid=["scipy.stats", "torch.distributions"],
)
exercise.example(
    "three visits and two species",
    counts=np.array([[2, 0], [3, 1], [7, 1]]),
    hours=np.array([0.5, 1.5, 2.0]),
)
exercise.example(
    "an absent species and a common one",
    counts=np.array([[0, 210], [0, 390]]),
    hours=np.array([1.0, 2.0]),
)


def visits(rng, rates):
    hours = rng.choice(np.arange(5, 40), rng.integers(2, 5), replace=False) / 10
    counts = rng.poisson(np.outer(hours, rates))
    counts[0] += rates > 0  # so that only a rate of zero gives an empty column
    return {"counts": counts, "hours": hours}


@exercise.criterion("small counts", points=2, cases=4)
def typical(rng, case):
    inputs = visits(rng, rng.uniform(0.5, 2, [3, 1, 5, 2][case % 4]))
    if case % 2:
        inputs["hours"] = rng.choice(np.arange(1, 9), len(inputs["hours"]), replace=False)
    return inputs


@exercise.criterion("a species that is never seen", points=1, compare=Close(1e-6, 0), split=False)
def unseen(rng):
    return visits(rng, rng.permutation([0, 2]))


@exercise.criterion("large counts", points=1, split=False, unchanged=True)
def large(rng):
    return visits(rng, rng.uniform(500, 2000, 2))


exercise.mistake(
    "This averages the visits' own rates, so a short visit counts as much as a long one. Set the "
    "derivative of the whole log-likelihood to zero.",
    {"counts.sum(axis=0) / hours.sum()": "(counts / hours[:, None]).mean(axis=0)"},
)
exercise.mistake(
    "The rates are right, but the log-likelihood drops the factorials. They do not move the "
    "maximum, but they are part of the probability.",
    {" - special.gammaln(counts + 1)": ""},
)
exercise.mistake(
    "For a species that is never seen this computes 0 × log 0, which is NaN. At a rate of zero, "
    "a count of zero is certain.",
    {"special.xlogy(counts, expected)": "counts * np.log(expected)"},
)
exercise.mistake(
    "The factorial of a large count overflows before its logarithm is taken.",
    {"special.gammaln(counts + 1)": "np.log(special.gamma(counts + 1))"},
)
exercise.mistake(
    "The rates are birds a visit, and not birds an hour. The visits have different lengths.",
    {"/ hours.sum()": "/ len(hours)"},
)
exercise.mistake(
    "The log-likelihood takes every visit to last one hour. A visit's expected count depends on "
    "its length.",
    {"np.outer(hours, rates)": "np.outer(np.ones(len(hours)), rates)"},
)
exercise.mistake(
    "The log-likelihood raises only the rate to the power of the count. The hours belong inside "
    "that power too; they do not move the maximum, but are part of the probability.",
    {"xlogy(counts, expected)": "xlogy(counts, rates)"},
)
exercise.mistake(
    "The log-likelihood lacks the Poisson's exponential factor.", {" - expected - ": " - "}
)
exercise.mistake(
    "The log-likelihood's exponential factor has the rate alone, without the length of the visit.",
    {" - expected - ": " - rates - "},
)
exercise.mistake(
    "The log-likelihood is a mean over the visits. The log-probability of a whole column is their "
    "sum.",
    {"terms.sum(": "terms.mean("},
)
exercise.mistake(
    "A species that is never seen gets a tiny positive rate. Its MLE is exactly 0, so handle 0 × "
    "log 0 without changing the rate.",
    {"    expected = ": "    rates = np.maximum(rates, 1e-12)\n    expected = "},
)


@exercise.alternative("bisection on the slope; a Poisson total, shared out by a multinomial")
def searched(counts, hours):
    rates, fits = [], []
    for column in counts.T:
        low, high, total = 0.0, 1e5, column.sum()
        for _ in range(60):
            middle = (low + high) / 2
            low, high = (middle, high) if sum(column / middle - hours) > 0 else (low, middle)
        mean = low * hours.sum()
        shared = sum(column * np.log(hours / hours.sum())) - sum(map(math.lgamma, column + 1))
        rates.append(low)
        fits.append(special.xlogy(total, mean) - mean + shared)
    return rates, fits
