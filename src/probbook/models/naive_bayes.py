"""Naive Bayes for binary features and for counts, dense or sparse."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from probbook._arrays import Array, as_count, as_non_negative, as_number
from probbook.distributions import Bernoulli
from probbook.distributions._discrete import log_or_zero
from probbook.models._inputs import Matrix, finite, with_values
from probbook.models._matrices import linear_scores
from probbook.models.generative import GenerativeClassifier


@dataclass(kw_only=True, eq=False)
class BernoulliNB(GenerativeClassifier):
    """Given the class, each feature is an independent coin flip.

    A feature is on when it exceeds `binarize`. `alpha` imaginary examples are added to
    each outcome; 0 gives the MLE. `feature_probs_` is p(x_j = 1 | y), of shape (k, d).

    >>> from probbook.models import BernoulliNB
    >>> model = BernoulliNB().fit([[1, 0], [1, 1], [0, 1]], ["spam", "spam", "ham"])
    >>> model.feature_probs_.round(2).tolist()
    [[0.33, 0.67], [0.75, 0.5]]
    >>> model.predict([[1, 0]]).tolist()
    ['spam']
    """

    _role_tags: ClassVar = {"poor_score": True}  # on features that are not bits

    alpha: float = 1.0
    binarize: float = 0.0

    def _binary(self, X: Matrix) -> Matrix:
        threshold = as_number(self.binarize, "binarize")
        if not sparse.issparse(X):
            return (threshold < X).astype(float)
        if threshold < 0:
            raise ValueError("binarize must be at least 0 when X is sparse.")
        return with_values(X, (threshold < X.data).astype(float))

    def _fit_classes(self, X: Matrix, members: Array) -> None:
        alpha = as_non_negative(self.alpha, "alpha")
        n_c = members.sum(axis=1, keepdims=True)  # (k, 1)
        n_cj = members @ self._binary(X)  # (k, d)
        self.feature_probs_ = (n_cj + alpha) / (n_c + 2 * alpha)  # θ
        self._off_probs = (n_c - n_cj + alpha) / (n_c + 2 * alpha)  # 1 - θ

    def _log_likelihoods(self, X: Matrix) -> Array:
        X, on, off = self._binary(finite(X)), self.feature_probs_, self._off_probs
        log_on, log_off = log_or_zero(on), log_or_zero(off)
        scores = linear_scores(X, log_on - log_off, log_off.sum(axis=1))
        if np.count_nonzero(on * off) < on.size:  # count the factors that are 0
            zeros = linear_scores(X, 1.0 * (on == 0) - (off == 0), (off == 0).sum(1))
            scores[zeros > 0] = -np.inf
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

    >>> from probbook.models import MultinomialNB
    >>> model = MultinomialNB().fit([[3, 0], [0, 2]], ["spam", "ham"])
    >>> model.feature_probs_.tolist()
    [[0.25, 0.75], [0.8, 0.2]]
    """

    _needs_counts = True
    _role_tags: ClassVar = {"poor_score": True}  # on features that are not counts

    alpha: float = 1.0

    def _fit_classes(self, X: Matrix, members: Array) -> None:
        alpha, d = as_non_negative(self.alpha, "alpha"), X.shape[1]
        m_cj = members @ _as_counts(X)  # (k, d)
        m_c = m_cj.sum(axis=1, keepdims=True)  # (k, 1)
        _require_words(m_c, alpha)
        self.feature_probs_ = (m_cj + alpha) / (m_c + d * alpha)  # θ

    def _log_likelihoods(self, X: Matrix) -> Array:
        theta = self.feature_probs_
        scores = linear_scores(X, log_or_zero(theta), 0.0)
        if np.count_nonzero(theta) < theta.size:  # a word never used rules a class out
            scores[X @ (theta.T == 0) > 0] = -np.inf
        return scores

    def predict_joint_log_proba(self, X: Any) -> Array:
        """Return log p(x, y), with shape (n, k): -inf where a count is negative."""
        X = finite(self._features(X))
        log_joint = self._log_joint(X)
        log_joint[(X < 0).sum(axis=1) > 0] = -np.inf
        return log_joint

    def _scores(self, X: Matrix) -> Array:
        return super()._scores(_as_counts(X))

    def sample(
        self, n: int, rng: np.random.Generator | int, *, label: Any, length: int
    ) -> NDArray[Any]:
        """Draw word counts for `n` documents of `length` words from class `label`."""
        position, length = self._position(label), as_count(length, "length")
        rng = np.random.default_rng(rng)
        return rng.multinomial(length, self.feature_probs_[position], as_count(n, "n"))


def _as_counts(X: Matrix) -> Matrix:
    if (X.data if sparse.issparse(X) else X).min(initial=0) < 0:
        raise ValueError(
            "Negative values in data: a count in X cannot be negative. "
            "Pass counts, or use GaussianNB instead."
        )
    return X


def _require_words(totals: Array, alpha: float) -> None:
    if alpha == 0 and not totals.all():
        raise ValueError("A class has no words, so it has no MLE. Use alpha > 0.")
