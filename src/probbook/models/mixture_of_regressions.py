"""Regression for a target that has several right answers."""

import warnings
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_count, as_non_negative
from probbook.models._inputs import as_targets, finite
from probbook.models._least_squares import least_squares
from probbook.models._matrices import remove_offsets
from probbook.models.base import ConvergenceWarning, Regressor
from probbook.models.links import softmax
from probbook.models.regression_lines import (
    SMALLEST_SD,
    climb_by_em,
    climb_by_gradient,
    e_step,
    m_step,
    unpack,
)

_CLIMBERS = {"em": climb_by_em, "gradient": climb_by_gradient}


@dataclass(frozen=True)
class _Climb:
    theta: Array
    heights: list[float]
    converged: bool

    @property
    def collapsed(self) -> bool:
        return bool(unpack(self.theta)[2].min() < np.log(1.01 * SMALLEST_SD))


@dataclass(kw_only=True, eq=False)
class MixtureOfRegressions(Regressor):
    """The model p(y | x) = Σ_c π_c N(y | w_c·x + b_c, σ_c²).

    `fit` climbs the likelihood by `method`, from `n_starts` places drawn with `seed`,
    until ten steps in a row gain less than `tol` nats an example on average. It keeps
    the best climb, whose mean log-likelihoods are `history_`. `coef_` has shape (k, d);
    `intercept_`, `variances_` and `shares_` have shape (k,). Components are in order of
    their mean prediction.

    >>> import numpy as np
    >>> from probbook.models import MixtureOfRegressions
    >>> rng = np.random.default_rng(0)
    >>> x = rng.uniform(1, 2, (200, 1))
    >>> y = rng.choice([-3, 3], 200) * x[:, 0] + rng.normal(0, 0.05, 200)
    >>> MixtureOfRegressions().fit(x, y).predict_components([[2]]).round(1).tolist()
    [[-6.0, 6.0]]
    """

    _accepts_sparse: ClassVar[bool] = False
    _role_tags: ClassVar = {"poor_score": True}  # `score` is not R²

    n_components: int = 2
    method: Literal["em", "gradient"] = "em"
    n_starts: int = 4
    seed: int | np.random.Generator = 0
    tol: float = 1e-8
    max_iter: int = 5000

    def _fit(self, X: Array, y: Array) -> None:
        (n, d), k = X.shape, as_count(self.n_components, "n_components", 1)
        if self.method not in _CLIMBERS:
            raise ValueError(f"method must be 'em' or 'gradient', not {self.method!r}.")
        if n < k * (d + 2) or np.ptp(y) == 0:
            raise ValueError(
                f"{k} components need at least {k * (d + 2)} rows and a y that varies, "
                f"but there are {n} sample(s). Pass more, or lower n_components."
            )
        data, origin = remove_offsets(np.column_stack([X, y]))
        centre, sds = data.mean(axis=0), data.std(axis=0)
        sds[sds == 0] = np.inf
        data = np.asfortranarray((data - centre) / sds)
        best = self._best_climb(data[:, :-1], data[:, -1], k)

        weights, intercepts, log_sds, share_scores = unpack(
            best.theta[np.argsort(unpack(best.theta)[1])]
        )
        centre += origin
        self.coef_ = weights * sds[-1] / sds[:-1]
        self.intercept_ = centre[-1] + sds[-1] * intercepts - self.coef_ @ centre[:-1]
        self.variances_ = (sds[-1] * np.exp(log_sds)) ** 2
        self.shares_ = softmax(share_scores)
        self.history_ = np.array(best.heights) - np.log(sds[-1])
        self.n_iter_ = len(best.heights) - 1
        self.converged_ = best.converged and not best.collapsed
        if not self.converged_:
            warnings.warn(
                "A component fits its points exactly, so the likelihood has no maximum "
                "and its variance is at a floor. Try fewer components or more data."
                if best.collapsed
                else f"The mixture had not converged after {self.n_iter_} steps. "
                "Raise max_iter or tol, or try the other method.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _best_climb(self, X: Array, y: Array, k: int) -> _Climb:
        rng, (n, d) = np.random.default_rng(self.seed), X.shape
        residuals = least_squares(X, y)[2]
        climbs = []
        for start in range(as_count(self.n_starts, "n_starts", 1)):
            if start == 0:  # bands of residuals find lines that lie one above another
                bands = residuals.argsort().argsort() * k // n
                r = 0.01 + (bands[:, None] == np.arange(k))
            else:  # lines through a few random points find those that cross
                r = np.full((n, k), 1e-3 / n)
                r[rng.choice(n, (d + 2, k), replace=False), np.arange(k)] = 1
            theta = m_step(r, X, y)
            theta[:, -2] = np.log(max(residuals.std() / k, SMALLEST_SD))
            climbs.append(self._climb(theta, X, y))
        return max(climbs, key=lambda climb: (not climb.collapsed, climb.heights[-1]))

    def _climb(self, start: Array, X: Array, y: Array) -> _Climb:
        tol, heights = as_non_negative(self.tol, "tol"), []
        path = _CLIMBERS[self.method](start, X, y)
        for theta, height in islice(path, as_count(self.max_iter, "max_iter", 1) + 1):
            heights.append(height)
            if len(heights) > 10 and height - heights[-11] <= 10 * tol:
                return _Climb(theta, heights, True)
        return _Climb(theta, heights, False)

    def predict_components(self, X: Any) -> Array:
        """Return the mean of each component, with shape (n, k)."""
        return self._evaluate(lambda X: X @ self.coef_.T + self.intercept_, X)

    def predict(self, X: Any) -> Array:
        """Return, for each row, the component mean at which p(y | x) is highest.

        That is the mode when the components are well apart.
        """
        means = self.predict_components(X)
        heights = [self.log_prob(X, candidate) for candidate in means.T]
        return means[np.arange(len(means)), np.argmax(heights, axis=0)]

    def predict_mean(self, X: Any) -> Array:
        """Return E[y | x], which may lie where p(y | x) is nearly zero."""
        return self.predict_components(X) @ self.shares_

    def log_prob(self, X: Any, y: ArrayLike) -> Array:
        """Return log p(y | x) for each row."""
        with np.errstate(invalid="ignore"):  # an infinite y has no responsibilities
            return self._e_step(X, y, infinite=True)[0]

    def score(self, X: Any, y: ArrayLike) -> float:
        """Return the mean of log p(y | x). R² would favour predicting between lines."""
        return float(self.log_prob(X, y).mean())

    def responsibilities(self, X: Any, y: ArrayLike) -> Array:
        """Return p(component | x, y), with shape (n, k)."""
        return self._e_step(X, y, infinite=False)[1]

    def sample(self, X: Any, rng: np.random.Generator | int) -> Array:
        """Draw one y from p(y | x) for each row."""
        means, rng = self.predict_components(X), np.random.default_rng(rng)
        chosen = rng.choice(len(self.shares_), len(means), p=self.shares_)
        sds = np.sqrt(self.variances_[chosen])
        return rng.normal(means[np.arange(len(means)), chosen], sds)

    def _e_step(
        self, X: Any, y: ArrayLike, infinite: bool
    ) -> tuple[Array, Array, Array]:
        X = finite(self._features(X))
        logs = np.log(self.variances_) / 2, np.log(self.shares_)
        theta = np.column_stack([self.coef_, self.intercept_, *logs])
        return e_step(theta, X, as_targets(y, len(X), infinite=infinite))
