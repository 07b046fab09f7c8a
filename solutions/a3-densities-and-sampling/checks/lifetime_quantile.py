import math

import numpy as np

from autograder.authoring import Close, Exercise

exercise = Exercise(
    "lifetime_quantile",
    teaches="chapters/10-cdfs-quantiles-and-sampling.html#ch10-inverse-transform",
    level="warm-up",
    minutes=10,
    compare=Close(1e-6, 0),
    forbid=["probbook.sampling", "scipy.stats", "torch.distributions"],
)
exercise.example("the median", u=np.array([0.5]), scale=10.0, shape=2.0)


@exercise.criterion("ordinary levels", points=2)
def typical(rng, case):
    shape = [round(rng.uniform(1.2, 3.8), 1), round(rng.uniform(0.4, 0.9), 1), 3][case % 3]
    u = rng.choice(np.arange(1, 100), 4, replace=False) / 100
    return {"u": u, "scale": round(rng.uniform(2, 40), 1), "shape": shape}


@exercise.criterion("levels at or near 0, and near 1", points=1, cases=2, unchanged=True)
def extreme(rng, case):
    tiny = rng.integers(1, 10, 2) / [1e13, 1e20]
    return typical(rng, case) | {"u": np.array([0, *tiny, 1 - rng.integers(1, 9) / 1e9])}


exercise.mistake(
    "This is the quantile at 1 − u. It would do for sampling, but a quantile function rises with "
    "its level.",
    {"np.log1p(-u)": "np.log(u)"},
)
exercise.mistake("The power is applied again instead of being undone.", {"(1 / shape)": "shape"})
exercise.mistake(
    "The scale is inside the power. Undo the CDF's steps in reverse order.",
    {"scale * wear **": "(scale * wear) **"},
)
exercise.mistake(
    "`scale` is used as a rate. The CDF divides c by it, so a larger scale means longer lives.",
    {"scale * wear ** (1 / shape)": "wear ** (1 / shape) / scale"},
)
exercise.mistake(
    "The shape has no effect: this is the quantile of an exponential distribution.",
    {" ** (1 / shape)": ""},
)
exercise.mistake(
    "The result is divided by the shape, instead of being raised to the power of its reciprocal. "
    "Check the formula, and the order of its operations.",
    {"** (1 / shape)": "** 1 / shape"},
)
exercise.mistake(
    "This is the CDF at u. The quantile function is its inverse.",
    {"scale * wear ** (1 / shape)": "-np.expm1(-((u / scale) ** shape))"},
)
exercise.mistake(
    "A tiny level loses its digits when it is subtracted from 1.", {"np.log1p(-u)": "np.log(1 - u)"}
)
exercise.mistake(
    "The levels are kept away from 0 by a small constant. The formula needs no such guard.",
    {"(-u)": "(-np.maximum(u, 1e-12))"},
)


@exercise.alternative("one level at a time, through the odds")
def by_odds(u, scale, shape):
    return [scale * math.pow(math.log1p(level / (1 - level)), 1 / shape) for level in u]
