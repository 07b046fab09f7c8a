import numpy as np

from autograder.authoring import Exercise

from ._draws import between, features, noisy_line

exercise = Exercise(
    "weighted_ridge",
    teaches="chapters/14-regression-as-likelihood.html#ch14-bayesian",
    minutes=30,
    outputs={"theta": 2, "b": 1},
    forbid=["probbook.models", "sklearn", "probbook.bayes"],
)
THREE = {"y": np.array([1.0, 2.0, 6.0]), "noise_variances": np.array([1.0, 1.0, 4.0])}
LINE = np.array([[0.0], [1.0], [2.0]])
exercise.example("one noisy point", X=LINE, **THREE, prior_variance=2.0)
exercise.example("a clock, and no prior", X=LINE + 1000000.3, **THREE, prior_variance=np.inf)


def problem(rng, n, d):
    X = features(rng, n, d)
    return {
        "X": X,
        "y": noisy_line(rng, X),
        "noise_variances": rng.uniform(0.2, 4, n).round(2),
        "prior_variance": between(rng, 0.1, 0.8),
    }


@exercise.criterion("typical input", points=2)
def typical(rng, case):
    inputs = problem(rng, rng.integers(4, 7), [2, 3, 1][case % 3])
    if case % 3 == 1:
        whole = {name: np.ceil(inputs[name]).astype(int) for name in ("X", "y")}
        inputs |= whole | {"noise_variances": rng.permutation(len(whole["y"])) + 1}
    return inputs


@exercise.criterion("more features than examples", points=0.5)
def wide(rng):
    return problem(rng, rng.integers(2, 4), 4)


@exercise.criterion("no prior", points=0.5)
def flat_prior(rng):
    return problem(rng, 6, 2) | {"prior_variance": np.inf}


@exercise.criterion("a feature near a million", points=0.5)
def clock(rng):
    inputs = problem(rng, 6, 2)
    inputs["X"][:, 0] += 1e6
    return inputs


@exercise.criterion(
    "very large or very small variances", points=0.5, cases=2, split=False, unchanged=True
)
def units(rng, case):
    inputs, unit = flat_prior(rng) if case % 2 else problem(rng, 5, 2), [1e-11, 1e11][case % 2]
    return inputs | {name: unit * inputs[name] for name in ("noise_variances", "prior_variance")}


exercise.mistake(
    "The examples are weighted by 1/σ. The Gaussian's exponent divides each squared residual by "
    "the variance, so check whether a square root has crept in.",
    {"1 / noise_variances": "noise_variances**-0.5"},
)
exercise.mistake(
    "The data are centred on their plain means. Setting the derivative in b to zero gives means "
    "in which the precise examples count for more.",
    {"axis=0, weights=precisions": "axis=0", "y, weights=precisions": "y"},
)
exercise.mistake(
    "The penalty grows with the prior variance. A wider prior should restrain the weights less.",
    {"/ prior_variance": "* prior_variance"},
)
exercise.mistake(
    "The examples are weighted by their variances, so the noisiest counts for most.",
    {"1 / noise_variances": "noise_variances"},
)
exercise.mistake(
    "The examples are weighted by the square of their precisions. The argument holds variances "
    "already, and a weight applied to a row is squared in the loss.",
    {"1 / noise_variances": "1 / noise_variances**2"},
)
exercise.mistake(
    "Every example has the same weight, whatever its noise.",
    {"1 / noise_variances": "np.ones(len(y))"},
)
exercise.mistake(
    "The weights are rescaled to sum to 1. That changes their strength against the prior.",
    {"1 / noise_variances": "1 / noise_variances / np.sum(1 / noise_variances)"},
)
exercise.mistake(
    "The prior has no effect: this is the maximum-likelihood fit.",
    {
        "np.linalg.solve(curvature,": "np.linalg.lstsq(centred.T * precisions @ centred,",
        "(y - y_centre))": "(y - y_centre))[0]",
    },
)
exercise.mistake(
    "`prior_variance` is squared again. It is τ² already.",
    {"/ prior_variance": "/ prior_variance**2"},
)
exercise.mistake(
    "The penalty is half as strong as it should be beside the squared residuals. The prior and "
    "the likelihood both have a half in their exponents.",
    {"/ prior_variance": "/ (2 * prior_variance)"},
)
exercise.mistake(
    "The intercept is that of the centred data. It has to be moved back to the original inputs.",
    {" - x_centre @ theta": ""},
)
exercise.mistake(
    "The intercept uses the plain means. Setting the derivative in b to zero gives means in which "
    "the precise examples count for more.",
    {"y_centre - x_centre @ theta": "np.mean(y - X @ theta)"},
)
exercise.equivalent(
    "y - y_centre → y + y_centre", "the centred columns are orthogonal to any constant"
)


@exercise.mistake("The intercept is shrunk along with the weights, but its prior is flat.")
def shrunken_intercept(X, y, noise_variances, prior_variance):
    A = np.column_stack([X, np.ones(len(X))])
    penalty = np.eye(A.shape[1]) / prior_variance
    fit = np.linalg.solve(A.T / noise_variances @ A + penalty, A.T / noise_variances @ y)
    return fit[:-1], fit[-1]


@exercise.alternative("the prior as extra rows, solved by QR")
def extra_rows(X, y, noise_variances, prior_variance):
    n, d = X.shape
    sds = np.sqrt(noise_variances)
    rows = np.column_stack([X, np.ones(n)]) / sds[:, None]
    Q, R = np.linalg.qr(np.vstack([rows, np.eye(d, d + 1) / np.sqrt(prior_variance)]))
    *weights, intercept = np.linalg.solve(R, Q.T @ np.append(y / sds, np.zeros(d)))
    return [weights, intercept]
