import math

import numpy as np
from scipy.special import gammaln

from autograder.authoring import Exercise

from ._draws import observed

exercise = Exercise(
    "log_evidence",
    teaches="chapters/08-empirical-and-hierarchical-bayes.html#ch08-evidence",
    minutes=20,
)
exercise.example("one count", counts=np.array([4]), exposures=np.array([2.0]), shape=3.0, rate=1.5)
exercise.example(
    "three counts", counts=np.array([2, 0, 5]), exposures=np.array([1, 0.5, 2.5]), shape=3, rate=2
)


@exercise.criterion("a few small counts", points=2.5, cases=4)
def small(rng, case):
    inputs = observed(rng, 2, 9, case)
    inputs["counts"][1:2] = 0
    return inputs


@exercise.criterion("counts in the thousands", points=1.5, cases=2, unchanged=True)
def large(rng):
    return observed(rng, 1000, 10_000)


exercise.mistake(
    "You dropped the Poisson's factors that do not involve λ. They cancel in the posterior, but "
    "they are part of the probability of the data.",
    {"constants + after": "after"},
)
exercise.mistake(
    "The prior's normalising constant is missing. The evidence integrates the likelihood against "
    "a density that itself integrates to 1.",
    {"after - before": "after"},
)
exercise.mistake(
    "The factorials of the counts are missing. They cancel in the posterior, but are part of the "
    "probability of the data.",
    {" - gammaln(counts + 1)": ""},
)
exercise.mistake(
    "Each exposure should be raised to the power of its count. That factor does not involve λ, "
    "but is part of the probability of the data.",
    {"counts * np.log(exposures) - ": "-"},
)
exercise.mistake(
    "The number of observations stands where the total exposure belongs.",
    {"exposures.sum()": "len(counts)"},
)
exercise.mistake(
    "This is the probability of the total count. The data also say how that total was shared "
    "among the observations.",
    {
        "    constants = ": (
            "    counts, exposures = counts.sum(), exposures.sum()\n    constants = "
        )
    },
)
exercise.mistake(
    "This is the likelihood at the prior's mean. The evidence averages the likelihood over the "
    "whole prior.",
    {"after - before": "counts.sum() * np.log(shape / rate) - exposures.sum() * shape / rate"},
)
exercise.mistake(
    "The ratio of the two normalising constants is upside down.",
    {"after - before": "before - after"},
)
exercise.mistake(
    "`rate` is used as a scale. In this density it multiplies λ in the exponent.",
    {"    constants = ": "    rate = 1 / rate\n    constants = "},
)


@exercise.mistake(
    "You multiply the prior predictive probabilities of the counts, as if each had a rate of its "
    "own. They share one λ, so each count changes what we expect of the next."
)
def separate_rates(counts, exposures, shape, rate):
    share = exposures / (rate + exposures)
    ways = gammaln(counts + shape) - gammaln(shape) - gammaln(counts + 1)
    return np.sum(ways + shape * np.log1p(-share) + counts * np.log(share))


@exercise.alternative("the chain rule, with rising products for the gamma functions")
def chain_rule(counts, exposures, shape, rate):
    terms = []
    for x, t in zip(counts, exposures, strict=True):
        steps = np.arange(x)
        terms.append(np.log((shape + steps) / (steps + 1) * t / (rate + t)).sum())
        terms.append(shape * math.log(rate / (rate + t)))
        shape, rate = shape + x, rate + t
    return math.fsum(terms)
