import numpy as np

from autograder.authoring import Exercise

from ._draws import gamma_prior

exercise = Exercise(
    "rate_estimates",
    teaches="chapters/07-decisions.html#ch07-regression",
    level="hard",
    minutes=30,
    outputs={"mode": 1, "mean": 1, "cautious": 3},
)
exercise.example("too low is worse", shape=7.0, rate=2.0, c=1.0)
exercise.example("a falling density; too high is worse", shape=0.5, rate=5.0, c=-2.0)


@exercise.criterion("typical posteriors", points=2.5, cases=4)
def typical(rng, case):
    if case % 4 == 3:
        return {"shape": int(rng.integers(3, 9)), "rate": 2, "c": -int(rng.integers(3, 7))}
    return gamma_prior(rng) | {"c": round((-1) ** case * rng.uniform(0.2, 0.9), 1)}


@exercise.criterion("a shape of 1 or less", points=0.5, split=False)
def falling(rng, case):
    shape = 1.0 if case % 3 == 2 else round(rng.uniform(0.15, 0.9), 2)
    return typical(rng, case) | {"shape": shape}


@exercise.criterion("a small or tiny c", points=1, cases=10, split=False)
def nearly_symmetric(rng, case):
    exponent = [4, 15, 5, 13, 6, 12, 7, 11, 3, 14][case % 10]
    inputs = gamma_prior(rng) | {
        "c": float(f"{rng.choice([-1, 1]) * rng.integers(2, 10)}e-{exponent}")
    }
    # A small rate lets a small c move the estimate, and a large one hides it in rounding.
    return inputs | ({"rate": rng.integers(2, 5).item() / 100} if exponent < 10 else {})


exercise.mistake(
    "Your mode is negative when the shape is below 1. The derivative of the density then has no "
    "zero at any positive λ.",
    {"max(shape - 1, 0)": "(shape - 1)"},
)
exercise.mistake(
    "Your cautious estimate leans the wrong way: for c > 0 it must lie above the mean. Check the "
    "sign of c in the expectation of the exponential.",
    {"-shape * np.log1p(-c / rate)": "shape * np.log1p(c / rate)"},
)
for rounded in ("-shape * np.log(1 - c / rate)", "shape * np.log(rate / (rate - c))"):
    exercise.mistake(
        "Your formula is right, but a tiny number loses its digits when it is added to 1 or to the "
        "rate. NumPy has a function for the logarithm of a number near 1.",
        {"-shape * np.log1p(-c / rate)": rounded},
    )
exercise.mistake(
    "For a small c, `cautious` is simply the mean. That is only its limit, and is still too far "
    "off where you switch to it. Look for one form that is accurate for every c.",
    {"return mode": "cautious = shape / rate if abs(c) < 1e-3 else cautious\n    return mode"},
)
exercise.mistake(
    "`rate` is used as a scale. In this density it multiplies λ in the exponent, so a larger rate "
    "means a smaller λ.",
    {"    mode = ": "    rate = 1 / rate\n    mode = "},
)
exercise.mistake(
    "`cautious` is the mean plus c times half the variance, which is exact only for a Gaussian. "
    "Find the expectation of the exponential under the Gamma.",
    {"-shape * np.log1p(-c / rate) / c": "shape / rate + c * shape / rate**2 / 2"},
)
exercise.mistake(
    "`cautious` is the mean. That minimises squared error, but this loss is not symmetric.",
    {"-shape * np.log1p(-c / rate) / c": "shape / rate"},
)
exercise.mistake(
    "`cautious` is c times too large. The condition for a minimum gives c times the estimate, and "
    "not the estimate itself.",
    {"/ rate) / c": "/ rate)"},
)
exercise.mistake(
    "For a shape below 1 the mode is reflected to a positive value. Sketch that density: where is "
    "it highest?",
    {"max(shape - 1, 0)": "abs(shape - 1)"},
)


@exercise.alternative("the expectations by quadrature")
def by_quadrature(shape, rate, c):
    z = np.linspace(-250, 6.5, 8000)
    grid = np.exp(z) / rate
    p = np.exp(shape * z - rate * grid)
    excess = np.average(np.expm1(c * grid), weights=p)
    mean = np.average(grid, weights=p)
    return np.array([mean - 1 / rate if shape > 1 else 0, mean, np.log1p(excess) / c])
