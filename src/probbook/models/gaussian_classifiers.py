"""Generative classifiers in which each class is a Gaussian."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from probbook._arrays import Array, as_count, as_non_negative
from probbook.distributions import MultivariateGaussian
from probbook.models._inputs import Matrix, finite
from probbook.models._matrices import (
    linear_scores,
    remove_offsets,
    scores_against_first,
)
from probbook.models.generative import GenerativeClassifier


@dataclass(kw_only=True, eq=False)
class GaussianClassifier(GenerativeClassifier):
    """What `GaussianNB` and `GaussianDiscriminant` share. Fit one of those.

    `means_` has shape (k, d). Columns that were constant in training are ignored.

    `extra_variance` is added to the variance of every feature. So is a billionth of
    that feature's own variance, in case it is constant within one class.
    """

    _accepts_sparse: ClassVar[bool] = False

    extra_variance: float = 0.0

    def _deviations(self, X: Matrix, members: Array) -> Array:
        """Estimate the class means, and return each row minus its own."""
        X, origin = remove_offsets(X)
        means = members @ X / members.sum(axis=1, keepdims=True)
        centre = self.class_prior_ @ means
        self._between = self.class_prior_ @ (means - centre) ** 2
        self.means_, self._centre = origin + means, origin + centre
        own_means = members.T @ means
        return np.subtract(X, own_means, out=own_means)

    def _smoothing(self, within: Array) -> Array:
        """Return what to add to each variance, given its mean over the classes."""
        total = within + self._between
        self._varies = total > 0
        if not self._varies.any():
            raise ValueError(
                "Every column of X is constant, as if it held one sample. "
                "Pass features that vary."
            )
        return as_non_negative(self.extra_variance, "extra_variance") + 1e-9 * total


class GaussianNB(GaussianClassifier):
    """Given the class, each feature is an independent Gaussian.

    `variances_` has shape (k, d). See `GaussianClassifier` for the smoothing.

    >>> from probbook.models import GaussianNB
    >>> model = GaussianNB().fit([[1], [3], [10], [14]], ["lo", "lo", "hi", "hi"])
    >>> model.means_.tolist(), model.variances_.round(3).tolist()
    ([[12.0], [2.0]], [[4.0], [1.0]])
    """

    def _fit_classes(self, X: Matrix, members: Array) -> None:
        squares = self._deviations(X, members) ** 2
        variances = members @ squares / members.sum(axis=1, keepdims=True)
        self.variances_ = variances + self._smoothing(self.class_prior_ @ variances)
        # Expanding (x - μ)² / σ² serves all the classes with two matrix products.
        means = self.means_ - self._centre
        variances = np.where(self._varies, self.variances_, np.inf)
        log_normalisers = np.log(2 * np.pi * variances[:, self._varies]).sum(axis=1)
        constants = -0.5 * (log_normalisers + (means**2 / variances).sum(axis=1))
        self._linear, self._quadratic = (means / variances, constants), -0.5 / variances

    def _log_likelihoods(self, X: Matrix) -> Array:
        X = X - self._centre
        linear = linear_scores(X, *self._linear)
        return linear + (self._quadratic @ np.square(X, out=X).T).T

    def sample(self, n: int, rng: np.random.Generator | int, *, label: Any) -> Array:
        """Draw `n` rows from the class `label`."""
        c, rng = self._position(label), np.random.default_rng(rng)
        sds = np.sqrt(self.variances_[c] * self._varies)
        return rng.normal(self.means_[c], sds, (as_count(n, "n"), len(sds)))


@dataclass(kw_only=True, eq=False)
class GaussianDiscriminant(GaussianClassifier):
    """Each class is a multivariate Gaussian.

    With `shared_covariance`, the boundaries are linear (LDA); without, quadratic (QDA).
    Either way `covariances_` has shape (k, d, d). See `GaussianClassifier` for the
    smoothing.

    >>> from probbook.models import GaussianDiscriminant
    >>> model = GaussianDiscriminant().fit([[1], [3], [10], [14]], [0, 0, 1, 1])
    >>> model.covariances_.round(3).tolist()
    [[[2.5]], [[2.5]]]
    >>> model.predict_proba([[7]]).round(3).tolist()
    [[0.5, 0.5]]
    """

    shared_covariance: bool = True

    def _fit_classes(self, X: Matrix, members: Array) -> None:
        deviations, (n, d), k = self._deviations(X, members), X.shape, len(members)
        if self.shared_covariance:
            covariances = (deviations.T @ deviations / n)[None]
            within, freedom = covariances[0].diagonal(), n - k
        else:
            groups = (deviations[is_member == 1] for is_member in members)
            covariances = np.array([rows.T @ rows / len(rows) for rows in groups])
            within = self.class_prior_ @ covariances.diagonal(axis1=1, axis2=2)
            freedom = members.sum(axis=1).min() - 1
        covariances += np.diag(self._smoothing(within))
        if self.extra_variance == 0 and freedom < self._varies.sum():
            raise ValueError(
                f"There are too few examples for a covariance in {d} dimensions: its "
                "MLE is singular. Pass extra_variance > 0, or use GaussianNB."
            )
        self.covariances_ = np.broadcast_to(covariances, (k, d, d))
        self._cache: dict[int, MultivariateGaussian] = {}
        if self.shared_covariance:
            self._fit_boundaries()

    def _fit_boundaries(self) -> None:
        """Keep the linear part of each score. The quadratic part is common to all."""
        varies, means = self._varies, self.means_ - self._centre
        covariance = self.covariances_[0][varies][:, varies]
        sds = np.sqrt(covariance.diagonal())
        correlations, gaps = covariance / sds / sds[:, None], means[:, varies] / sds
        weights = np.zeros_like(means)
        weights[:, varies] = np.linalg.solve(correlations, gaps.T).T / sds
        halfway = (weights * (self._centre + means / 2)).sum(axis=1)
        intercepts = np.log(self.class_prior_) - halfway
        self._boundaries = weights[1:] - weights[0], intercepts[1:] - intercepts[0]

    def _gaussian(self, c: int) -> MultivariateGaussian:
        """Return class c's distribution over the columns that vary, made on demand."""
        if c not in self._cache:
            varies = self._varies
            self._cache[c] = MultivariateGaussian(
                mean=self.means_[c, varies],
                covariance=self.covariances_[c][varies][:, varies],
            )
        return self._cache[c]

    def _log_likelihoods(self, X: Matrix) -> Array:
        X = finite(X) if self._varies.all() else finite(X).compress(self._varies, 1)
        classes = range(len(self.classes_))
        return np.array([self._gaussian(c).log_prob(X) for c in classes]).T

    def _scores(self, X: Matrix) -> Array:
        if self.shared_covariance:
            return scores_against_first(X, *self._boundaries)
        return super()._scores(X)

    def sample(self, n: int, rng: np.random.Generator | int, *, label: Any) -> Array:
        """Draw `n` rows from the class `label`."""
        c = self._position(label)
        rows = np.tile(self.means_[c], (as_count(n, "n"), 1))
        rows[:, self._varies] = self._gaussian(c).sample(n, rng)
        return rows
