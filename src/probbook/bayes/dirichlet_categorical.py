"""Learn the parameters of a categorical from a Dirichlet prior."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, check_flat
from probbook._columns import check_columns, column_labels
from probbook._immutable import Immutable
from probbook.bayes._checks import as_counts, check_family
from probbook.bayes.evidence import dirichlet_log_evidence
from probbook.distributions import Categorical, Dirichlet
from probbook.distributions._discrete import as_categories


@dataclass(frozen=True, init=False, eq=False)
class DirichletCategorical(Immutable):
    """A Dirichlet prior over theta, and how often each category has been seen so far.

    >>> from probbook.bayes import DirichletCategorical
    >>> from probbook.distributions import Dirichlet
    >>> model = DirichletCategorical(prior=Dirichlet(alpha=[1, 1, 1])).update([0, 0])
    >>> model.counts, model.predictive.theta
    (array([2., 0., 0.]), array([0.6, 0.2, 0.2]))
    """

    prior: Dirichlet
    counts: Array

    def __init__(self, *, prior: Dirichlet, counts: ArrayLike | None = None) -> None:
        check_family(prior, Dirichlet, "prior")
        check_columns(counts, prior._columns, "counts")
        k, labels = len(prior.alpha), prior._columns or column_labels(counts)
        counts = np.zeros(k) if counts is None else as_counts(counts, "counts", 1)
        if len(counts) != k:
            raise ValueError(f"There are {k} categories but {len(counts)} counts.")
        self._set(prior=prior, counts=counts, _columns=labels)

    def update(self, x: ArrayLike) -> Self:
        """Return the model after also seeing `x`, n categories numbered from 0."""
        k = len(self.counts)
        x = as_categories(x, k)
        check_flat(x, "x")
        counts = self.counts + np.bincount(x, minlength=k)
        return type(self)(prior=self.prior, counts=counts)._set(_columns=self._columns)

    @property
    def posterior(self) -> Dirichlet:
        """The distribution of theta given the data."""
        posterior = Dirichlet(alpha=self.prior.alpha + self.counts)
        return posterior._set(_columns=self._columns)

    @property
    def map_estimate(self) -> Array:
        """The theta of highest posterior density, with shape (k,)."""
        return self.posterior.mode

    @property
    def predictive(self) -> Categorical:
        """The distribution of the next observation, with theta integrated out."""
        return Categorical(theta=self.posterior.mean)

    @property
    def log_marginal_likelihood(self) -> float:
        """The log-probability of the observed sequence, with theta integrated out."""
        return dirichlet_log_evidence([self.counts], self.prior.alpha)
