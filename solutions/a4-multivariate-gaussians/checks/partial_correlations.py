import itertools

import numpy as np

from autograder.authoring import Exercise

from ._draws import in_whole_numbers, positive_definite

exercise = Exercise(
    "partial_correlations",
    teaches="chapters/12-multivariate-gaussians.html#ch12-precision",
    minutes=15,
)
exercise.example(
    "a random walk, whose ends are linked only through the middle",
    covariance=np.array([[1.0, 1.0, 1.0], [1.0, 2.0, 2.0], [1.0, 2.0, 3.0]]),
)
exercise.example("nothing else to condition on", covariance=np.array([[4.0, -3.0], [-3.0, 9.0]]))


@exercise.criterion("up to five variables", points=2, cases=4)
def typical(rng, case):
    inputs = {"covariance": positive_definite(rng, [3, 4, 5, 2][case % 4])}
    return in_whole_numbers(inputs, "covariance") if case % 2 else inputs


@exercise.criterion("very different units", points=1, unchanged=True)
def units(rng):
    unit = rng.permutation([1e-6, 1, 1e5])
    return {"covariance": positive_definite(rng, 3) * np.outer(unit, unit)}


exercise.mistake(
    "Every partial correlation has the wrong sign. Invert a 2 × 2 covariance by hand, and see what "
    "happens to the entry off the diagonal.",
    {"-precision": "precision"},
)
exercise.mistake(
    "These are the ordinary correlations, which ignore the other variables instead of "
    "conditioning on them.",
    {"np.linalg.inv(covariance)": "covariance", "-precision": "precision"},
)
exercise.mistake(
    "The diagonal holds −1. The rule for two different variables does not apply to a variable and "
    "itself.",
    {"np.fill_diagonal(partial, 1)": "pass"},
)
exercise.mistake(
    "A pseudo-inverse discards directions of tiny variance, and with them any variable that "
    "is measured in large units.",
    {"linalg.inv": "linalg.pinv"},
)
exercise.mistake(
    "The entries of the precision matrix are not rescaled, so they still have units. A "
    "correlation lies between −1 and 1.",
    {" / np.outer(scale, scale)": ""},
)
exercise.mistake(
    "Each entry is divided by the product of two diagonal entries. A correlation divides by the "
    "root of that product.",
    {"np.sqrt(precision.diagonal())": "precision.diagonal()"},
)
exercise.mistake(
    "The precision matrix is rescaled by the covariance's diagonal. Use its own.",
    {"precision.diagonal()": "covariance.diagonal()"},
)
exercise.mistake(
    "Each row is divided by its own diagonal entry, which gives regression slopes. A correlation "
    "treats the two variables alike.",
    {"np.outer(scale, scale)": "scale[:, None] ** 2"},
)
exercise.mistake(
    "The diagonal holds 0. A variable's correlation with itself is 1.",
    {"partial, 1)": "partial, 0)"},
)
exercise.mistake(
    "A small constant is added to the covariance before it is inverted. It swamps a variable "
    "whose variance is tiny.",
    {"inv(covariance)": "inv(covariance + 1e-10 * np.eye(len(covariance)))"},
)
exercise.mistake(
    "Each conditional covariance is divided by the marginal standard deviations. The standard "
    "deviations must be conditioned on the other variables too.",
    {
        "-precision / np.outer(scale, scale)": (
            "-precision / (np.outer(scale, scale) ** 2 - precision**2 + np.eye(len(scale)))"
        ),
        "    np.fill_d": (
            "    partial /= np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))\n"
            "    np.fill_d"
        ),
    },
)


@exercise.alternative("the definition: eliminate the other variables one at a time")
def pair_by_pair(covariance):
    result = np.eye(len(covariance))
    for j, k in itertools.permutations(range(len(covariance)), 2):
        left = covariance
        for other in set(range(len(covariance))) - {j, k}:
            left = left - np.outer(left[other], left[other]) / left[other, other]
        result[j, k] = left[j, k] / np.sqrt(left[j, j] * left[k, k])
    return result
