"""Linear regression: a Gaussian whose mean is linear in the features."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array
from probbook.distributions import Gaussian
from probbook.models._inputs import Matrix, as_targets
from probbook.models._least_squares import least_squares
from probbook.models.base import Regressor


class LinearRegression(Regressor):
    """The model y ~ N(w·x + b, σ²), fitted by maximum likelihood.

    `coef_` is w, with shape (d,), `intercept_` is b and `variance_` is σ². Where
    redundant columns make many w equally good, it picks the shortest in standardised
    units, so that predictions do not depend on the units of a column.

    >>> from probbook.models import LinearRegression
    >>> model = LinearRegression().fit([[0], [1], [2], [3]], [1, 2, 4, 5])
    >>> model.predict([[10]]).round(2).tolist(), round(model.variance_, 2)
    ([14.9], 0.05)
    """

    def _fit(self, X: Matrix, y: Array) -> None:
        self.coef_, self.intercept_, residuals = least_squares(X, y)
        self.variance_ = float(residuals @ residuals) / len(y)

    def predict(self, X: Any) -> Array:
        """Return the mean of p(y | x) for each row."""
        return self._evaluate(lambda X: X @ self.coef_ + self.intercept_, X)

    def log_prob(self, X: Any, y: ArrayLike) -> Array:
        """Return log p(y | x) for each row."""
        means = self.predict(X)
        return self._noise().log_prob(as_targets(y, len(means), infinite=True) - means)

    def sample(self, X: Any, rng: np.random.Generator | int) -> Array:
        """Draw one y from p(y | x) for each row."""
        means = self.predict(X)
        return means + self._noise().sample(len(means), rng)

    def _noise(self) -> Gaussian:
        if self.variance_ == 0:
            raise ValueError(
                "The fit is exact, so the noise has no density. Use predict instead."
            )
        return Gaussian(mean=0.0, variance=self.variance_)
