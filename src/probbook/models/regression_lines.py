"""The likelihood of a mixture of regressions, and two ways to climb it.

Parameters are one array, `theta`, with a row for each component: its d weights, its
intercept, the logarithm of its standard deviation, and its unnormalised log share.
"""

from collections.abc import Iterator

import numpy as np

from probbook._arrays import Array
from probbook.models.links import log_softmax, log_sum_exp, softmax

# Without a floor, a line through a few points would have infinite likelihood.
SMALLEST_SD = 1e-4  # relative to the standard deviation of y


def unpack(theta: Array) -> tuple[Array, Array, Array, Array]:
    """Return the weights, intercepts, log standard deviations and share scores."""
    return theta[:, :-3], theta[:, -3], theta[:, -2], theta[:, -1]


def e_step(theta: Array, X: Array, y: Array) -> tuple[Array, Array, Array]:
    """Return log p(y | x), the responsibilities, and the standardised residuals.

    Their shapes are (n,), (n, k) and (n, k).
    """
    weights, intercepts, log_sds, share_scores = unpack(theta)
    means = X @ weights.T + intercepts  # f_c(x), of shape (n, k)
    u = (y[:, None] - means) / np.exp(log_sds)
    log_gaussians = -0.5 * u**2 - log_sds - 0.5 * np.log(2 * np.pi)
    log_joint = log_softmax(share_scores) + log_gaussians  # log π_c + log N_c
    log_probs = log_sum_exp(log_joint)
    r = np.exp(log_joint - log_probs[:, None])
    return log_probs, r, u


def log_likelihood(theta: Array, X: Array, y: Array) -> tuple[float, Array]:
    """Return the mean of log p(y | x), and its gradient in `theta`."""
    log_probs, r, u = e_step(theta, X, y)
    _, _, log_sds, share_scores = unpack(theta)
    pulls = r * u / np.exp(log_sds)
    gradient = [
        pulls.T @ X / len(y),  # in w_c
        pulls.mean(axis=0),  # in b_c
        (r * (u**2 - 1)).mean(axis=0),  # in log σ_c
        r.mean(axis=0) - softmax(share_scores),  # in a_c
    ]
    return float(log_probs.mean()), np.column_stack(gradient)


def m_step(r: Array, X: Array, y: Array) -> Array:
    """Return the best `theta` for the responsibilities `r`, of shape (n, k)."""
    centre = X.mean(axis=0)  # centred columns keep XᵀDX well conditioned
    X, rows = np.column_stack([X - centre, np.ones(len(y))]), []
    for r_c in np.maximum(r.T, 1e-100):  # no component is ever quite empty
        XtD = X.T * r_c
        line = np.linalg.lstsq(XtD @ X, XtD @ y)[0]
        variance = max(np.average((y - X @ line) ** 2, weights=r_c), SMALLEST_SD**2)
        weights, intercept = line[:-1], line[-1] - centre @ line[:-1]
        rows.append([*weights, intercept, np.log(variance) / 2, np.log(r_c.mean())])
    return np.array(rows)


def climb_by_em(theta: Array, X: Array, y: Array) -> Iterator[tuple[Array, float]]:
    """Yield each `theta` that EM visits, with its mean log-likelihood."""
    while True:
        log_probs, r, _ = e_step(theta, X, y)
        yield theta, float(log_probs.mean())
        theta = m_step(r, X, y)


def climb_by_gradient(
    theta: Array, X: Array, y: Array
) -> Iterator[tuple[Array, float]]:
    """Yield each `theta` that gradient ascent visits, with its mean log-likelihood."""
    height, gradient = log_likelihood(theta, X, y)
    step_size = 0.1
    while True:
        yield theta, height
        while True:
            trial = theta + np.clip(step_size * gradient, -1, 1)
            trial[:, -2] = np.maximum(trial[:, -2], np.log(SMALLEST_SD))  # log σ_c
            new_height, new_gradient = log_likelihood(trial, X, y)
            if new_height >= height + 0.1 * np.vdot(gradient, trial - theta):
                break
            step_size /= 2  # too far: try a shorter step
        theta, height, gradient = trial, new_height, new_gradient
        step_size = min(1.5 * step_size, 10.0)
