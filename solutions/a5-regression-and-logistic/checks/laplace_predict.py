import numpy as np
from scipy.special import expit, ndtr

from autograder.authoring import Close, Exercise
from probbook.datasets import load_census_income
from probbook.models import LogisticRegression

from ._draws import between, with_ones

exercise = Exercise(
    "laplace_predict",
    teaches="chapters/15-logistic-regression.html#ch15-laplace",
    level="hard",
    minutes=45,
    compare=Close(0, 1.1e-3),
    forbid=["probbook.bayes"],
)
exercise.example(
    "near the data and far from it",
    X=with_ones([-1.0, 1.0]),
    theta=np.array([1.4815, 0.0]),
    X_new=with_ones([0.0, 1.0, -12.0]),
    prior_variance=4.0,
)


def fitted(X, y, X_new, prior_variance):
    model = LogisticRegression(prior_variance=prior_variance).fit(X, y)
    return {
        "X": with_ones(X),
        "theta": np.append(model.coef_, model.intercept_).round(4),
        "X_new": with_ones(X_new),
        "prior_variance": prior_variance,
    }


def simulated(rng, reach, prior_variance):
    X = rng.uniform(-1.5, 1.5, (7, 2)).round(1)
    ranks = np.argsort(np.argsort(X[:, 0] + rng.normal(0, 0.5, 7)))
    return fitted(X, ranks > 4, rng.uniform(-reach, reach, (4, 2)).round(1), prior_variance)


@exercise.criterion("typical input", points=3)
def typical(rng):
    return simulated(rng, 2, between(rng, 0.3, 0.7))


@exercise.criterion("very uncertain scores", points=1.5)
def uncertain(rng):
    inputs = simulated(rng, 5, between(rng, 3, 5))
    X, theta = inputs["X"], inputs["theta"]
    curvatures = expit(X @ theta) * expit(-X @ theta)
    spread = np.linalg.inv(X.T * curvatures @ X + np.diag([1, 1, 0]) / inputs["prior_variance"])
    # Move one row out until its score's standard deviation is near the limit in the text.
    row = np.append(rng.uniform(1, 2, 2) * rng.choice([-1, 1], 2), 1)
    while row @ spread @ row < 17**2:
        row[:2] *= 1.1
    inputs["X_new"][0] = row.round(1)
    return inputs


@exercise.criterion("small samples of the census", points=1.5, unchanged=True)
def census(rng):
    people = load_census_income()
    rich, others = (np.flatnonzero(people.high_income == label) for label in (1, 0))
    rows = np.append(rng.choice(rich, 4), rng.choice(others, 12))
    X = np.column_stack([people.age, people.education_level, people.hours_per_week])[rows]
    X = ((X - [40, 10, 40]) / [13, 2.5, 12]).round(1)
    return fitted(X[:12], people.high_income[rows[:12]], X[12:], between(rng, 1.5, 3))


RESULT = "softmax(-(nodes**2) / 2) @ sigmoid(possible_scores)"
exercise.mistake(
    "These are the MAP probabilities. The mean of the sigmoid is not the sigmoid of the mean.",
    {RESULT: "sigmoid(X_new @ theta)"},
)
exercise.mistake(
    "The intercept has the weights' prior. Its own is flat, and adds no curvature.",
    {"prior_precisions[-1] = 0": "pass"},
)
exercise.mistake(
    "The score's variance is used as its standard deviation.",
    {"np.outer(nodes, score_sds)": "np.outer(nodes, score_sds**2)"},
)
exercise.mistake(
    "This is the closed-form shortcut that treats the sigmoid as a Gaussian CDF. It can be out by "
    "0.01, ten times what is allowed, so do the integral numerically.",
    {RESULT: "sigmoid(X_new @ theta / np.sqrt(1 + np.pi * score_sds**2 / 8))"},
)
exercise.mistake(
    "The Hessian leaves out the prior. It is the Hessian of the negative log-posterior.",
    {" + np.diag(prior_precisions)": ""},
)
exercise.mistake(
    "The prior adds its variance to the Hessian. A wider prior should add less curvature.",
    {"1 / prior_variance": "prior_variance"},
)
exercise.mistake(
    "The flat prior is on the first weight. The intercept is the last.",
    {"prior_precisions[-1]": "prior_precisions[0]"},
)
exercise.mistake(
    "The Hessian is used as the covariance. Sharp curvature means little uncertainty, so invert "
    "it.",
    {"np.linalg.inv(hessian)": "hessian"},
)
exercise.mistake(
    "The score's variance uses only the weights' variances. Their covariances matter too.",
    {"np.linalg.inv(hessian)": "np.diag(np.diag(np.linalg.inv(hessian)))"},
)
exercise.mistake(
    "The Hessian weights every example by 1. Each weight is the variance of that example's label "
    "under the fit.",
    {" * fitted * (1 - fitted)": ""},
)
exercise.mistake(
    "The Hessian averages over the examples. The log-posterior is their sum, so more data mean "
    "less uncertainty.",
    {"(1 - fitted) @ X": "(1 - fitted) @ X / len(X)"},
)
exercise.mistake(
    "The grid's points count equally. Each needs the Gaussian's weight.",
    {"softmax(-(nodes**2) / 2)": "softmax(0 * nodes)"},
)
exercise.mistake(
    "The grid is too coarse for a very uncertain score: the sigmoid does all its rising between "
    "two of its points.",
    {"-5, 5, 101": "-5, 5, 21"},
)
exercise.equivalent(
    "X_new @ theta + np.outer(nodes, score_sds) → X_new @ theta - np.outer(nodes, score_sds)",
    "the grid is symmetric",
)
for mutant in [
    "np.linspace(-5, 5, 101) → np.linspace(-5, 6, 101)",
    "np.linspace(-5, 5, 101) → np.linspace(-5, 5, 102)",
    "-5 → -6",
]:
    exercise.equivalent(mutant, "a slightly wider or finer grid gives the same integral")


@exercise.alternative("the chance that the score exceeds logistic noise, with a numerical Hessian")
def over_the_noise(X, theta, X_new, prior_variance):
    def gradient(point):  # less the labels' term, which is constant
        return X.T @ expit(X @ point) + np.append(point[:-1], 0) / prior_variance

    H = [(gradient(theta + h) - gradient(theta - h)) / 2e-5 for h in 1e-5 * np.eye(len(theta))]
    noise = np.arange(-25, 25, 0.02)
    mass = 0.02 * expit(noise) * expit(-noise)
    return [mass @ ndtr((x @ theta - noise) / np.sqrt(x @ np.linalg.solve(H, x))) for x in X_new]
