import numpy as np

from autograder.authoring import Exercise

# Add teaches="chapters/page.html#label" to link feedback to a section of your book.
exercise = Exercise(
    "fit_gaussian",
    outputs={"mean": 1, "variance": 3},
    forbid=["numpy.var", "numpy.std"],
    level="warm-up",
    minutes=10,
)
exercise.example("three points", x=np.array([1.0, 2.0, 6.0]))


@exercise.criterion("typical samples", points=2)
def typical(rng):
    return {"x": rng.normal(3, 2, size=rng.integers(3, 8)).round(2)}


@exercise.criterion("large values, close together", points=1, split=False)
def offset(rng):
    return {"x": 1e8 + rng.normal(size=5).round(2)}


exercise.mistake(
    "This is the unbiased variance. The maximum-likelihood one divides by n.",
    {"np.mean((x - mean) ** 2)": "np.sum((x - mean) ** 2) / (len(x) - 1)"},
)
exercise.mistake(
    "Two huge squares nearly cancel, and take the digits with them. Centre the values first.",
    {"np.mean((x - mean) ** 2)": "np.mean(x**2) - mean**2"},
)


@exercise.alternative("half the mean squared difference of all pairs")
def pairwise(x):
    return sum(x) / len(x), np.mean(np.subtract.outer(x, x) ** 2) / 2
