"""The negative log-posterior of a linear classifier, and its derivatives.

Parameters have shape (k, d + 1), with the intercepts last. Targets have shape (n, k):
one column of 0s and 1s for logistic regression, or one-hot rows for softmax regression.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from probbook._arrays import Array
from probbook.models._inputs import Matrix
from probbook.models._matrices import linear_scores, sums_of_squares
from probbook.models.losses import logistic_loss, softmax_loss

_ROWS_IN_CACHE = 16384


def scores_of(X: Matrix, theta: Array) -> Array:
    """Return the scores, of shape (n, k)."""
    return linear_scores(X, theta[:, :-1], theta[:, -1])


def pull_back(transposed: Matrix, slopes: Array) -> Array:
    """Turn derivatives in the scores into derivatives in the parameters."""
    dense = isinstance(transposed, np.ndarray)
    # BLAS prefers the dense product this way round.
    weights = slopes.T @ transposed.T if dense else (transposed @ slopes).T
    return np.concatenate([weights, slopes.sum(axis=0)[:, None]], axis=1, dtype=float)


def _gram(X: Matrix, weights: Array) -> Array:
    """Return the sum over rows of weight * [x, 1] [x, 1]ᵀ."""
    n, d = X.shape
    total = np.zeros((d + 1, d + 1))
    if sparse.issparse(X):
        total[:d, :d] = (X.T @ X.multiply(weights[:, None])).toarray()
    else:
        for start in range(0, n, 2048):
            rows = slice(start, start + 2048)
            total[:d, :d] += (X[rows].T * weights[rows]) @ X[rows]
    total[d, :d] = total[:d, d] = weights @ X
    total[d, d] = weights.sum()
    return total


@dataclass
class Objective:
    """The loss on `X` and `targets`, plus a Gaussian prior on the weights."""

    X: Matrix
    targets: Array
    precision: float

    @cached_property
    def prior(self) -> Array:
        """The prior precision of each column of the parameters."""
        return np.append(np.full(self.X.shape[1], self.precision), 0.0)

    @cached_property
    def mean_squares(self) -> Array:
        """The mean square of each feature, then 1 for the intercept."""
        return np.append(sums_of_squares(self.X) / self.X.shape[0], 1.0)

    def evaluate(self, theta: Array, scores: Array) -> tuple[float, Array]:
        """Return the objective and the residuals, given the scores of `theta`."""
        loss = logistic_loss if len(theta) == 1 else softmax_loss
        total = 0.5 * np.vdot(theta, self.prior * theta)
        residuals = np.empty_like(scores)
        for start in range(0, len(scores), _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            part, residuals[rows] = loss(scores[rows], self.targets[rows])
            total += part
        return float(total), residuals

    def gradient(self, theta: Array, residuals: Array) -> Array:
        """Return the gradient, in the shape of `theta`."""
        return pull_back(self.X.T, residuals) + self.prior * theta

    def hessian(self, residuals: Array) -> Array:
        """Return the Hessian in the flattened parameters."""
        k, width = residuals.shape[1], len(self.prior)
        probs, variances = residuals + self.targets, label_variances(residuals)
        blocks = np.empty((k, width, k, width))
        for a in range(k):
            blocks[a, :, a] = _gram(self.X, variances[:, a]) + np.diag(self.prior)
            for b in range(a):
                block = _gram(self.X, -probs[:, a] * probs[:, b])
                blocks[a, :, b] = blocks[b, :, a] = block
        return blocks.reshape(k * width, k * width)

    def hessian_product(self, residuals: Array) -> Callable[[Array], Array]:
        """Return a function that multiplies by a close approximation of the Hessian.

        It omits rows that are classified so firmly that they add almost no curvature,
        and works in single precision. That can bend the path to the optimum, but cannot
        move the optimum, which the exact gradient fixes.
        """
        variances = label_variances(residuals)
        curvature = variances.sum(axis=1)
        rows = np.flatnonzero(curvature >= 0.02 * curvature.mean())
        X = self._single_precision
        if len(rows) > 0.8 * len(curvature) or self.precision == 0:
            rows = np.arange(len(curvature))
        else:
            X = X[rows]
        logistic = residuals.shape[1] == 1
        factors = variances if logistic else residuals + self.targets
        weights, transposed = np.asfortranarray(factors[rows]), X.T

        def times(direction: Array) -> Array:
            size = np.abs(direction).max()  # keeps tiny directions from underflowing
            slopes = weights * scores_of(X, (direction / size).astype(X.dtype))
            if not logistic:
                slopes -= weights * slopes.sum(axis=1, keepdims=True)
            product = pull_back(transposed, slopes.astype(X.dtype))
            return size * product + self.prior * direction

        return times

    @cached_property
    def _single_precision(self) -> Matrix:
        # Large features, or a weak prior, leave too few digits for the flat directions.
        stiffness = self.X.shape[0] * self.mean_squares.max()
        return self.X.astype(np.float32) if stiffness < 1e6 * self.precision else self.X


def label_variances(residuals: Array) -> Array:
    """Return p (1 - p), given p - y for labels y of 0 or 1."""
    errors = np.abs(residuals)
    return errors * (1 - errors)
