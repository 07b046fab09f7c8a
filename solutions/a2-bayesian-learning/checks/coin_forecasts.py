import numpy as np
from scipy import stats

from autograder.authoring import Exercise

exercise = Exercise(
    "coin_forecasts",
    teaches="chapters/06-conjugate-priors.html#ch06-predictive",
    level="warm-up",
    minutes=10,
    outputs=("mode", "one", "two"),
    forbid=["probbook.bayes", "probbook.distributions"],
)
exercise.example("three ones in four", flips=np.array([1, 0, 1, 1]), alpha=2.0, beta=4.0)


def prior(rng):
    alpha, beta = rng.permutation([rng.uniform(1.1, 2.9), rng.uniform(3.2, 8)]).round(1).tolist()
    return {"alpha": alpha, "beta": beta}


@exercise.criterion("some ones and some zeros", points=2)
def mixed(rng):
    counts = rng.choice(np.arange(1, 8), 2, replace=False)
    return {"flips": rng.permutation(np.repeat([0, 1], counts))} | prior(rng)


@exercise.criterion("flips that are all alike, or none", points=1, unchanged=True)
def alike(rng, case):
    n = rng.integers(1, 6) if case % 3 < 2 else 0
    return {"flips": np.full(n, case % 2)} | prior(rng)


exercise.mistake(
    "`two` is the square of `one`. The flips are independent given θ, but we do not know θ, so a "
    "first one makes a second more probable.",
    {"one * (for_one + 1) / (strength + 1)": "one**2"},
)
exercise.mistake(
    "For the second flip the count of ones goes up, but the total does not.",
    {"(strength + 1)": "strength"},
)
exercise.mistake(
    "For the second flip the total goes up, but the count of ones does not.",
    {"(for_one + 1)": "for_one"},
)
exercise.mistake(
    "`two` is the chance of the second one given the first. The first has to happen as well.",
    {"one * (for_one + 1)": "(for_one + 1)"},
)
exercise.mistake(
    "`mode` is the posterior's mean. The peak of a Beta density is elsewhere.",
    {"(for_one - 1) / (strength - 2)": "for_one / strength"},
)
exercise.mistake(
    "The mode's denominator is 1 too large. Both of the density's exponents are 1 less than their "
    "parameters.",
    {"strength - 2": "strength - 1"},
)
exercise.mistake(
    "The forecasts plug in the MAP estimate. The posterior predictive averages over θ.",
    {"mode, one, one * (for_one + 1) / (strength + 1)": "mode, mode, mode**2"},
)
exercise.mistake(
    "The ones are paired with β and the zeros with α. It is α that goes with the ones.",
    {"alpha + flips.sum()": "beta + flips.sum()"},
)
exercise.mistake(
    "β gains the number of all the flips. It should gain only the zeros.",
    {"+ len(flips)": "+ len(flips) + flips.sum()"},
)


@exercise.alternative("the moments of the posterior")
def moments(flips, alpha, beta):
    posterior = stats.beta(alpha + np.sum(flips == 1), beta + np.sum(flips == 0))
    a, b = posterior.args
    return np.array([1 / (1 + (b - 1) / (a - 1)), posterior.mean(), posterior.moment(2)])
