import numpy as np

from autograder.authoring import Exercise
from probbook.distributions import MultivariateGaussian

from ._draws import in_whole_numbers, positive_definite, vector

exercise = Exercise(
    "gaussian_kl",
    teaches="chapters/12-multivariate-gaussians.html#ch12-entropy",
    minutes=25,
    forbid=["torch.distributions"],
)
exercise.example(
    "a shift of one standard deviation",
    mean_p=np.array([0.0]),
    covariance_p=np.array([[4.0]]),
    mean_q=np.array([2.0]),
    covariance_q=np.array([[4.0]]),
)
exercise.example(
    "different means and shapes",
    mean_p=np.array([1.0, 0.0]),
    covariance_p=np.array([[2.0, 1.0], [1.0, 2.0]]),
    mean_q=np.array([0.0, 2.0]),
    covariance_q=np.array([[1.0, -1.0], [-1.0, 5.0]]),
)


def two_gaussians(rng, d, unit=1.0):
    return {
        "mean_p": unit * vector(rng, d),
        "covariance_p": unit**2 * positive_definite(rng, d),
        "mean_q": unit * vector(rng, d),
        "covariance_q": unit**2 * positive_definite(rng, d),
    }


@exercise.criterion("a few dimensions", points=2.5)
def typical(rng, case):
    inputs = two_gaussians(rng, 2 + case % 3)
    return in_whole_numbers(inputs, "covariance_p", "covariance_q") if case % 3 == 1 else inputs


@exercise.criterion("one dimension", points=0.5, unchanged=True)
def scalar(rng):
    return two_gaussians(rng, 1)


@exercise.criterion("50 dimensions with extreme variances", points=1, cases=2)
def extreme(rng, case):
    return two_gaussians(rng, 50, [1e-6, 1e4][case % 2])


exercise.mistake(
    "This is KL(q ‖ p). The divergence is not symmetric: the expectation is over p.",
    {"    gap = ": "    covariance_p, covariance_q = covariance_q, covariance_p\n    gap = "},
)
exercise.mistake(
    "This is too large by d/2, so a Gaussian differs from itself. The quadratic form in log p has "
    "an expectation too.",
    {" - len(gap)": ""},
)
exercise.mistake(
    "The ratio of the determinants is upside down. A density is divided by its normaliser.",
    {"+ volume": "- volume"},
)
exercise.mistake(
    "A determinant of 50 extreme variances overflows or underflows before its logarithm is taken. "
    "Work in logarithms from the start.",
    {
        "np.linalg.slogdet(covariance_q)[1]": "np.log(np.linalg.det(covariance_q))",
        "np.linalg.slogdet(covariance_p)[1]": "np.log(np.linalg.det(covariance_p))",
    },
)
exercise.mistake("The distance between the means plays no part.", {" + shift": ""})
exercise.mistake(
    "The distance between the means is measured with p's covariance. It comes from log q, so it "
    "should use q's.",
    {"solve(covariance_q, gap)": "solve(covariance_p, gap)"},
)
exercise.mistake(
    "The distance between the means multiplies by q's covariance, where the density has its "
    "inverse.",
    {"np.linalg.solve(covariance_q, gap)": "covariance_q @ gap"},
)
exercise.mistake(
    "The trace has the two covariances the wrong way round. The inverse comes from q's density, "
    "and the other from the expectation over p.",
    {"solve(covariance_q, covariance_p)": "solve(covariance_p, covariance_q)"},
)
exercise.mistake(
    "The trace is of an entry-by-entry product, so it sees only the diagonals. It needs a matrix "
    "product.",
    {"np.linalg.solve(covariance_q, covariance_p)": ("np.linalg.inv(covariance_q) * covariance_p")},
)
exercise.mistake(
    "This subtracts 1 where the expected squared distance of p from its own mean belongs. That "
    "grows with the dimension.",
    {"len(gap)": "1"},
)
exercise.mistake(
    "The normalising constants of the two densities are missing. They cancel only if the "
    "determinants are equal.",
    {" + volume": ""},
)
exercise.mistake(
    "The determinants' term is outside the factor of a half. A density has the root of the "
    "determinant.",
    {" + volume) / 2": ") / 2 + volume"},
)
exercise.mistake(
    "A small constant is added to the covariances. It swamps tiny variances, and the matrices are "
    "invertible without it.",
    {
        "    gap = ": (
            "    covariance_p = covariance_p + 1e-10 * np.eye(len(mean_p))\n    covariance_q = "
            "covariance_q + 1e-10 * np.eye(len(mean_p))\n    gap = "
        )
    },
)


@exercise.alternative("the definition, by a quadrature rule that is exact for quadratics")
def quadrature(mean_p, covariance_p, mean_q, covariance_q):
    steps = np.linalg.cholesky(len(mean_p) * covariance_p).T
    nodes = mean_p + np.vstack([steps, -steps])
    p = MultivariateGaussian(mean=mean_p, covariance=covariance_p)
    q = MultivariateGaussian(mean=mean_q, covariance=covariance_q)
    return np.mean(p.log_prob(nodes) - q.log_prob(nodes))
