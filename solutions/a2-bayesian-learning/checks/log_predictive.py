import math

import numpy as np

from autograder.authoring import Exercise

from ._draws import gamma_prior

exercise = Exercise(
    "log_predictive",
    teaches="chapters/06-conjugate-priors.html#ch06-gamma",
    minutes=30,
    forbid=["scipy.stats", "torch.distributions"],
)
exercise.example("three counts", x=np.array([0, 1, 4]), exposure=2.0, shape=3.0, rate=1.5)
exercise.example("no exposure", x=np.array([0, 2]), exposure=0.0, shape=3.0, rate=1.5)


@exercise.criterion("single numbers", points=2)
def single(rng):
    exposure = round(rng.uniform(0.3, 5), 2)
    return {"x": int(rng.integers(2, 9)), "exposure": exposure, **gamma_prior(rng)}


@exercise.criterion("arrays that broadcast", points=1, unchanged=True)
def arrays(rng, case):
    numbers = single(rng)
    many = {
        "x": rng.permutation(9)[:2, None],
        "exposure": rng.integers(1, 6, 3),
        "shape": rng.uniform(0.2, 6, 3).round(1),
        "rate": rng.uniform(0.5, 4, (2, 3)).round(1),
    }
    return numbers | {name: many[name] for name in [many, ["shape"], ["x", "exposure"]][case % 3]}


@exercise.criterion("counts in the thousands", points=1, cases=2)
def large(rng):
    return single(rng) | {"x": rng.integers(2000, 10_001, 2)}


@exercise.criterion("an exposure of 0", points=1)
def unexposed(rng, case):
    count, usual = int(rng.integers(1, 9)), round(rng.uniform(0.3, 5), 1)
    x, exposure = [
        (np.array([0, count, 0]), np.array([0, 0, usual])),
        (0, 0.0),
        (count, 0.0),
    ][case % 3]
    return {"x": x, "exposure": exposure, **gamma_prior(rng)}


exercise.mistake(
    "This is the Poisson at the mean of λ. It ignores our uncertainty about λ, so it is too "
    "narrow. Integrate the Poisson against the Gamma density.",
    {
        "ways + shape * np.log(rate / total) + xlogy(x, exposure / total)": (
            "xlogy(x, exposure * shape / rate) - exposure * shape / rate - gammaln(x + 1)"
        )
    },
)
exercise.mistake(
    "The Poisson's x! is missing. It does not involve λ, but without it the probabilities of the "
    "counts do not sum to 1.",
    {" - gammaln(x + 1)": ""},
)
exercise.mistake(
    "With no exposure and no events you compute 0 × log 0, which is NaN in floating point. It "
    "should count as 0; see what xlogy does.",
    {"xlogy(x, exposure / total)": "x * np.log(exposure / total)"},
)
exercise.mistake(
    "You form the probability and then take its logarithm. For large counts its factors overflow "
    "or underflow, so work with logarithms throughout.",
    {"return ways": "return np.log(np.exp(ways", "exposure / total)": "exposure / total)))"},
)
exercise.mistake(
    "The results are those for the exposure and the rate exchanged, as when a probability p "
    "stands in for 1 − p. A longer exposure should make large counts more probable.",
    {
        "np.log(rate / total) + xlogy(x, exposure / total)": (
            "np.log(exposure / total) + xlogy(x, rate / total)"
        )
    },
)
exercise.mistake(
    "The exposure is taken to be 1. The Poisson's mean is λ times the exposure.",
    {"    total = ": "    exposure = np.ones_like(exposure)\n    total = "},
)
exercise.mistake(
    "The Poisson's power of the exposure is missing. It does not involve λ, but is part of the "
    "probability.",
    {"xlogy(x, exposure / total)": "xlogy(x, 1 / total)"},
)
exercise.mistake(
    "`rate` is used as a scale. In this density it multiplies λ in the exponent.",
    {"    total = ": "    rate = 1 / rate\n    total = "},
)
exercise.mistake(
    "The prior's Γ(shape) is missing, so the probabilities of the counts do not sum to 1.",
    {" - gammaln(shape)": ""},
)
exercise.mistake("The factorial is off by one: Γ(x) is (x − 1)!.", {"gammaln(x + 1)": "gammaln(x)"})
exercise.mistake(
    "A small constant inside a logarithm gives an impossible count a finite score.",
    {"xlogy(x, exposure / total)": "x * np.log((exposure + 1e-12) / total)"},
)


@exercise.alternative("the integral by quadrature")
def by_quadrature(x, exposure, shape, rate):
    def one(k, t, a, b):
        if t == 0:
            return -np.inf if k else 0.0
        z = np.log((k + a) / (b + t)) + np.linspace(-70, 12, 2000) / np.sqrt(k + a)
        poisson = k * (z + np.log(t)) - np.exp(z) * t - math.lgamma(k + 1)
        gamma = a * (z + np.log(b)) - np.exp(z) * b - math.lgamma(a)
        return np.logaddexp.reduce(poisson + gamma) + np.log(z[1] - z[0])

    return np.vectorize(one, otypes=[float])(x, exposure, shape, rate)
