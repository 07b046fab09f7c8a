import numpy as np

from autograder.authoring import Exercise

from ._draws import in_whole_numbers, positive_definite, vector

exercise = Exercise(
    "observe_one",
    teaches="chapters/13-inference-with-gaussians.html#ch13-conditionals",
    level="warm-up",
    minutes=10,
    outputs=("means", "variances"),
    forbid=["probbook.distributions", "probbook.bayes"],
)
exercise.example(
    "two rooms",
    mean=np.array([20.0, 18.0]),
    covariance=np.array([[4.0, 2.0], [2.0, 3.0]]),
    j=0,
    value=24.0,
)


def revealed(rng, d, j):
    mean = vector(rng, d) + 20
    value = round(mean[j] + rng.choice([-1, 1]) * rng.uniform(1.5, 6), 2)
    return {"mean": mean, "covariance": positive_definite(rng, d), "j": j, "value": value}


@exercise.criterion("three or more variables", points=2)
def several(rng, case):
    return revealed(rng, 3 + case % 2, case % 3)


@exercise.criterion("two variables", points=1, cases=2, unchanged=True)
def pair(rng, case):
    inputs = revealed(rng, 2, case % 2)
    return in_whole_numbers(inputs, "mean", "covariance") if case % 2 else inputs


for means in (
    "mean + slopes * value",
    "np.where(np.arange(len(mean)) == j, value, mean + slopes * value)",
):
    exercise.mistake(
        "The means move in proportion to the value itself. What moves them is how far it is from "
        "its own mean.",
        {"mean + slopes * (value - mean[j])": means},
    )
exercise.mistake(
    "The means move away from the observation. A positively correlated variable should follow it.",
    {"mean + slopes": "mean - slopes"},
)
exercise.mistake(
    "The covariances with the observed entry are not divided by its variance.",
    {" / covariance[j, j]": ""},
)
exercise.mistake(
    "The covariances with the observed entry are divided by its standard deviation. Check the "
    "units: the slope must turn units of X[j] into those of each other entry.",
    {"/ covariance[j, j]": "/ np.sqrt(covariance[j, j])"},
)
exercise.mistake(
    "Each covariance is divided by the variance of the entry being predicted. It should be that "
    "of the entry observed.",
    {"/ covariance[j, j]": "/ covariance.diagonal()"},
)
exercise.mistake(
    "The variances are unchanged. Seeing a correlated entry removes some of the uncertainty.",
    {" - explained": ""},
)
exercise.mistake(
    "The variances grow. Conditioning a Gaussian can only reduce them.",
    {"- explained": "+ explained"},
)
exercise.mistake(
    "The variances fall by the slopes alone. The part explained involves the covariance twice.",
    {"- explained": "- slopes"},
)
exercise.mistake(
    "The second result is the whole covariance matrix. The exercise asks only for the variances.",
    {"covariance.diagonal() - explained": "covariance - np.outer(slopes, covariance[j])"},
)


@exercise.alternative("through the correlations")
def by_correlations(mean, covariance, j, value):
    sd = np.sqrt(np.diag(covariance))
    rho = covariance[:, j] / sd / sd[j]
    return list(mean + rho * sd * (value - mean[j]) / sd[j]), list(sd**2 * (1 - rho**2))
