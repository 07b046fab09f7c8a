import numpy as np
from scipy.stats import multivariate_normal

from autograder.authoring import Exercise
from probbook.distributions import MultivariateGaussian

from ._draws import in_whole_numbers, vector

exercise = Exercise(
    "shrinkage_scores",
    teaches="chapters/12-multivariate-gaussians.html#ch12-degenerate",
    minutes=30,
)
exercise.example(
    "from full to diagonal",
    train=np.array([[0.0, 1.0], [1.0, 4.0], [3.0, 3.0], [4.0, 8.0]]),
    validation=np.array([[1.0, 3.0], [4.0, 5.0]]),
    weights=np.array([0.0, 0.25, 1.0]),
)
exercise.example(
    "two rows lie on a line",
    train=np.array([[0.0, 1.0], [2.0, 5.0]]),
    validation=np.array([[1.0, 2.0]]),
    weights=np.array([0.0, 0.5]),
)


def tables(rng, n, d):
    # With d + 1 rows, chance alone can leave S too near singular for six digits to be fair.
    while True:
        train = vector(rng, (n, d))
        sizes = np.linalg.svd(train - train.mean(axis=0), compute_uv=False)
        if sizes[min(n - 1, d) - 1] > 1 and train.std(axis=0).min() > 1:
            break
    weights = rng.permutation([0, round(rng.uniform(0.05, 0.4), 2), 1])
    return {"train": train, "validation": vector(rng, (rng.integers(1, 4), d)), "weights": weights}


@exercise.criterion("more rows than columns", points=2.5, cases=4)
def typical(rng, case):
    inputs = tables(rng, *[(6, 3), (4, 3), (5, 2), (4, 1)][case % 4])
    inputs["validation"] = vector(rng, ([2, 1, 3, 2][case % 4], inputs["train"].shape[1]))
    if case % 4 == 2:
        return in_whole_numbers(inputs, "train", "validation") | {"weights": np.array([1, 0])}
    return inputs


@exercise.criterion("too few rows for a full covariance", points=1.5, cases=6)
def few_rows(rng, case):
    return tables(rng, *[(3, 3), (2, 3), (4, 4)][case % 3])


@exercise.criterion("different units and a large offset", points=1, unchanged=True)
def units(rng, case):
    inputs, unit = tables(rng, 6, 3), rng.permutation([1, 10, 200]) * [1, 1e-6][case % 2]
    return inputs | {name: (inputs[name] + [0, 1e7, 0]) * unit for name in ("train", "validation")}


exercise.mistake(
    "This divides by n − 1, as np.cov does by default. The maximum-likelihood covariance divides "
    "by n.",
    {"/ n\n": "/ (n - 1)\n"},
)
exercise.mistake(
    "This shrinks towards the identity, which changes the variances. Only the entries off the "
    "diagonal should change.",
    {"np.diag(S.diagonal())": "np.eye(d)"},
)
exercise.mistake(
    "This centres the validation rows on their own mean. The whole model, mean included, must come "
    "from the training rows.",
    {"validation - centre": "validation - validation.mean(axis=0)"},
)
exercise.mistake(
    "With as many rows as columns, S is still singular: the deviations from the mean sum to zero, "
    "so they span one dimension fewer.",
    {"n <= d": "n < d"},
)
exercise.mistake(
    "Subtracting the squared mean from the mean square loses nearly every digit when the mean is "
    "large. Centre the rows first.",
    {"(train - centre).T @ (train - centre) / n": "train.T @ train / n - np.outer(centre, centre)"},
)
exercise.mistake(
    "The weight works the wrong way round. A weight of 1 should give the diagonal model.",
    {
        "(1 - w) * S + w * np.diag(S.diagonal())": "w * S + (1 - w) * np.diag(S.diagonal())",
        "w == 0 and": "w == 1 and",
    },
)
exercise.mistake(
    "The variances grow with the weight, and the other entries stay. It should be the other way: "
    "the variances stay, and the others shrink.",
    {"(1 - w) * S": "S"},
)
exercise.mistake(
    "Each score is a total over the validation rows. The exercise asks for their average.",
    {"np.array(scores)": "np.array(scores) * len(validation)"},
)
exercise.mistake(
    "The scores lack the 2π of the Gaussian's normaliser.", {"2 * np.pi * shrunk": "shrunk"}
)
exercise.mistake(
    "The scores count 2π only once. It appears once for each column.",
    {
        "np.linalg.slogdet(2 * np.pi * shrunk)[1]": (
            "np.linalg.slogdet(shrunk)[1] + np.log(2 * np.pi)"
        )
    },
)
exercise.mistake(
    "The determinant is taken from the variances alone. It must belong to the same matrix as the "
    "distances.",
    {"np.pi * shrunk": "np.pi * np.diag(S.diagonal())"},
)
exercise.mistake(
    "The training rows are scored, and not the validation rows.",
    {"validation - centre": "train - centre"},
)
exercise.mistake(
    "With too few rows, every weight gets −∞. Any positive weight makes the matrix positive "
    "definite.",
    {"w == 0 and n <= d": "n <= d"},
)
exercise.mistake(
    "A small constant is added to the covariance. It swamps tiny variances, and is not part of "
    "the model.",
    {"np.diag(S.diagonal())": "np.diag(S.diagonal()) + 1e-9 * np.eye(d)"},
)


@exercise.alternative("the book's Gaussian, with the entries off the diagonal scaled")
def packaged(train, validation, weights):
    def score(weight):
        if weight == 0 and len(train) <= train.shape[1]:
            return -np.inf
        factors = np.where(np.eye(train.shape[1]), 1, 1 - weight)
        covariance = factors * np.cov(train.T, bias=True)
        model = MultivariateGaussian(mean=train.mean(axis=0), covariance=covariance)
        return model.log_prob(validation).mean()

    return [score(weight) for weight in weights]


@exercise.alternative("SciPy's Gaussian")
def with_scipy(train, validation, weights):
    full = np.atleast_2d(np.cov(train, rowvar=False, ddof=0))
    result = np.full(len(weights), -np.inf)
    for place in np.flatnonzero((weights > 0) | (len(train) > len(full))):
        mixed = full - weights[place] * (full - np.diag(np.diag(full)))
        result[place] = np.mean(multivariate_normal.logpdf(validation, train.mean(0), mixed))
    return result
