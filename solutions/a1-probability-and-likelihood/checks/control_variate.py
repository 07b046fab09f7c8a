import numpy as np

from autograder.authoring import Exercise

exercise = Exercise(
    "control_variate",
    teaches="chapters/05-monte-carlo.html#ch05-variance-reduction",
    minutes=25,
    outputs=("estimate", "standard_error", "c"),
)
exercise.example(
    "a control that came out high",
    f=np.array([1.0, 4.0, 3.0, 8.0]),
    g=np.array([0.0, 1.0, 2.0, 3.0]),
    g_mean=1.0,
)
exercise.example("a constant control", f=np.array([1.0, 2.0, 6.0]), g=np.full(3, 0.1), g_mean=0.3)


def runs(rng, unit=1.0, offset=0.0):
    g = rng.choice(np.arange(-30, 31), rng.integers(4, 8), replace=False) / 10
    f = (20 + rng.choice([-3, 3]) * g + rng.normal(size=len(g))).round(1)
    truth = round(g.mean() + rng.choice([-1, 1]) * rng.uniform(0.3, 1), 1)
    return {"f": f, "g": offset + unit * g, "g_mean": float(offset + unit * truth)}


@exercise.criterion("controls correlated either way", points=3, cases=4)
def typical(rng, case):
    inputs = runs(rng)
    wanted = (-1) ** case
    return inputs | {"f": inputs["f"] * wanted * np.sign(np.cov(inputs["f"], inputs["g"])[0, 1])}


@exercise.criterion("a constant control", points=1, cases=5, split=False)
def constant(rng, case):
    # The mean of six copies of most of these is rounded, so their variance is not quite 0.
    level = [0.1, 0.0, 0.7, 0.2, 1.1][case % 5]
    f = rng.normal(20, 5, 6).round(1)
    return {"f": f, "g": np.full(6, level), "g_mean": round(level + rng.uniform(0.2, 0.9), 1)}


@exercise.criterion(
    "a control in tiny units or far from zero", points=1, cases=4, split=False, unchanged=True
)
def extreme(rng, case):
    return runs(rng, offset=4e6) if case % 2 else runs(rng, unit=2e-9)


exercise.mistake(
    "This centres g on its sample mean, so the corrections average to zero and the estimate is the "
    "plain one. The information is in the known mean.",
    {"g - g_mean": "g - g.mean()"},
)
exercise.mistake(
    "c is n / (n − 1) times too large, as when its covariance and variance have different "
    "divisors: np.cov divides by n − 1, and np.var by n.",
    {"covariance / variance": "covariance / g.var()"},
)
exercise.mistake(
    "This is the standard error of the plain average. The estimate averages the corrected values, "
    "so its error comes from their spread.",
    {"corrected.std": "f.std"},
)
exercise.mistake(
    "The standard error uses a variance divided by n, where the exercise asks for n − 1.",
    {"ddof=1": ""},
)
exercise.mistake(
    "The correction has the wrong sign, so it adds to the noise that it should cancel.",
    {"covariance / variance": "-covariance / variance"},
)
exercise.mistake(
    "c divides the covariance by the variance of f. Which variance multiplies c² when you expand "
    "the variance of h?",
    {"covariance / variance": "covariance / f.var(ddof=1)"},
)
exercise.mistake(
    "c is the correlation of f and g. It has to turn units of g into units of f, which a "
    "correlation cannot do.",
    {"covariance / variance": "np.corrcoef(f, g)[0, 1]"},
)
exercise.mistake(
    "c measures g from its known mean. The sample variance of h depends only on deviations from "
    "the sample means.",
    {"covariance / variance": "(f - f.mean()) @ (g - g_mean) / np.sum((g - g_mean) ** 2)"},
)
exercise.mistake(
    "The second number is the spread of one corrected value. The error of their mean shrinks with "
    "n.",
    {" / np.sqrt(len(f))": ""},
)
exercise.mistake(
    "The estimate subtracts c times g itself, which changes the expectation. The correction must "
    "have mean zero.",
    {"(g - g_mean)": "g"},
)
exercise.mistake(
    "A control in tiny units is mistaken for a constant one. No fixed cut-off suits every unit: "
    "ask whether the entries are equal.",
    {"g.min() < g.max()": "g.var() > 1e-12"},
)
exercise.mistake(
    "A control that is nearly constant, relative to a tolerance, is treated as constant. Ask "
    "whether the entries are exactly equal.",
    {"g.min() < g.max()": "not np.allclose(g, g[0])"},
)
exercise.mistake(
    "A constant control is not recognised. Its computed variance need not be exactly 0, since its "
    "mean is rounded; compare the entries themselves.",
    {"g.min() < g.max()": "g.var() > 0"},
)


@exercise.alternative("the least-squares line of f on g, read off at the known mean")
def regression(f, g, g_mean):
    if len(set(g)) == 1:
        return np.mean(f), np.sqrt(np.var(f) / (len(f) - 1)), 0
    slope, height = np.polyfit(g - g_mean, f, 1)
    residuals = f - np.polyval([slope, height], g - g_mean)
    return [height, np.linalg.norm(residuals) / np.sqrt(len(f) * (len(f) - 1)), slope]
