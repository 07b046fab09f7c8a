import numpy as np

from autograder.authoring import Exercise

from ._draws import with_ones

exercise = Exercise(
    "fit_poisson",
    teaches="chapters/15-logistic-regression.html#ch15-optimisers",
    level="hard",
    minutes=40,
    outputs={"theta": 3, "standard_errors": 2},
    forbid=["probbook.models", "scipy.optimize", "sklearn", "probbook.bayes"],
)
GROUPS = with_ones([0.0, 0.0, 1.0, 1.0])
HOURS = np.array([1.0, 3.0, 0.5, 1.5])
exercise.example("two groups", X=GROUPS, counts=np.array([0, 4, 3, 6]), exposure=HOURS)
exercise.example(
    "large counts", X=GROUPS, counts=np.array([9000, 31000, 26000, 64000]), exposure=HOURS
)


def problem(rng, exposure, log_rate, case):
    n, slopes = len(exposure), 2 - case % 2
    while True:
        X = with_ones(rng.uniform(-1.5, 1.5, (n, slopes)).round(1))
        theta = np.append(rng.uniform(-0.8, 0.8, slopes), log_rate)
        counts = rng.poisson(exposure * np.exp(X @ theta))
        # The minimum exists if the rows with positive counts span every direction.
        if np.linalg.eigvalsh(X.T * (counts > 0) @ X)[0] > 0.5:
            return {"X": np.roll(X, case, axis=1), "counts": counts, "exposure": exposure}


@exercise.criterion("exposures of 1", points=2)
def typical(rng, case):
    return problem(rng, np.ones(7), 1.0, case)


@exercise.criterion("unequal exposures, and counts of zero", points=2)
def exposed(rng, case):
    while True:
        inputs = problem(rng, rng.uniform(0.2, 5, 8).round(1), -0.3, case)
        if 0 in inputs["counts"]:
            return inputs


@exercise.criterion("very large counts", points=1, cases=2, unchanged=True)
def large(rng, case):
    return problem(rng, rng.uniform(0.5, 3, 6).round(1), rng.uniform(9, 13), case)


exercise.mistake(
    "The exposure is ignored. Twice the time should mean twice the expected count.",
    {"exposure * np.exp": "np.exp"},
)
exercise.mistake(
    "This fits the rates y/t as if they were counts. That gives a short observation as much say "
    "as a long one, which the likelihood does not.",
    {"exposure * np.exp": "np.exp", "- counts": "- counts / exposure"},
)
exercise.mistake(
    "The standard errors invert only the diagonal of the Hessian. That is each weight's "
    "uncertainty if all the others were known; invert the whole matrix first.",
    {"np.diag(np.linalg.inv(hessian))": "1 / np.diag(hessian)"},
)
exercise.mistake(
    "The second result holds variances. A standard error is a standard deviation.",
    {"np.sqrt(np.diag(np.linalg.inv(hessian)))": "np.diag(np.linalg.inv(hessian))"},
)
exercise.mistake(
    "With large counts, the first full Newton step overshoots and the exponential overflows. "
    "Shorten steps that are too long, or start nearer the answer.",
    {" / max(reach, 1)": "", "range(200)": "range(30)"},
)
exercise.mistake(
    "The exposure is added to the score as it stands. It multiplies the mean, so on the scale of "
    "the score it enters by its logarithm.",
    {"exposure * np.exp(X @ theta)": "np.exp(X @ theta + exposure)"},
)
exercise.mistake(
    "The standard errors come from the Hessian of the mean loss. More examples should make them "
    "smaller, so use the total.",
    {"np.linalg.inv(hessian)": "np.linalg.inv(hessian / len(X))"},
)
exercise.mistake(
    "The standard errors use the Hessian itself. Sharp curvature means a small error, so invert "
    "it.",
    {"np.linalg.inv(hessian)": "hessian"},
)
exercise.mistake(
    "The standard errors come from a Hessian that leaves out the exposure. Its weights are the "
    "expected counts.",
    {"np.linalg.inv(hessian)": "np.linalg.inv(X.T * (expected / exposure) @ X)"},
)
exercise.mistake(
    "The standard errors weight the examples by the observed counts. The Hessian has the expected "
    "ones.",
    {"np.linalg.inv(hessian)": "np.linalg.inv(X.T * counts @ X)"},
)
exercise.mistake(
    "The standard errors are divided by √n. The Hessian of the total loss already grows with n.",
    {"np.linalg.inv(hessian)": "np.linalg.inv(hessian * len(X))"},
)
for mutant, reason in {
    "np.zeros → np.ones": "the loss is convex, so the start does not matter",
    "range(200) → range(201)": "the loop converges long before its limit",
    "reach < 1e-10 → reach <= 1e-10": "either test stops at the minimum",
    "X @ step → X * step": "this norm is an upper bound on the other, so steps stay safe",
    "max(reach, 1) → max(reach, 2)": "half steps reach the same minimum",
}.items():
    exercise.equivalent(mutant, reason)


@exercise.alternative("reweighted least squares, started from the counts themselves")
def reweighted(X, counts, exposure):
    mu = counts + 0.5
    for _ in range(40):
        working = np.log(mu / exposure) + counts / mu - 1
        inverse = np.linalg.pinv(X * np.sqrt(mu)[:, None])
        fit = inverse @ (working * np.sqrt(mu))
        mu = np.exp(X @ fit + np.log(exposure))
    return fit.tolist(), np.linalg.norm(inverse, axis=1)
