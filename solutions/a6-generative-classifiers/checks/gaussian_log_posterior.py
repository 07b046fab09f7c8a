import numpy as np

from autograder.authoring import Exercise

from ._draws import distributions, with_blanks

exercise = Exercise(
    "gaussian_log_posterior",
    teaches="chapters/17-naive-bayes.html#ch17-missing",
    minutes=30,
    forbid=["probbook.distributions", "scipy.stats", "sklearn", "torch"],
)
MODEL = {
    "prior": np.array([0.6, 0.4]),
    "means": np.array([[0.0, 0.0], [2.0, 1.0]]),
    "covariances": np.array([[[1.0, 0.5], [0.5, 1.0]], [[4.0, -1.0], [-1.0, 2.0]]]),
}
exercise.example("with gaps", X=np.array([[1.0, 1.0], [1.0, np.nan], [np.nan, np.nan]]), **MODEL)
exercise.example("far away", X=np.array([[np.nan, 300.0]]), **MODEL)


@exercise.criterion("complete rows", points=1.5)
def complete(rng, case):
    k, d = [(3, 3), (2, 4), (3, 2)][case % 3]
    roots = rng.normal(size=(k, d, d)).round(1)
    return {
        "X": rng.normal(0, 1.5, (4, d)).round(1),
        "prior": distributions(rng, 1, k)[0],
        "means": rng.normal(size=(k, d)).round(1),
        "covariances": (roots @ roots.transpose(0, 2, 1) + 0.5 * np.eye(d)).round(2),
    }


@exercise.criterion("different gaps in each row", points=2)
def gaps(rng, case):
    inputs = complete(rng, case)
    X = inputs["X"]
    X[0, 0] = X[1, -1] = X[2] = np.nan
    X[3, 0] = 0  # a measurement, and not a gap
    return inputs | {"X": rng.permutation(X)}


@exercise.criterion("far from every class", points=1, unchanged=True)
def far(rng, case):
    inputs = complete(rng, case)
    return inputs | {"X": with_blanks(rng, (300 * inputs["X"]).round(), np.nan)}


@exercise.criterion("tiny units", points=0.5, cases=1)
def tiny(rng, case):
    inputs = complete(rng, case)
    units = {"X": 1e6, "means": 1e6, "covariances": 1e12}
    return inputs | {name: inputs[name] / unit for name, unit in units.items()}


exercise.mistake(
    "This takes a block of the inverse covariance, which describes the observed features given "
    "the missing ones. Their marginal distribution needs a block of the covariance itself.",
    {"covariance[np.ix_(seen, seen)]": "np.linalg.inv(np.linalg.inv(covariance)[seen][:, seen])"},
)
exercise.mistake(
    "The determinant is that of the full covariance. It must belong to the same Gaussian as the "
    "distance does, over the observed features alone.",
    {"slogdet(block)": "slogdet(covariance)"},
)
exercise.mistake(
    "The determinant is left out. It cancels only if the classes share a covariance.",
    {" + np.linalg.slogdet(block).logabsdet": ""},
)
exercise.mistake(
    "These are log p(x, y). Bayes' rule still has to divide by the probability of the row.",
    {"log_softmax(scores)": "scores - np.isfinite(X).sum(1)[:, None] * np.log(2 * np.pi) / 2"},
)
exercise.mistake(
    "A tiny probability underflows before its logarithm is taken. Normalise in log space.",
    {"log_softmax(scores)": "np.log(softmax(scores))"},
)
exercise.mistake(
    "The class prior is left out of Bayes' rule.", {"np.log(prior)": "np.zeros(len(prior))"}
)
exercise.mistake(
    "The features are treated as independent within a class. The covariances off the diagonal "
    "matter too.",
    {"covariance[np.ix_(seen, seen)]": "np.diag(covariance.diagonal()[seen])"},
)
exercise.mistake("The log-density lacks its factor of a half.", {".logabsdet) / 2": ".logabsdet)"})
exercise.mistake(
    "The determinant's term is not halved. A density has the root of the determinant.",
    {
        "(distance + np.linalg.slogdet(block).logabsdet) / 2": (
            "distance / 2 + np.linalg.slogdet(block).logabsdet"
        )
    },
)
exercise.mistake(
    "The determinant's term has the wrong sign. A more spread-out class has a lower peak.",
    {"distance + np": "distance - np"},
)
exercise.mistake(
    "The distance multiplies by the covariance, where the density has its inverse.",
    {"np.linalg.solve(block, gap)": "block @ gap"},
)
exercise.mistake(
    "Each gap is filled with the class's mean, and scored as if it had been measured. Marginalise "
    "it out instead.",
    {
        "(row - means[c])[seen], covariance[np.ix_(seen, seen)]": (
            "np.nan_to_num(row - means[c]), covariance"
        )
    },
)
exercise.mistake(
    "Each gap is filled with 0, and scored as if it had been measured. Marginalise it out instead.",
    {"enumerate(X)": "enumerate(np.nan_to_num(X))"},
)
exercise.mistake(
    "A small constant is added to the covariance. It swamps tiny variances, and the matrix is "
    "invertible without it.",
    {"[np.ix_(seen, seen)]": "[np.ix_(seen, seen)] + 1e-9 * np.eye(seen.sum())"},
)


@exercise.alternative("the chain rule, conditioning on one observed feature at a time")
def chain_rule(X, prior, means, covariances):
    def log_density(x, mean, S):
        total = 0.0
        for j in np.flatnonzero(np.isfinite(x)):
            total -= np.log(2 * np.pi * S[j, j]) / 2 + (x[j] - mean[j]) ** 2 / (2 * S[j, j])
            gain = S[j] / S[j, j]
            mean, S = mean + gain * (x[j] - mean[j]), S - np.outer(gain, S[j])
        return total

    classes = list(zip(means, covariances, strict=True))
    joint = np.log(prior) + [[log_density(x, *gaussian) for gaussian in classes] for x in X]
    return (joint - np.logaddexp.reduce(joint, axis=1, keepdims=True)).tolist()
