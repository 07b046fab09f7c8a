"""Naive Bayes for binary features and for counts, dense or sparse."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from probbook._arrays import Array, as_count, as_non_negative, as_number
from probbook._labels import Codes
from probbook.distributions import Bernoulli
from probbook.models._inputs import Matrix, with_values
from probbook.models._matrices import class_sums, linear_scores
from probbook.models.generative import GenerativeClassifier

_INFINITY_BITS = np.float64(np.inf).view(np.uint64)


def _log_or_zero(probs: Array) -> Array:
    """Return logs, with 0 for -inf, which a matrix product would turn to NaN."""
    return np.log(probs if probs.all() else np.where(probs > 0, probs, 1.0))


@dataclass(kw_only=True, eq=False)
class BernoulliNB(GenerativeClassifier):
    """Given the class, each feature is an independent coin flip.

    A feature is on when it exceeds `binarize`. `alpha` imaginary examples are added to
    each outcome; 0 gives the MLE. `feature_probs_` is p(x_j = 1 | y), of shape (k, d).

    >>> model = BernoulliNB().fit([[1, 0], [1, 1], [0, 1]], ["spam", "spam", "ham"])
    >>> model.feature_probs_.round(2).tolist()
    [[0.33, 0.67], [0.75, 0.5]]
    >>> model.predict([[1, 0]]).tolist()
    ['spam']
    """

    alpha: float = 1.0
    binarize: float = 0.0

    def _binary(self, X: Matrix) -> Matrix:
        threshold = as_number(self.binarize, "binarize")
        if not sparse.issparse(X):
            return (threshold < X).astype(float)
        if threshold < 0:
            raise ValueError("binarize must be at least 0 when X is sparse.")
        return with_values(X, (threshold < X.data).astype(float))

    def _fit_classes(self, X: Matrix, codes: Codes, counts: Array) -> None:
        alpha = as_non_negative(self.alpha, "alpha")
        ones = class_sums(self._binary(X), codes, len(counts))  # (k, d)
        totals = counts[:, None] + 2 * alpha
        self.feature_probs_ = (ones + alpha) / totals
        self._off_probs = (counts[:, None] - ones + alpha) / totals
        log_on = _log_or_zero(self.feature_probs_)
        log_off = _log_or_zero(self._off_probs)
        self._weights, self._intercepts = log_on - log_off, log_off.sum(axis=1)

    def _log_likelihoods(self, X: Matrix) -> Array:
        X = self._binary(X)
        scores = linear_scores(X, self._weights, self._intercepts)
        if self.alpha == 0:
            never, always = self.feature_probs_ == 0, self._off_probs == 0
            clashes = linear_scores(X, 1.0 * never - always, always.sum(axis=1))
            scores[clashes > 0] = -np.inf
        return scores

    def sample(
        self, n: int, rng: np.random.Generator | int, *, label: Any
    ) -> NDArray[Any]:
        """Draw `n` rows of 0s and 1s from the class `label`."""
        position = self._position(label)
        probs = self.feature_probs_[position]
        return Bernoulli(theta=probs).sample(n, rng)


@dataclass(kw_only=True, eq=False)
class MultinomialNB(GenerativeClassifier):
    """Given the class, each word of a document is an independent categorical draw.

    Features are counts. `alpha` is added to the count of every word in every class; 0
    gives the MLE. `feature_probs_` is p(word | y), of shape (k, d). Likelihoods are
    those of one ordering of the words, so they omit the multinomial coefficient.

    >>> model = MultinomialNB().fit([[3, 0], [0, 2]], ["spam", "ham"])
    >>> model.feature_probs_.tolist()
    [[0.25, 0.75], [0.8, 0.2]]
    """

    alpha: float = 1.0

    def _matrix(self, X: Any) -> Matrix:
        # Read as integers, only finite, non-negative floats lie below infinity.
        is_floats = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2
        if is_floats and X.view(np.uint64).max(initial=0) < _INFINITY_BITS:
            return X
        X = super()._matrix(X)
        if (X.data if sparse.issparse(X) else X).min(initial=0) < 0:
            raise ValueError(
                "X has negative entries. Pass counts, or use GaussianNB instead."
            )
        return X

    def _fit_classes(self, X: Matrix, codes: Codes, counts: Array) -> None:
        alpha = as_non_negative(self.alpha, "alpha")
        words = class_sums(X, codes, len(counts)) + alpha  # (k, d)
        totals = words.sum(axis=1, keepdims=True)
        if not totals.all():
            raise ValueError("A class has no words, so it has no MLE. Use alpha > 0.")
        self.feature_probs_ = words / totals
        self._weights = _log_or_zero(self.feature_probs_)

    def _log_likelihoods(self, X: Matrix) -> Array:
        scores = linear_scores(X, self._weights, 0.0)
        if self.alpha == 0:
            scores[X @ (self.feature_probs_.T == 0) > 0] = -np.inf
        return scores

    def sample(
        self, n: int, rng: np.random.Generator | int, *, label: Any, length: int
    ) -> NDArray[Any]:
        """Draw word counts for `n` documents of `length` words from class `label`."""
        position, length = self._position(label), as_count(length, "length")
        rng = np.random.default_rng(rng)
        return rng.multinomial(length, self.feature_probs_[position], as_count(n, "n"))
