"""Classifiers that model p(y) and p(x | y), and predict by Bayes' rule."""

from typing import Any

import numpy as np

from probbook._arrays import Array, surely_finite
from probbook._labels import Codes
from probbook.models._inputs import Matrix, finite
from probbook.models._matrices import one_hot
from probbook.models.base import Classifier
from probbook.models.links import log_sum_exp


class GenerativeClassifier(Classifier):
    """All predictions follow from log p(x, y). `class_prior_` holds p(y)."""

    def _fit_classes(self, X: Matrix, members: Array) -> None:
        """Estimate p(x | y). `members[c, i]` is 1 if example i is in class c."""
        raise NotImplementedError

    def _log_likelihoods(self, X: Matrix) -> Array:
        raise NotImplementedError

    def _fit(self, X: Matrix, codes: Codes) -> None:
        self.class_prior_ = np.bincount(codes) / len(codes)
        self._fit_classes(X, one_hot(codes, len(self.classes_)).T)

    def predict_joint_log_proba(self, X: Any) -> Array:
        """Return log p(x, y) for each row and class, with shape (n, k)."""
        return self._evaluate(self._log_joint, X)

    def log_prob(self, X: Any) -> Array:
        """Return log p(x) for each row, with the class summed out. It may be -inf."""
        return log_sum_exp(self.predict_joint_log_proba(X))

    def _log_joint(self, X: Matrix) -> Array:
        return self._log_likelihoods(X) + np.log(self.class_prior_)

    def _scores(self, X: Matrix) -> Array:
        log_joint = self._log_joint(X)
        if not (surely_finite(log_joint) or log_joint.max(axis=1).min() > -np.inf):
            finite(X)
            row = log_joint.max(axis=1).argmin()
            raise ValueError(
                f"Row {row} of X has probability 0 under every class, so "
                "Bayes' rule gives 0/0. Fit with more smoothing."
            )
        return log_joint

    def _position(self, label: Any) -> int:
        self._require_fit()
        classes = self.classes_.tolist()
        if label not in classes:
            raise ValueError(f"label must be one of {classes}, not {label!r}.")
        return classes.index(label)
