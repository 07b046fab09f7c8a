import numpy as np

from autograder.authoring import Close, Exercise

exercise = Exercise(
    "fit_line",
    teaches="chapters/14-regression-as-likelihood.html#ch14-least-squares",
    level="warm-up",
    minutes=10,
    outputs=("slope", "intercept", "variance", "log_likelihood"),
    forbid=[
        "probbook.models",
        "probbook.bayes",
        "probbook.distributions",
        "scipy.stats",
        "sklearn",
    ],
)
exercise.example("three points", x=np.array([0.0, 1.0, 2.0]), y=np.array([1.0, 6.0, 5.0]))


@exercise.criterion("typical input", points=2)
def typical(rng, case):
    x = rng.choice(np.arange(1, 20), rng.integers(4, 8), replace=False)
    while True:
        y = (rng.choice([-3, 2]) * x + rng.normal(15, 5, len(x))).round().astype(int)
        if np.corrcoef(x, y)[0, 1] ** 2 < 0.99:
            return {"x": x, "y": y} if case % 2 else {"x": x / 4, "y": y / 10}


@exercise.criterion(
    "tiny units", points=1, cases=2, compare=Close(1e-6, 0), split=False, unchanged=True
)
def tiny(rng, case):
    while True:
        x, y = typical(rng, case).values()
        if abs(np.polyfit(x, y, 1)).min() > 0.01:  # a result of 0 has no relative error
            return {"x": x / 1e6, "y": y / 1e6}


exercise.mistake(
    "The variance divides by n − 2, which makes it unbiased. The maximum-likelihood estimate "
    "divides by n.",
    {"** 2)\n": "** 2) * len(x) / (len(x) - 2)\n", "+ 1)": "+ (len(x) - 2) / len(x))"},
)
exercise.mistake(
    "The variance divides by n − 1. The maximum-likelihood estimate divides by n.",
    {"** 2)\n": "** 2) * len(x) / (len(x) - 1)\n", "+ 1)": "+ (len(x) - 1) / len(x))"},
)
exercise.mistake(
    "The third number is σ, and the exercise asks for σ².",
    {"variance, best": "variance**0.5, best"},
)
exercise.mistake(
    "The slope is n / (n − 1) times too large, as when a covariance and a variance have different"
    " divisors: np.cov divides by n − 1, and np.var by n.",
    {"dx @ dy / (dx @ dx)": "np.cov(x, y)[0, 1] / x.var()"},
)
exercise.mistake(
    "The line is forced through the origin. The intercept is a parameter too.",
    {"x - x.mean(), y - y.mean()": "x, y", "y.mean() - slope * x.mean()": "0.0"},
)
exercise.mistake(
    "The intercept is the mean of y. That is the line's height at the mean of x, and not at 0.",
    {" - slope * x.mean()": ""},
)
exercise.mistake(
    "The log-likelihood is a mean over the examples. It should be their sum.", {"-len(x) * (": "-("}
)
exercise.mistake(
    "The log-likelihood lacks the 2π of the Gaussian's normaliser.", {"2 * np.pi * ": ""}
)
exercise.mistake(
    "The log-likelihood has only the normalisers. The squared residuals are part of it too.",
    {" + 1)": ")"},
)


@exercise.alternative("NumPy's least squares, and the density of each residual")
def by_polyfit(x, y):
    line = np.polyfit(x, y, 1)
    squares = (y - np.polyval(line, x)) ** 2
    densities = np.exp(-squares / squares.mean() / 2) / np.sqrt(2 * np.pi * squares.mean())
    return [*line, squares.mean(), np.log(densities).sum()]
