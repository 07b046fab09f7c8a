import numpy as np

from autograder.authoring import Close, Exercise, sampling_tolerance

from ._draws import bound, gaussian
from ._samplers import GAUSSIAN_QUANTILES

N = 50_000
exercise = Exercise(
    "sample_tail",
    teaches="chapters/10-cdfs-quantiles-and-sampling.html#ch10-rejection",
    level="hard",
    minutes=40,
    compare=Close(0, sampling_tolerance(N, 7)),
    forbid=GAUSSIAN_QUANTILES,
)
exercise.example(
    "half a standard deviation up",
    n=N,
    mean=50.0,
    variance=4.0,
    low=51.0,
    rng=np.random.default_rng(0),
)


@exercise.measure
def frequencies(draws, inputs):
    draws, low, sd = np.asarray(draws), inputs["low"], inputs["variance"] ** 0.5
    if draws.shape != (inputs["n"],):
        raise ValueError("The result must hold exactly n draws, with shape (n,).")
    # A unit near the typical distance above the bound, however far out that is.
    excess = (draws - low) / sd * (1 + (low - inputs["mean"]) / sd)
    short = excess < 1
    return {
        "every draw is finite": bool(np.isfinite(draws).all()),
        "no draw is below low": not (draws < low - 1e-9).any(),
        "share that are distinct": len(np.unique(draws)) / len(draws),
        "share within 0.25, 0.5, 1, 1.5, 2, 3 units of low": [
            np.mean(excess < c) for c in (0.25, 0.5, 1, 1.5, 2, 3)
        ],
        "share between 0.3 and 1.7 units": np.mean((excess > 0.3) & (excess < 1.7)),
        "neighbouring draws are independent": bool(
            np.mean(short[1:] & short[:-1]) - short.mean() ** 2 < 0.05
        ),
    }


def above(rng, sds):
    parameters = gaussian(rng)
    return {"n": N, **parameters, "low": bound(parameters, sds), "rng": rng}


@exercise.criterion("a bound at the mean", points=2, cases=1)
def at_the_mean(rng):
    return above(rng, 0)


@exercise.criterion("a bound up to 2σ above it", points=2, cases=1, repeatable=True)
def near(rng):
    return above(rng, rng.uniform(0.7, 2))


@exercise.criterion("a bound far in the tail", points=2, cases=4)
def far(rng, case):
    # Just past 3 and 4, where an answer may switch to an approximation that still shows.
    return above(rng, rng.uniform(*[(10, 99), (3.05, 3.2), (10, 99), (4.05, 4.2)][case % 4]))


exercise.mistake(
    "You keep every proposal, so your draws are exponential. That is close to right far in the "
    "tail, but not near the mean.",
    {"z[keep]": "z"},
)
exercise.mistake(
    "Beyond some bound your draws are exponential, with none rejected. That is close far in the "
    "tail, but it is not exact.",
    {
        "    kept = []": (
            "    if edge > 4:\n        return low + sd * rng.exponential(1 / edge, n)\n"
            "    kept = []"
        )
    },
)
exercise.mistake(
    "You return fewer than n draws. Some proposals are rejected, so go on until n have been kept.",
    {"while len(kept) < n:": "if n:"},
)
exercise.mistake(
    "Your draws are still in standard units. Convert them back to the units of X.",
    {"mean + sd * kept[:n]": "kept[:n]"},
)
exercise.mistake(
    "The draws follow the whole upper half of the Gaussian, moved up to the bound. Beyond a "
    "higher bound the density falls more steeply than it does beyond the mean.",
    {"mean + sd * kept[:n]": "low + sd * np.abs(rng.standard_normal(n))"},
)
exercise.mistake(
    "The draws are converted back with the variance, so they are too spread out and start in the "
    "wrong place.",
    {"mean + sd * kept": "mean + variance * kept"},
)
exercise.mistake(
    "The draws are scaled, but the mean is not added back.", {"mean + sd * kept": "sd * kept"}
)
exercise.mistake(
    "Too many of the draws lie near the bound. The chance of keeping z is p(z) / (M q(z)), which "
    "peaks at z = λ and not at the bound.",
    {"(z - rate)": "(z - edge)", "edge + 1": "(edge + np.sqrt(edge**2 + 4)) / 2"},
)
exercise.mistake(
    "λ is used as the exponential's mean. It is a rate, and NumPy's `exponential` takes a scale, "
    "its reciprocal.",
    {
        "/ rate\n": "* rate\n",
        "edge + 1": "(edge + np.sqrt(edge**2 + 4)) / 2",
        "    kept = []": (
            "    if edge > 5:\n        return low + sd * rng.exponential(rate, n)\n    kept = []"
        ),
    },
)


@exercise.mistake(
    "You move the draws that fall below the bound up to it, which piles probability on one point. "
    "Conditioning discards those draws."
)
def clipped(n, mean, variance, low, rng):
    return np.maximum(rng.normal(mean, variance**0.5, n), low)


exercise.equivalent("edge + 1 → edge + 2", "any rate above the bound is exact, if slower")
exercise.equivalent("len(kept) < n → len(kept) <= n", "surplus draws are dropped")
exercise.equivalent(
    "rng.random(n) < np.exp(-(z - rate) ** 2 / 2) → rng.random(n) <= np.exp(-(z - rate) ** 2 / 2)",
    "a tie has probability 0",
)


@exercise.alternative("folded Gaussian proposals near the mean, and Rayleigh ones beyond")
def two_regimes(n, mean, variance, low, rng):
    a, found = (low - mean) / variance**0.5, []
    while sum(map(len, found)) < n:
        if a < 1:
            z = np.abs(rng.standard_normal(n))
            found.append(z[z > a])
        else:
            z = np.sqrt(a * a + 2 * rng.exponential(size=n))
            found.append(z[rng.random(n) * z < a])
    return np.concatenate(found)[:n] * variance**0.5 + mean
