import numpy as np

from autograder.authoring import Exercise

from ._draws import bound, gaussian

exercise = Exercise(
    "truncated_mean",
    teaches="chapters/09-gaussian.html#ch09-intervals",
    level="hard",
    minutes=40,
    forbid=["scipy.stats", "probbook.distributions"],
)
exercise.example("an interval", mean=10.0, variance=4.0, low=9.0, high=14.0)
exercise.example("the upper half", mean=0.0, variance=1.0, low=0.0, high=np.inf)
exercise.example("far to the right", mean=0.0, variance=1.0, low=50.0, high=51.0)


def between(rng, *sds):
    parameters = gaussian(rng)
    return parameters | {"low": bound(parameters, min(sds)), "high": bound(parameters, max(sds))}


def far(rng, side, case):
    nearest, furthest, width = [
        (45, 95, 0.02),
        (45, 95, np.inf),
        (7, 9, 2),
        (15, 35, 0.1),
        (40, 42, 2),
    ][case % 5]
    edge = side * rng.uniform(nearest, furthest)
    return between(rng, edge, edge + side * width)


@exercise.criterion("intervals near the mean", points=2, cases=4)
def near(rng, case):
    start = rng.uniform(*[(-1, -0.3), (0.2, 1.5), (-3.5, -2.5), (0.5, 2)][case % 4])
    return between(rng, start, start + (0.04 if case % 4 == 3 else rng.uniform(2.1, 2.4)))


@exercise.criterion("infinite bounds", points=1, cases=5)
def unbounded(rng, case):
    edge = (-1) ** (case // 2) * rng.uniform(0.3, 2)
    ends = (-np.inf, np.inf) if case % 5 == 4 else (edge, (-1) ** case * np.inf)
    return between(rng, *ends)


@exercise.criterion("far to the left", points=1, cases=5)
def far_left(rng, case):
    return far(rng, -1, case)


@exercise.criterion("far to the right", points=1, cases=5)
def far_right(rng, case):
    return far(rng, 1, case)


exercise.mistake(
    "You do not divide by the probability of the interval. The density of the parts that are "
    "kept must integrate to 1.",
    {" / 2 - log_mass": " / 2"},
)
exercise.mistake(
    "The shift from the mean is still in standard units. Convert it back to the units of X.",
    {"mean + step *": "mean + np.sign(step) *"},
)
exercise.mistake(
    "Far to the right Φ rounds to 1 at both bounds, and even its logarithm cannot tell them apart. "
    "Use the Gaussian's symmetry to move the problem into the left tail.",
    {"if a > 0:": "if False:"},
)
exercise.mistake(
    "Far from the mean, the densities and the interval's probability all underflow to 0. Their "
    "ratio is moderate, so subtract logarithms before you exponentiate.",
    {" / 2 - log_mass)": " / 2) / np.exp(log_mass)"},
)
exercise.mistake(
    "The mean is shifted the wrong way. The antiderivative of z times the density has a minus "
    "sign.",
    {"(heights[0] - heights[1])": "(heights[1] - heights[0])"},
)
exercise.mistake("`variance` is used as the standard deviation.", {"np.sqrt(variance)": "variance"})
exercise.mistake(
    "The shift is scaled by the variance. The bounds were standardised by the standard deviation, "
    "so that is what converts it back.",
    {"mean + step *": "mean + step * abs(step) *"},
)
exercise.mistake(
    "The Gaussian density lacks its constant, while Φ has it.", {" / np.sqrt(2 * np.pi)": ""}
)
exercise.mistake(
    "This is the shift from the mean. The mean itself has to be added back.",
    {"return mean + ": "return "},
)
exercise.mistake(
    "After reflecting the interval into the left tail, you do not reflect the result back.",
    {"-b, -a, -step": "-b, -a, step"},
)
exercise.mistake(
    "The interval's probability is taken to be that of a whole tail. Both bounds cut something "
    "off.",
    {" + np.log1p(-np.exp(log_ndtr(a) - log_ndtr(b)))": ""},
)
exercise.mistake(
    "Far from the mean you return the nearer bound. The kept parts lie a little way inside it, by "
    "more than the error allowed.",
    {"    log_mass = ": "    if b < -38:\n        return mean + step * b\n    log_mass = "},
)
exercise.equivalent("a > 0 → a >= 0", "near the mean, reflecting changes nothing")
exercise.equivalent("a > 0 → a > 1", "near the mean, reflecting changes nothing")


@exercise.alternative("Gauss–Legendre quadrature around the highest point")
def by_quadrature(mean, variance, low, high):
    peak = min(max(mean, low), high)
    reach = min(10 * variance**0.5, 40 * variance / max(abs(peak - mean), 1e-9))
    left, right = max(low, peak - reach), min(high, peak + reach)
    nodes, weights = np.polynomial.legendre.leggauss(60)
    x = left + (right - left) * (nodes + 1) / 2
    density = np.exp(((peak - mean) ** 2 - (x - mean) ** 2) / (2 * variance))
    return float(np.average(x, weights=weights * density))
