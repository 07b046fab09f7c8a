import numpy as np
from scipy.optimize import brentq
from scipy.special import digamma

from autograder.authoring import Close, Exercise

exercise = Exercise(
    "fit_rate_prior",
    teaches="chapters/08-empirical-and-hierarchical-bayes.html#ch08-empirical",
    level="hard",
    minutes=45,
    outputs=("shape", "rate"),
    compare=Close(0.02, 0),
)
EXPOSURES = np.array([1.0, 2.0, 0.5, 4.0, 3.0, 1.5, 2.5, 1.0])
COUNTS = np.array([0, 9, 1, 3, 22, 2, 14, 1])
exercise.example("varied groups", counts=COUNTS, exposures=EXPOSURES)
exercise.example("the same in other units", counts=COUNTS, exposures=1e6 * EXPOSURES)
exercise.example("alike groups", counts=np.array([3, 6, 2, 12, 9, 4, 8, 3]), exposures=EXPOSURES)


@exercise.criterion("groups whose rates differ", points=3.5, cases=3)
def varied(rng, case):
    # Rates that span a wide range, or large counts, give the evidence one sharp peak.
    lowest, highest = [(0.08, 2.5), (0.003, 9), (14, 28)][case % 3]
    rates = np.geomspace(lowest, highest, 10) * rng.uniform(3, 9)
    exposures = rng.uniform(1, 6, 10).round(1)
    return {"counts": rng.poisson(rng.permutation(rates) * exposures), "exposures": exposures}


@exercise.criterion("very large or very small rates", points=2, cases=2)
def other_units(rng, case):
    inputs = varied(rng, 0)
    return inputs | {"exposures": inputs["exposures"] * [1e6, 1e-5][case % 2]}


@exercise.criterion(
    "groups that could share one rate", points=1.5, cases=2, split=False, unchanged=True
)
def alike(rng):
    exposures = rng.uniform(1, 6, 10).round(1)
    return {"counts": (rng.uniform(5, 15) * exposures).round().astype(int), "exposures": exposures}


exercise.mistake(
    "Your second number is the Gamma's scale, the reciprocal of its rate.",
    {"shape / mean": "mean / shape"},
)
exercise.mistake(
    "When the groups look alike, the evidence keeps rising with the shape, and your search "
    "follows it past the limit of 100.",
    {"np.log(100)": "np.log(1e5)"},
)
exercise.mistake(
    "You return the prior's mean as the second number. Convert it back to the Gamma's rate.",
    {"shape / mean": "mean"},
)
exercise.mistake(
    "The exposures are ignored, as if every group had been watched for one unit.",
    {"    def loss": "    exposures = np.ones(len(counts))\n    def loss"},
)
exercise.mistake(
    "This is the best prior if all the groups share one rate, as in the exercise on the evidence. "
    "Here each group draws its own, so the marginal likelihood is a product over groups.",
    {"return shape, shape / mean": "return 100, 100 * exposures.sum() / counts.sum()"},
)
exercise.mistake(
    "The search never lets the shape fall below 1. Groups that differ widely need a smaller one.",
    {"(None, np.log(100))": "(0, np.log(100))"},
)
exercise.mistake(
    "The prior's mean is fixed at the pooled rate, and only the shape is fitted. With unequal "
    "exposures the best mean is elsewhere, so search over both.",
    {
        "expected = mean * exposures": "expected = counts.sum() / exposures.sum() * exposures",
        "shape / mean": "shape * exposures.sum() / counts.sum()",
    },
)


@exercise.mistake(
    "You match the mean and the variance of the observed rates. Part of that variance is Poisson "
    "noise, which the marginal likelihood allows for. Maximise the marginal likelihood instead."
)
def raw_moments(counts, exposures):
    rates = counts / exposures
    shape = min(rates.mean() ** 2 / rates.var(), 100)
    return shape, shape / rates.mean()


for mutant in [
    "[0, np.log(np.mean(counts / exposures))] → [1, np.log(np.mean(counts / exposures))]",
    "np.mean → np.sum",
    "counts / exposures → counts * exposures",
]:
    exercise.equivalent(mutant, "the search reaches the same peak from another start")
exercise.equivalent("np.sum → np.mean", "scaling the loss does not move its minimum")
exercise.equivalent("np.log(100) → np.log(101)", "1% is within the accuracy that is asked for")


@exercise.alternative("the roots of the two derivatives")
def by_roots(counts, exposures):
    def best_rate(a):
        guess = a * exposures.sum() / counts.sum()
        return guess * brentq(
            lambda r: np.mean((a + counts) / (1 + exposures / (r * guess))) - a, 1e-3, 1e3
        )

    def slope(a):
        return np.sum(digamma(a + counts) - digamma(a) - np.log1p(exposures / best_rate(a)))

    a = 100 if slope(100) > 0 else brentq(slope, 0.01, 100)
    return [a, best_rate(a)]
