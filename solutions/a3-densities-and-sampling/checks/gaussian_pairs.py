import numpy as np

from autograder.authoring import Close, Exercise, sampling_tolerance

from ._draws import gaussian
from ._samplers import GAUSSIAN_QUANTILES

N = 20_000
exercise = Exercise(
    "gaussian_pairs",
    teaches="chapters/10-cdfs-quantiles-and-sampling.html#ch10-inverse-transform",
    minutes=25,
    compare=Close(0, sampling_tolerance(N, 17)),
    forbid=[*GAUSSIAN_QUANTILES, "numpy.random.default_rng"],
)
exercise.example(
    "with zeros in u", n=N, mean=10.0, variance=4.0, zeros=True, rng=np.random.default_rng(0)
)


@exercise.probe
def on_uniforms(answer, n, mean, variance, zeros, rng):
    u = rng.random((n, 2))
    if zeros:
        u[:3] = [[0, 0], [0, 0.5], [0.5, 0]]
    given = u.copy()
    draws = np.array(answer(given, mean, variance))
    if zeros and not np.array_equal(given, u):
        raise ValueError("You changed the argument `u`. Work on a copy.")
    again, other = answer(u, mean, variance), answer(rng.random((n, 2)), mean, variance)
    return draws, np.array_equal(draws, again, equal_nan=True), not np.array_equal(draws, other)


@exercise.measure
def frequencies(result, inputs):
    draws, repeatable, follows_u = result
    if np.shape(draws) != (inputs["n"], 2):
        raise ValueError(f"The result has shape {np.shape(draws)}, but u has {(inputs['n'], 2)}.")
    if not repeatable:
        raise ValueError("The same u gave different draws. Compute them from u alone.")
    z = (np.asarray(draws) - inputs["mean"]) / inputs["variance"] ** 0.5
    finite = np.isfinite(z).all(axis=1)
    if finite.mean() < 0.9:
        raise ValueError("Many draws are NaN or infinite. Check the signs inside logs and roots.")
    first, second = z[finite].T
    (a, link), (_, b) = np.cov(first, second)
    cuts = [-1.5, -0.7, 0, 0.7, 1.5]
    seen = np.histogram2d(first, second, [[-np.inf, *cuts, np.inf]] * 2)[0]
    due = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
    return {
        "another u gives other draws": follows_u,
        "every draw is finite": bool(finite.all()),
        "each column has the right mean": bool(np.abs(z[finite].mean(axis=0)).max() < 0.06),
        "each column has the right variance": bool(max(abs(a - 1), abs(b - 1)) < 0.08),
        "the columns are uncorrelated": bool(link**2 <= 0.06**2 * a * b),
        # Chi-squared with 25 degrees of freedom passes 100 with a chance under 1e-10.
        "the columns are independent": bool(np.nansum((seen - due) ** 2 / due) < 100),
        "first below -1.5, -0.7, 0, 0.7, 1.5 sd": [np.mean(first < c) for c in cuts],
        "second below the same": [np.mean(second < c) for c in cuts],
        "both below the same": [np.mean((first < c) & (second < c)) for c in cuts],
        "both within 0.7, 1.3 sd": [
            np.mean((abs(first) < c) & (abs(second) < c)) for c in (0.7, 1.3)
        ],
    }


@exercise.criterion("independent Gaussian draws", points=3, cases=2)
def typical(rng):
    return {"n": N, **gaussian(rng), "zeros": False, "rng": rng}


@exercise.criterion("uniform numbers that are exactly 0", points=1, cases=1)
def with_zeros(rng):
    return typical(rng) | {"zeros": True}


exercise.mistake(
    "Each column is Gaussian, but they depend on each other: each uniform number serves as one "
    "column's radius and as the other's angle.",
    {
        "np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])": (
            "np.sqrt(-2 * np.log1p(-u)) * np.cos(2 * np.pi * u[:, ::-1])"
        )
    },
)
exercise.mistake(
    "You scale standard draws by the variance. Multiplying by s multiplies the variance by s².",
    {"np.sqrt(variance)": "variance"},
)
exercise.mistake(
    "Your radius is too small by a factor of √2. The exponent of the Gaussian density has a half "
    "in it, which carries into the CDF of R.",
    {"-2 * np.log1p": "-np.log1p"},
)
exercise.mistake(
    "Your angle covers half of the circle, so one column is never below the mean.",
    {"2 * np.pi": "np.pi"},
)
exercise.mistake(
    "A uniform number of exactly 0 gives you an infinite radius. If U is uniform then so is 1 − U, "
    "and only one of the two can be 0 here.",
    {"np.log1p(-u[:, 0])": "np.log(u[:, 0])"},
)
exercise.mistake(
    "The two columns are equal. They should be the two coordinates of one point.",
    {"np.sin(angle)": "np.cos(angle)"},
)
exercise.mistake(
    "One uniform number sets both the radius and the angle, so all the points lie on a spiral. "
    "The two must be independent.",
    {"u[:, 1]": "u[:, 0]"},
)
exercise.mistake(
    "The radius is what should be its square. Solve P(R ≤ r) = u for r itself.",
    {"np.sqrt(-2 * np.log1p(-u[:, 0]))": "-2 * np.log1p(-u[:, 0])"},
)
exercise.mistake("The draws are centred on 0, and not on `mean`.", {"mean + np.sqrt": "np.sqrt"})
exercise.mistake("The draws have variance 1, whatever `variance` is.", {"np.sqrt(variance) * ": ""})
exercise.mistake(
    "The mean is scaled along with the draws, as when it is added first.",
    {"mean + np.sqrt(variance) * standard": "np.sqrt(variance) * (mean + standard)"},
)
exercise.mistake(
    "The angle runs only from 0 to 1 radian. It should go all the way round.", {"2 * np.pi * ": ""}
)


@exercise.mistake(
    "Your draws come from a seeded generator and ignore u. The randomness is already in u: turn "
    "each of its rows into a radius and an angle."
)
def own_generator(u, mean, variance):
    return np.random.RandomState(0).normal(mean, variance**0.5, u.shape)


exercise.equivalent(
    "mean + np.sqrt(variance) * standard → mean - np.sqrt(variance) * standard",
    "a standard Gaussian is symmetric",
)


@exercise.alternative("the inverse of a tabulated CDF")
def tabulated(u, mean, variance):
    edges = np.linspace(-8, 8, 4001)
    cdf = np.append(0, np.exp(-((edges[1:] + edges[:-1]) ** 2) / 8).cumsum())
    return np.interp(u, cdf / cdf[-1], edges) * variance**0.5 + mean


@exercise.alternative("complex numbers, with the columns' roles swapped")
def complex_plane(u, mean, variance):
    z = (-2 * variance * np.log(1 - u[:, 1])) ** 0.5 * np.exp(1j * np.pi * (2 * u[:, 0] - 1))
    return np.array([z.imag, z.real]).T + mean
