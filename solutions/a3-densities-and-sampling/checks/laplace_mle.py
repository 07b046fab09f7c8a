import numpy as np

from autograder.authoring import Close, Exercise

exercise = Exercise(
    "laplace_mle",
    teaches="chapters/11-learning-a-gaussian.html#ch11-mle",
    minutes=15,
    outputs=("location", "scale"),
    forbid=["scipy.stats"],
)
exercise.example("five points", x=np.array([2.0, 9.0, -1.0, 3.0, 1.0]))
exercise.example("four points", x=np.array([0.0, 10.0, 1.0, 4.0]))


@exercise.criterion("an odd number of examples", points=1.5)
def odd(rng):
    return {"x": rng.laplace(rng.uniform(-5, 5), 3, rng.choice([5, 7, 9])).round(2)}


@exercise.criterion("an even number of examples", points=1)
def even(rng, case):
    if case % 3 == 1:  # whole numbers, with a midpoint that is not one
        return {"x": rng.permutation(np.cumsum(2 * rng.integers(0, 9, 6) + 1))}
    return {"x": rng.laplace(rng.uniform(-5, 5), 3, rng.choice([4, 6, 8])).round(2)}


@exercise.criterion(
    "repeated values, and tiny ones", points=0.5, cases=2, compare=Close(1e-6, 0), unchanged=True
)
def repeated(rng, case):
    values = np.cumsum(rng.integers(1, 9, 4)) * [1.0, 1e-12][case % 2]
    return {"x": rng.permutation(np.repeat(values, [3, 1, 1, 2]))}


exercise.mistake(
    "The sample mean minimises squared distances, but this likelihood has absolute ones. How does "
    "their sum change as the location moves a little to the right?",
    {"np.median(x)": "np.mean(x)"},
)
exercise.mistake(
    "With an even number of examples a whole interval is best. You return one of its ends, and "
    "the exercise asks for its midpoint.",
    {"np.median(x)": "np.sort(x)[len(x) // 2]"},
)
exercise.mistake(
    "Your scale is the standard deviation, which is the Gaussian's answer. Set the derivative of "
    "the Laplace log-likelihood in b to zero.",
    {"np.abs(x - location).mean()": "x.std()"},
)
exercise.mistake(
    "With an even number of examples you return the lower end of the best interval. The exercise "
    "asks for its midpoint.",
    {"np.median(x)": "np.sort(x)[(len(x) - 1) // 2]"},
)
exercise.mistake(
    "The scale measures distances from the sample mean. They should be from the fitted location.",
    {"x - location": "x - x.mean()"},
)
exercise.mistake(
    "The scale is the median distance from the location. Set the derivative in b to zero, and see "
    "which average appears.",
    {"np.abs(x - location).mean()": "np.median(np.abs(x - location))"},
)
exercise.mistake(
    "The scale divides by n − 1. Maximum likelihood makes no such correction.",
    {".mean()": ".sum() / (len(x) - 1)"},
)
exercise.mistake(
    "The scale is the total distance from the location. Each example brings its own factor of 1/b.",
    {".mean()": ".sum()"},
)
exercise.mistake(
    "The scale is the root of the mean squared distance, as for a Gaussian. This density has "
    "absolute distances in its exponent.",
    {"np.abs(x - location).mean()": "np.sqrt(np.mean((x - location) ** 2))"},
)
exercise.mistake(
    "The scale averages signed distances, which cancel.", {"np.abs(x - location)": "(x - location)"}
)
exercise.mistake(
    "Repeated values are counted once. Each copy is an example.",
    {"    location = ": "    x = np.unique(x)\n    location = "},
)


@exercise.alternative("a search over the corners of the likelihood")
def by_search(x):
    totals = np.abs(np.subtract.outer(x, x)).sum(axis=1)
    best = x[totals < totals.min() * (1 + 1e-9)]
    return [(best.min() + best.max()) / 2, totals.min() / len(x)]
