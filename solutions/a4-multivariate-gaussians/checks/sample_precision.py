import numpy as np

from autograder.authoring import Close, Exercise, sampling_tolerance

N = 20_000
exercise = Exercise(
    "sample_precision",
    teaches="chapters/13-inference-with-gaussians.html#ch13-sampling",
    minutes=25,
    compare=Close(0, max(0.034, sampling_tolerance(N, 27))),
    forbid=[
        "numpy.linalg.inv",
        "numpy.linalg.pinv",
        "numpy.random.Generator.multivariate_normal",
        "numpy.random.multivariate_normal",
        "scipy.linalg.inv",
        "scipy.linalg.pinv",
        "scipy.linalg.pinvh",
        "scipy.stats",
        "torch.distributions",
        "probbook.distributions",
    ],
)
exercise.example(
    "two correlated variables",
    mean=np.array([1.0, -2.0]),
    precision=np.array([[4.0, -5.0], [-5.0, 9.0]]),
    n=N,
    rng=np.random.default_rng(0),
)


@exercise.measure
def frequencies(draws, inputs):
    mean, covariance = inputs["mean"], np.linalg.inv(inputs["precision"])
    draws, shape = np.asarray(draws), (inputs["n"], len(mean))
    if draws.shape != shape:
        raise ValueError(f"The result has shape {draws.shape}, but (n, d) is {shape}.")
    if not np.isfinite(draws).all():
        raise ValueError("Some draws are NaN or infinite.")
    if len(np.unique(draws[:, 0])) < 10:
        raise ValueError("Many draws are equal. Each row needs its own Gaussian numbers.")
    axes = np.eye(len(mean))
    j, k = np.triu_indices(len(mean), 1)
    directions = np.vstack([axes, axes[j] + axes[k], axes[j] - axes[k]])
    sd = np.sqrt(np.diag(directions @ covariance @ directions.T))
    scores = directions / sd[:, None] @ (draws - mean).T
    centres, spreads = scores.mean(axis=1), scores.std(axis=1)
    return {
        "the draws are centred on the mean": bool(np.all(abs(centres) < 0.06 * spreads)),
        "each variable has the right variance": bool(np.all(abs(spreads[: len(mean)] - 1) < 0.04)),
    } | {f"share below {c} sd": np.mean(scores < c, axis=1) for c in (-1, 0, 1)}


def sampling(rng, precision):
    d = len(precision)
    mean = (rng.uniform(3, 9, d) * rng.choice([-1, 1], d)).round(1)
    return {"mean": mean, "precision": precision.round(2), "n": N, "rng": rng}


@exercise.criterion("correlated variables", points=3, cases=2)
def correlated(rng, case):
    # Strong correlations, so that a transposed factor is far from the right one.
    scale = rng.uniform(3, 5, 3) * rng.choice([-1, 1], 3)
    link = rng.uniform(0.8, 0.9)
    inputs = sampling(rng, np.outer(scale, scale) * (link + (1 - link) * np.eye(3)))
    if case % 2:
        inputs |= {"mean": inputs["mean"] * 1e6, "precision": inputs["precision"] / 1e12}
    return inputs


@exercise.criterion("one variable", points=1, cases=1, repeatable=True, unchanged=True)
def scalar(rng):
    return sampling(rng, rng.uniform(0.05, 0.2, (1, 1)))


exercise.mistake(
    "These draws have covariance Λ. A large precision should make them less spread out.",
    {"np.linalg.solve(root.T, standard)": "(root @ standard)"},
)
exercise.mistake(
    "The draws have the covariance that comes from the transpose of the right factor. Work out "
    "the covariance of your draws, remembering that the inverse of a product reverses its order, "
    "and that draws stored as rows are multiplied from the right.",
    {"root.T": "root"},
)
exercise.mistake(
    "Solving with Λ itself gives covariance Λ⁻². The map appears twice in the covariance, so it "
    "has to be a root.",
    {"root.T": "precision"},
)
exercise.mistake(
    "The variables are drawn independently, each with the reciprocal of its own precision as its "
    "variance. The entries off the diagonal matter too.",
    {"np.linalg.cholesky(precision)": "np.diag(np.sqrt(precision.diagonal()))"},
)
exercise.mistake(
    "The draws are centred on 0, and not on `mean`.", {"mean + np.linalg": "np.linalg"}
)
exercise.mistake(
    "The mean is transformed along with the draws, as when it is added before the linear map.",
    {
        "mean + np.linalg.solve(root.T, standard)": (
            "np.linalg.solve(root.T, standard + mean[:, None])"
        )
    },
)
exercise.mistake(
    "The draws start from uniform numbers, and not from standard Gaussians.",
    {"rng.standard_normal": "rng.random"},
)
exercise.mistake(
    "The draws are spread by the transposed factor of Λ itself. A large precision should make "
    "them less spread out, so solve a system instead of multiplying.",
    {"np.linalg.solve(root.T, standard)": "(root.T @ standard)"},
)
exercise.mistake(
    "A small constant is added to the precision. It swamps a tiny one, and the matrix can be "
    "factorised without it.",
    {"cholesky(precision)": "cholesky(precision + 1e-9 * np.eye(len(mean)))"},
)
exercise.equivalent(
    "mean + np.linalg.solve(root.T, standard).T → mean - np.linalg.solve(root.T, standard).T",
    "a Gaussian is symmetric about its mean",
)


@exercise.alternative("independent draws along the eigenvectors")
def along_axes(mean, precision, n, rng):
    precisions, axes = np.linalg.eigh(precision)
    return rng.normal(0, precisions**-0.5, (n, len(mean))) @ axes.T + mean


@exercise.alternative("the symmetric root, from an SVD")
def symmetric_root(mean, precision, n, rng):
    left, sizes, right = np.linalg.svd(precision)
    return mean + rng.normal(size=(n, len(mean))) @ (left / np.sqrt(sizes)) @ right
