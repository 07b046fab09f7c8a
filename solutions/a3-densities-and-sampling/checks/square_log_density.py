import numpy as np
from scipy.special import ive

from autograder.authoring import Exercise

from ._draws import gaussian

exercise = Exercise(
    "square_log_density",
    teaches="chapters/09-gaussian.html#ch09-change",
    minutes=25,
    forbid=["scipy.stats"],
)
exercise.example("a standard Gaussian", y=np.array([0.25, 1.0, -1.0]), mean=0.0, variance=1.0)
exercise.example("a shifted one", y=np.array([0.5, 9.0]), mean=1.0, variance=4.0)


@exercise.criterion("positive values", points=2.5)
def positive(rng, case):
    y = rng.integers(2, 13, 4) if case % 3 == 1 else rng.uniform(0.05, 12, 4).round(2)
    inputs = gaussian(rng)
    return {"y": y, **inputs, "mean": abs(inputs["mean"]) * (-1) ** case}


@exercise.criterion("huge and tiny values", points=1)
def far(rng, case):
    y = rng.integers(50, 2000, 3) * 1000.0
    y[0] = rng.integers(1, 10) / [1e14, 1e30][case % 2]
    return {"y": y, **gaussian(rng)}


@exercise.criterion("negative values among them", points=0.5, cases=2, unchanged=True)
def either_sign(rng):
    inputs = positive(rng, 0)
    return inputs | {"y": inputs["y"] * rng.permutation([1, 1, -1, -1])}


exercise.mistake(
    "You count only the positive square root. Two values of X give each y, and both bring "
    "probability.",
    {"np.logaddexp(right, left)": "right"},
)
exercise.mistake(
    "You double the density at the positive root. The two roots are equally probable only when "
    "the mean is 0.",
    {"np.logaddexp(right, left)": "right + np.log(2)"},
)
exercise.mistake(
    "The change-of-variables factor is missing. Squaring stretches intervals, so the same "
    "probability is spread over a different width.",
    {"log_p - np.log(2 * root)": "log_p"},
)
exercise.mistake(
    "Far in the tail both densities underflow to 0 before you add them. Add them from their "
    "logarithms; NumPy has a function for that.",
    {"np.logaddexp(right, left)": "np.log(np.exp(right) + np.exp(left))"},
)
exercise.mistake(
    "The result is log 2 too large: the two roots' densities add, but each is stretched by the "
    "derivative of x², and that has a factor of 2.",
    {"np.log(2 * root)": "np.log(root)"},
)
exercise.mistake(
    "The change-of-variables factor is upside down. Where squaring stretches an interval, the "
    "density must fall.",
    {"log_p - np.log(2 * root)": "log_p + np.log(2 * root)"},
)
exercise.mistake(
    "The change-of-variables factor is evaluated at y. It is the derivative of x², at x.",
    {"np.log(2 * root)": "np.log(2 * y)"},
)
exercise.mistake(
    "The two roots' log-densities are added, which multiplies their densities. Either root gives "
    "y, so the densities should add.",
    {
        "np.logaddexp(right, left) - np.log(2 * np.pi * variance) / 2": (
            "right + left - np.log(2 * np.pi * variance)"
        )
    },
)
exercise.mistake(
    "Only the more probable root is counted. Both bring probability.",
    {"np.logaddexp(right, left)": "np.maximum(right, left)"},
)
exercise.mistake(
    "`variance` is used as a standard deviation.",
    {"    root = ": "    variance = variance**2\n    root = "},
)
exercise.mistake(
    "A negative y is scored as if it were positive. No square is negative.", {"y > 0": "y != 0"}
)
exercise.mistake(
    "A negative y gives NaN. It is impossible, so its log-density is −∞.", {"-np.inf": "np.nan"}
)
exercise.mistake(
    "A small constant keeps y away from 0, and so caps a density that really does grow without "
    "bound there.",
    {"np.abs(y)": "np.maximum(y, 1e-12)"},
)
exercise.equivalent("y > 0 → y >= 0", "no entry is 0")
exercise.equivalent("np.abs(y) → y", "it only avoids a warning; those entries are replaced")


@exercise.alternative("the noncentral chi-squared density, with its Bessel function")
def noncentral(y, mean, variance):
    def one(value):
        if value < 0:
            return -np.inf
        x, shift = value / variance, max(mean**2 / variance, 1e-30)
        bessel = np.log(ive(-0.5, np.sqrt(shift * x))) + np.sqrt(shift * x)
        return bessel - (x + shift) / 2 - np.log(x / shift) / 4 - np.log(2 * variance)

    return [one(value) for value in y]
