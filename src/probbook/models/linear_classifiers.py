"""Logistic and softmax regression: class probabilities from linear scores."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from probbook._arrays import Array, as_array, as_count, as_non_negative
from probbook._labels import Codes
from probbook.models._inputs import Matrix
from probbook.models._matrices import (
    linear_scores,
    one_hot,
    remove_offsets,
    scores_against_first,
    with_ones,
)
from probbook.models._newton import minimise
from probbook.models.base import Classifier, ConvergenceWarning


@dataclass(kw_only=True, eq=False)
class LinearClassifier(Classifier):
    """What `LogisticRegression` and `SoftmaxRegression` share. Fit one of those.

    The fit is a MAP estimate, under independent N(0, prior_variance) weights.
    `prior_variance` is scikit-learn's `C`; `np.inf` asks for maximum likelihood. The
    intercepts have a flat prior. Fitting stops when a Newton step would gain less than
    the fraction `tol` of the objective, and warns if `max_iter` steps are not enough.
    """

    prior_variance: float = 1.0
    tol: float = 1e-8
    max_iter: int = 100

    def _targets(self, codes: Codes) -> Array:
        raise NotImplementedError

    def _fit(self, X: Matrix, codes: Codes) -> None:
        variance = as_array(self.prior_variance, "prior_variance", 0, infinite=True)
        if variance <= 0:
            raise ValueError("prior_variance must be positive, or np.inf for no prior.")
        if len(self.classes_) < 2:
            raise ValueError(f"y has one class, {self.classes_[0]}. Pass two or more.")
        X, origin = remove_offsets(X)
        theta, self.n_iter_, self.converged_ = minimise(
            with_ones(X),
            self._targets(codes),
            np.append(np.full(len(origin), 1 / variance), 0.0),
            as_non_negative(self.tol, "tol"),
            as_count(self.max_iter, "max_iter", 1),
        )
        if len(theta) > 1:  # a shift common to all the classes changes no probability
            theta = theta - theta.mean(axis=0)
        self.coef_ = theta[:, :-1].copy()
        self.intercept_ = theta[:, -1] - self.coef_ @ origin
        if not self.converged_:
            warnings.warn(
                f"{type(self).__name__} had not converged after {self.n_iter_} steps. "
                "Raise max_iter or tol, or lower prior_variance.",
                ConvergenceWarning,
                stacklevel=3,
            )


class LogisticRegression(LinearClassifier):
    """Two classes, with p(second class | x) = sigmoid(w·x + b).

    `coef_` has shape (1, d) and `intercept_` shape (1,). See `LinearClassifier` for the
    settings.

    >>> from probbook.models import LogisticRegression
    >>> X, y = [[0], [1], [2], [3]], ["no", "no", "yes", "yes"]
    >>> model = LogisticRegression().fit(X, y)
    >>> model.predict([[0.5], [2.5]]).tolist()
    ['no', 'yes']
    >>> model.predict_proba([[1.5]]).round(3).tolist()
    [[0.5, 0.5]]
    """

    _role_tags: ClassVar = {"multi_class": False}

    def _targets(self, codes: Codes) -> Array:
        if len(self.classes_) > 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(self.classes_)} "
                "classes. Use SoftmaxRegression for more than two."
            )
        return codes[:, None].astype(float)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the second class where w·x + b is positive, and else the first."""
        z = self._evaluate(self._log_odds, X)
        return self.classes_.take(z > 0)

    def predict_proba(self, X: Any) -> Array:
        """Return sigmoid(-z) and sigmoid(z) for z = w·x + b, with shape (n, 2)."""
        with np.errstate(over="ignore", divide="ignore"):  # 1 / inf is 0, rightly
            odds = np.exp(self._evaluate(self._log_odds, X))
            return (1 / (1 + np.array([odds, 1 / odds]))).T

    def _log_odds(self, X: Matrix) -> Array:
        return X @ self.coef_[0] + self.intercept_[0]

    def _scores(self, X: Matrix) -> Array:
        return scores_against_first(X, self.coef_, self.intercept_)


class SoftmaxRegression(LinearClassifier):
    """Any number of classes, with p(y | x) = softmax(W x + b).

    `coef_` has shape (k, d) and `intercept_` shape (k,); both sum to zero over the
    classes. With two classes it equals `LogisticRegression` with twice the prior
    variance. See `LinearClassifier` for the settings.

    >>> from probbook.models import SoftmaxRegression
    >>> model = SoftmaxRegression().fit([[1, 0], [0, 1], [-1, -1]], ["a", "b", "c"])
    >>> model.predict([[0, 2], [-3, -2]]).tolist()
    ['b', 'c']
    """

    def _targets(self, codes: Codes) -> Array:
        return one_hot(codes, len(self.classes_))

    def _scores(self, X: Matrix) -> Array:
        return linear_scores(X, self.coef_, self.intercept_)
