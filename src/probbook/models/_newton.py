"""Newton's method for logistic and softmax regression: θ ← θ - H⁻¹ ∇L.

X ends in a column of ones, so θ has shape (k, d + 1), with the intercepts last. Targets
have shape (n, k): one column of 0s and 1s for logistic regression, or one-hot rows for
softmax regression. `precisions` holds the prior's for each column of θ.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from probbook._arrays import Array
from probbook.models._inputs import Matrix
from probbook.models._matrices import linear_scores, sums_of_squares
from probbook.models.losses import logistic_loss, softmax_loss

_FEW_PARAMETERS = 64  # beyond here, SciPy's iterative solver finds a step sooner
_MOST_PARAMETERS = 2000  # beyond here, H is too large to write down
_RIDGE = 1e-13  # settles the directions in which the loss is flat


def minimise(
    X: Matrix, targets: Array, precisions: Array, tol: float, max_iter: int
) -> tuple[Array, int, bool]:
    """Step until a step promises to gain under `tol` of the loss.

    Return θ, the number of steps, and whether that point was reached.
    """
    data_loss = logistic_loss if targets.shape[1] == 1 else softmax_loss

    def evaluate(theta: Array, scores: Array) -> tuple[float, Array]:
        loss, residuals = data_loss(scores, targets)
        return loss + 0.5 * float(np.vdot(theta, precisions * theta)), residuals

    theta, scores = np.zeros((targets.shape[1], X.shape[1])), np.zeros_like(targets)
    loss, residuals = evaluate(theta, scores)
    hessian, gain = _Hessian(X, targets, precisions), np.inf
    for steps in range(1, max_iter + 1):
        gradient = residuals.T @ X + precisions * theta
        step, solved = hessian.solve(residuals, gradient, progress=gain / loss)
        gain, change = float(np.vdot(gradient, step)) / 2, linear_scores(X, step, 0.0)
        if not precisions.any():
            _require_maximum(loss, -change, targets)
        # A far outlier can make the gain tiny while its own score is still on the move.
        done = solved and gain <= tol * loss
        if done and (abs(change) <= 10 * tol**0.5 * (1 + abs(scores))).all():
            return theta - step, steps, True

        # Far from the minimum a whole step can overshoot, so halve it until it helps.
        rounding = 1e-14 * (loss + len(scores))
        for halvings in range(60):
            new_theta, new_scores = theta - step, scores - change
            new_loss, residuals = evaluate(new_theta, new_scores)
            if new_loss <= loss + rounding - 1e-3 * gain / 2**halvings:
                break
            step, change = step / 2, change / 2
        else:
            break
        theta, scores, loss = new_theta, new_scores, new_loss
    return theta, steps, False


class _Hessian:
    """H has the block Xᵀ diag(p_a (δ_ab - p_b)) X for each two classes a and b."""

    def __init__(self, X: Matrix, targets: Array, precisions: Array) -> None:
        self.X, self.targets, self.precisions = X, targets, precisions
        size = targets.shape[1] * X.shape[1]
        self.can_form = size <= _MOST_PARAMETERS
        # Without a prior, only an exact step shows whether the classes are separable.
        self.form = size <= (_FEW_PARAMETERS if precisions.any() else _MOST_PARAMETERS)
        self.squares = np.empty(0) if self.form else sums_of_squares(X)

    def solve(
        self, residuals: Array, gradient: Array, progress: float
    ) -> tuple[Array, bool]:
        """Return H⁻¹ ∇L, and whether it was found. It may be rough if `progress` is."""
        errors = abs(residuals)
        variances = errors * (1 - errors)  # p (1 - p), accurate at either end
        if not self.form:
            step, solved = self._iterate(residuals, variances, gradient, progress)
            if solved or not self.can_form:
                return step, solved
            self.form = True
        k, width = gradient.shape
        H, p = np.empty((k, width, k, width)), residuals + self.targets
        for a in range(k):
            H[a, :, a] = self._gram(variances[:, a]) + np.diag(self.precisions)
            for b in range(a):
                H[a, :, b] = H[b, :, a] = self._gram(-p[:, a] * p[:, b])
        square = H.reshape(k * width, k * width)
        scale = _scales(square.diagonal())
        unit_free = square * scale * scale[:, None]
        np.fill_diagonal(unit_free, 1 + _RIDGE)
        step = scale * np.linalg.solve(unit_free, scale * gradient.ravel())
        return step.reshape(k, width), True

    def _gram(self, weights: Array) -> Array:
        product = (self.X.T * weights) @ self.X
        return product.toarray() if sparse.issparse(product) else product

    def _iterate(
        self, residuals: Array, variances: Array, gradient: Array, progress: float
    ) -> tuple[Array, bool]:
        """Hand the step to SciPy's conjugate gradients, which only multiply by H."""
        X, p, size = self.X, residuals + self.targets, gradient.size
        # A hundredth of the data's diagonal evens out the units, yet leaves together
        # the many eigenvalues that the prior sets (Hsia, Chiang and Lin, 2018).
        scale = _scales(self.precisions + 0.01 * variances.mean() * self.squares)

        def times(u: Array) -> Array:
            v = scale * u.reshape(gradient.shape)
            z = linear_scores(X, v, 0.0)
            if len(v) == 1:
                slopes = variances * z
            else:
                slopes = p * (z - (p * z).sum(axis=1, keepdims=True))
            return (scale * (slopes.T @ X + self.precisions * v)).ravel() + _RIDGE * u

        u, failed = cg(
            LinearOperator((size, size), times, dtype=float),
            (scale * gradient).ravel(),
            rtol=np.clip(abs(progress) ** 0.25, 0.03, 0.3),
            maxiter=50 + size // 8 if self.can_form else 500,
        )
        return scale * u.reshape(gradient.shape), not failed


def _scales(diagonal: Array) -> Array:
    """Return factors that free the parameters from the units of their features."""
    return 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1.0))


def _require_maximum(loss: float, change: Array, targets: Array) -> None:
    """Stop if every label is right, or if `change` helps some and hurts none."""
    if change.shape[1] == 1:
        margins = (2 * targets - 1) * change
    else:
        margins = (targets * change).sum(axis=1, keepdims=True) - change
    if loss < np.log(2) or margins.min() > -1e-9 * margins.max():
        raise ValueError(
            "The MLE does not exist: a hyperplane separates the classes, wholly or in "
            "part, so the weights would grow for ever. Pass a finite prior_variance."
        )
