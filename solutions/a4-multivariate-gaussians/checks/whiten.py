import numpy as np

from autograder.authoring import Exercise

from ._draws import in_whole_numbers, positive_definite, singular, vector, whole_numbers

exercise = Exercise(
    "whiten",
    teaches="chapters/12-multivariate-gaussians.html#ch12-shape",
    level="hard",
    minutes=30,
    forbid=["scipy.linalg.sqrtm", "scipy.linalg.fractional_matrix_power"],
)
exercise.example(
    "a point on each axis of the ellipse",
    x=np.array([[4.0, 3.0], [2.0, -1.0]]),
    mean=np.array([1.0, 0.0]),
    covariance=np.array([[5.0, 4.0], [4.0, 5.0]]),
)
exercise.example(
    "a Gaussian on a line",
    x=np.array([[3.0, 1.0]]),
    mean=np.zeros(2),
    covariance=np.array([[2.0, 2.0], [2.0, 2.0]]),
)


@exercise.criterion("positive definite covariances", points=2)
def typical(rng, case):
    n, d = [(2, 3), (4, 4), (1, 3)][case % 3]
    inputs = {
        "x": vector(rng, (n, d)),
        "mean": vector(rng, d),
        "covariance": positive_definite(rng, d),
    }
    return in_whole_numbers(inputs, *inputs) if case % 3 == 2 else inputs


@exercise.criterion("singular covariances, large and small", points=1, cases=8)
def flat(rng, case):
    unit = [1e-8, 1e8][case % 2]
    x, mean = unit * vector(rng, (2, 3)), unit * vector(rng, 3)
    return {"x": x, "mean": mean, "covariance": unit**2 * singular(rng, 3)}


@exercise.criterion("eigenvalues that repeat, or are far apart", points=1, cases=4, unchanged=True)
def spectrum(rng, case):
    # A large spike leaves the other eigenvalues equal, and 2e-7 to 1e-6 times the largest.
    direction = whole_numbers(rng, 4)
    spike = np.outer(direction, direction) * (
        round(3e6 / (direction @ direction)) if case % 2 else 1
    )
    covariance = spike + rng.integers(1, 3) * np.eye(4)
    return {"x": vector(rng, (2, 4)), "mean": vector(rng, 4), "covariance": covariance}


exercise.mistake(
    "This divides by the variance along each axis. Dividing by c divides a variance by c².",
    {"np.sqrt(variances[kept])": "variances[kept]"},
)
exercise.mistake(
    "This leaves the points in the eigenvectors' coordinates. They are white, but rotated: "
    "the symmetric W turns them back.",
    {" @ axes[:, kept].T": " @ np.eye(len(kept))[kept]"},
)
exercise.mistake(
    "This compares the eigenvalues with a fixed cut-off, but they have units. What counts as zero "
    "depends on the largest one.",
    {"1e-10 * variances.max()": "1e-10"},
)
exercise.mistake(
    "The eigenvector matrix acts as its transpose: either its rows are taken as the eigenvectors,"
    " or the product is in the wrong order. NumPy returns them as its columns.",
    {"    kept = ": "    axes = axes.T\n    kept = "},
)
exercise.mistake(
    "The points are not centred: W should be applied to their differences from the mean.",
    {"(x - mean) @ W": "x @ W"},
)
exercise.mistake(
    "The points are centred on their own average, and not on the `mean` that is given.",
    {"(x - mean) @ W": "(x - x.mean(axis=0)) @ W"},
)
exercise.mistake(
    "This multiplies by the standard deviation along each axis, which is how chapter 12 builds a "
    "Gaussian. Whitening undoes that.",
    {"/ np.sqrt(variances": "* np.sqrt(variances"},
)
exercise.mistake(
    "Each variable is divided by its own standard deviation. That gives variances of 1, but "
    "leaves the correlations.",
    {"(x - mean) @ W": "(x - mean) / np.sqrt(covariance.diagonal())"},
)
exercise.mistake(
    "An eigenvalue that is 0 but for rounding is treated as real, and its direction is blown up. "
    "Compare it with the largest.",
    {"1e-10 * variances.max()": "0"},
)
exercise.mistake(
    "The cut-off for zero is too high, and discards a real direction. Choose one between the two "
    "limits in the text.",
    {"1e-10 *": "2e-6 *"},
)
exercise.mistake(
    "A direction with no variance is left as it is. W must send it to zero.",
    {"    return (x": "    W = W + axes[:, ~kept] @ axes[:, ~kept].T\n    return (x"},
)
exercise.mistake(
    "The eigenvectors of a repeated eigenvalue are not at right angles, so their transpose is not "
    "their inverse. Use a routine for symmetric matrices.",
    {"np.linalg.eigh(covariance)": "map(np.real, np.linalg.eig(covariance))"},
)


@exercise.mistake("The Cholesky factor whitens too, but it is triangular and W must be symmetric.")
def triangular(x, mean, covariance):
    return np.linalg.solve(np.linalg.cholesky(covariance), (x - mean).T).T


exercise.mistake(
    "The points are white, but rotated: they are the coordinates along the eigenvectors, largest "
    "variance first. The symmetric W turns them back.",
    {" @ axes[:, kept].T": " @ np.eye(len(kept))[kept, ::-1]"},
)

exercise.equivalent(
    "variances > 1e-10 * variances.max() → variances >= 1e-10 * variances.max()",
    "no eigenvalue is near the cut-off",
)


@exercise.alternative("least squares against the symmetric root, from an SVD")
def least_squares(x, mean, covariance):
    left, sizes, _ = np.linalg.svd(covariance)
    root = left @ np.diag(sizes**0.5) @ left.T
    return [np.linalg.lstsq(root, point - mean, rcond=1e-5)[0] for point in x]
