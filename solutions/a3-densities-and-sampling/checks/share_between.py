import math

import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "share_between",
    teaches="chapters/11-learning-a-gaussian.html#ch11-mle",
    level="warm-up",
    minutes=10,
    outputs={"mean": 1, "variance": 1, "share": 2},
    forbid=["probbook.distributions", "scipy.stats", "statistics.NormalDist"],
)
exercise.example("within one standard deviation", x=np.array([1.0, 5.0]), low=1.0, high=5.0)


@exercise.criterion("a finite interval", points=1.5)
def finite(rng, case):
    x = rng.choice(np.arange(20, 90), rng.integers(4, 9), replace=False)
    x = x if case % 2 else x / 10
    low, high = (x.mean() + x.std() * rng.uniform([-1.5, 0.3], [-0.6, 2])).round(2).tolist()
    return {"x": x, "low": low, "high": high}


@exercise.criterion("an infinite bound", points=1, cases=2, unchanged=True)
def one_sided(rng, case):
    return finite(rng, case) | ({"low": -np.inf} if case % 2 else {"high": np.inf})


@exercise.criterion("values far from zero", points=0.5, split=False)
def far(rng):
    level = rng.uniform(1e7, 2e7)
    return {name: level + value for name, value in finite(rng, 0).items()}


exercise.mistake(
    "The variance divides by n − 1. The maximum-likelihood estimate divides by n.",
    {"x.var()": "x.var(ddof=1)"},
)
exercise.mistake(
    "The bounds are standardised by the variance. A distance in x is measured in standard "
    "deviations.",
    {"np.sqrt(spread)": "spread"},
)
exercise.mistake(
    "The second number is the standard deviation. The exercise asks for the variance.",
    {"centre, spread, below": "centre, np.sqrt(spread), below"},
)
exercise.mistake(
    "The bounds are not standardised. Φ is the CDF of a Gaussian with mean 0 and variance 1.",
    {"(np.array([low, high]) - centre) / np.sqrt(spread)": "np.array([low, high])"},
)
exercise.mistake(
    "The bounds are centred but not scaled. Φ is the CDF of a Gaussian with variance 1.",
    {" / np.sqrt(spread)": ""},
)
exercise.mistake(
    "`share` is the fraction of the examples in the interval. The exercise asks for the fitted "
    "Gaussian's probability.",
    {"below_high - below_low": "np.mean((low < x) & (x < high))"},
)
exercise.mistake(
    "`share` is the probability of being below `high`. Those below `low` are not in the interval.",
    {"below_high - below_low": "below_high"},
)
exercise.mistake(
    "The bounds are scaled by √2 once too often. That factor belongs with erf, and Φ does not "
    "need it.",
    {"np.sqrt(spread)": "np.sqrt(2 * spread)"},
)
exercise.mistake(
    "The variance is the mean square minus the squared mean. Far from zero these two "
    "nearly cancel, and rounding is all that is left. Subtract the mean first.",
    {"x.var()": "np.mean(x**2) - x.mean() ** 2"},
)


@exercise.alternative("sums, and the error function")
def by_erf(x, low, high):
    mu = sum(x) / len(x)
    square = sum((value - mu) ** 2 for value in x) / len(x)
    ends = [math.erf((end - mu) / math.sqrt(2 * square)) for end in (low, high)]
    return [mu, square, (ends[1] - ends[0]) / 2]
