"""What all the models share: checked inputs, and predictions made from scores."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from probbook._arrays import Array, surely_finite
from probbook._columns import check_columns, column_labels
from probbook._labels import Codes, encode_labels
from probbook.models._estimator import Estimator
from probbook.models._inputs import Matrix, as_labels, as_matrix, as_targets, finite
from probbook.models.links import log_softmax, softmax


class ConvergenceWarning(UserWarning):
    """An iterative fit stopped before it reached an optimum."""


class Model(Estimator):
    """Remembers the columns that it was fitted to, and refuses any others."""

    n_features_in_: int

    def _matrix(self, X: Any) -> Matrix:
        if not self._accepts_sparse and sparse.issparse(X):
            raise ValueError(
                f"{type(self).__name__} does not take sparse features. Pass "
                "X.toarray(), or use MultinomialNB, BernoulliNB or SoftmaxRegression."
            )
        return as_matrix(X)

    def _start_fit(self, X: Any, y: Any) -> Matrix:
        vars(self).pop("n_features_in_", None)  # a failed fit must not look finished
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        matrix = finite(self._matrix(X))
        if 0 in matrix.shape:
            raise ValueError(
                f"X has {matrix.shape[0]} rows and {matrix.shape[1]} feature(s) "
                f"(shape={matrix.shape}) while a minimum of 1 is required. Pass at "
                "least one of each."
            )
        self._columns = column_labels(X)
        return matrix

    @np.errstate(invalid="ignore")
    def _evaluate(self, scores_of: Callable[[Matrix], Array], X: Any) -> Array:
        """NaN or infinity in `X` would spoil a score, so search `X` only if one is."""
        matrix = self._features(X)
        if not surely_finite(scores := scores_of(matrix)):
            finite(matrix)
        return scores

    def _features(self, X: Any) -> Matrix:
        self._require_fit()
        matrix = self._matrix(X)
        if matrix.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {matrix.shape[1]} features, but {type(self).__name__} is "
                f"expecting {self.n_features_in_} features as input."
            )
        check_columns(X, self._columns, "X")
        return matrix


class Regressor(Model):
    """A model of a real target."""

    _role = "regressor"

    def _fit(self, X: Matrix, y: Array) -> None:
        raise NotImplementedError

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn from features of shape (n, d) and n real targets."""
        X = self._start_fit(X, y)
        self._fit(X, as_targets(y, X.shape[0]))
        self.n_features_in_ = X.shape[1]
        return self

    def predict(self, X: Any) -> Array:
        """Return one prediction for each row."""
        raise NotImplementedError

    def score(self, X: Any, y: ArrayLike) -> float:
        """Return R², the fraction of the variance of `y` that `predict` explains."""
        predicted = self.predict(X)
        y = as_targets(y, len(predicted))
        if np.ptp(y) == 0:
            raise ValueError(
                "R² is undefined when y is constant. Pass targets that vary."
            )
        return float(1 - np.mean((y - predicted) ** 2) / y.var())


class Classifier(Model):
    """A model with a score for each class: log p(y | x), up to a constant in y."""

    _role = "classifier"
    classes_: NDArray[Any]

    def _fit(self, X: Matrix, codes: Codes) -> None:
        raise NotImplementedError

    def _scores(self, X: Matrix) -> Array:
        raise NotImplementedError

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn from features of shape (n, d) and n labels of any sortable type."""
        X = self._start_fit(X, y)
        self.classes_, codes = encode_labels(as_labels(y, X.shape[0]), "y")
        k, is_float = len(self.classes_), self.classes_.dtype.kind == "f"
        if is_float and k > max(20, len(codes) / 2) and (self.classes_ % 1).any():
            raise ValueError(
                f"y looks continuous: it has {k} values in {len(codes)} rows. "
                "Pass class labels, or use a regression model."
            )
        self._fit(X, codes)
        self.n_features_in_ = X.shape[1]
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the most probable label for each row."""
        scores = self._evaluate(self._scores, X)
        return self.classes_.take(scores.argmax(axis=1))

    def predict_proba(self, X: Any) -> Array:
        """Return p(y | x), with shape (n, k) and columns in the order of `classes_`."""
        return softmax(self._evaluate(self._scores, X))

    def predict_log_proba(self, X: Any) -> Array:
        """Return log p(y | x), which stays finite where p(y | x) underflows."""
        return log_softmax(self._evaluate(self._scores, X))

    def score(self, X: Any, y: ArrayLike) -> float:
        """Return the fraction of rows that are classified correctly."""
        predicted = self.predict(X)
        return float(np.mean(predicted == as_labels(y, len(predicted))))

    def log_loss(self, X: Any, y: ArrayLike) -> float:
        """Return the mean of -log p(y | x) over the rows, in nats."""
        log_probs = self.predict_log_proba(X)
        is_label = as_labels(y, len(log_probs))[:, None] == self.classes_
        if not is_label.any(axis=1).all():
            raise ValueError(
                f"y has labels outside the fitted classes {self.classes_}."
            )
        return float(-log_probs[is_label].mean())
