"""Approximate a posterior by the Gaussian with the same mode and curvature."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from probbook._arrays import Array, as_array
from probbook.distributions import MultivariateGaussian, gaussian_from_precision


def laplace_approximation(
    energy: Callable[[Array], float],
    gradient: Callable[[Array], Array],
    hessian: Callable[[Array], Array],
    start: ArrayLike,
) -> MultivariateGaussian:
    """Return N(mode, H⁻¹), where H is the Hessian of `energy` at its minimum.

    `energy(theta)` is minus the log posterior, up to a constant, for a theta of shape
    (d,). The search goes downhill from `start`, and so finds one mode of several.

    >>> import numpy as np
    >>> from probbook.bayes import laplace_approximation
    >>> belief = laplace_approximation(
    ...     energy=lambda t: np.sum(np.exp(t) - 4 * t),
    ...     gradient=lambda t: np.exp(t) - 4,
    ...     hessian=lambda t: np.diag(np.exp(t)),
    ...     start=[0],
    ... )
    >>> belief.mean.round(3), belief.covariance.round(3)
    (array([1.386]), array([[0.25]]))
    """
    mode = _find_mode(energy, gradient, hessian, as_array(start, "start", 1))
    return gaussian_from_precision(mean=mode, precision=hessian(mode))


def _find_mode(
    energy: Callable[[Array], float],
    gradient: Callable[[Array], Array],
    hessian: Callable[[Array], Array],
    start: Array,
) -> Array:
    def height(theta: Array) -> float:
        """Take NaN, as from the log of a negative rate, to be outside the support."""
        return float(np.fmin(energy(theta), np.inf))

    # The default tolerance on the gradient depends on the units of theta.
    options = {"gtol": np.finfo(float).tiny, "max_trust_radius": 1e100, "maxiter": 200}
    with np.errstate(invalid="ignore", divide="ignore"):
        if height(start) == np.inf:
            raise ValueError("energy is not finite at start. Start inside the support.")
        mode: Array = minimize(
            height, start, (), "trust-exact", gradient, hessian, options=options
        ).x
    curvature = hessian(mode)
    try:
        np.linalg.cholesky(curvature)
        step = np.linalg.solve(curvature, gradient(mode))
    except np.linalg.LinAlgError:
        raise _no_mode() from None
    # At a mode, one more Newton step is tiny and leaves the curvature as it is. On a
    # slope that only flattens out, the curvature keeps shrinking.
    settled = np.allclose(
        hessian(mode - step).diagonal(), curvature.diagonal(), 1e-3, 0
    )
    if not (settled and step @ curvature @ step < 1e-6):
        raise _no_mode()
    return mode - step


def _no_mode() -> ValueError:
    return ValueError(
        "The search found no peak that curves down in every direction. Check that "
        "energy is minus the log posterior, check its gradient and Hessian, and give "
        "every parameter a prior."
    )
