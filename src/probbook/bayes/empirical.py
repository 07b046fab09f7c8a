"""Empirical Bayes: choose the prior that gives grouped counts the most evidence.

A prior is written as alpha = strength * mean. The best strength can be infinite, when
the groups differ no more than chance would make them, or zero, when each group holds
one category only. Both limits still make predictions, so both are returned.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from probbook._arrays import Array
from probbook._columns import column_labels
from probbook._immutable import Immutable
from probbook.bayes._checks import as_count_table, as_outcomes
from probbook.bayes._evidence_search import maximise_evidence
from probbook.distributions import Beta, Dirichlet


@dataclass(frozen=True, kw_only=True, eq=False)
class EmpiricalDirichlet(Immutable):
    """The best Dirichlet prior for a table of counts: see `empirical_dirichlet`."""

    mean: Array
    strength: float
    log_marginal_likelihood: float
    _counts: sparse.csr_array = field(repr=False)

    @property
    def prior(self) -> Dirichlet:
        """The fitted prior, unless the optimum is a limit that no Dirichlet reaches."""
        _check_attained(self.strength)
        if not self.mean.all():
            raise ValueError(
                f"Category {self.mean.argmin()} never occurs, so its best alpha is 0, "
                "which no Dirichlet has. Drop the empty columns, or merge rare ones."
            )
        return Dirichlet(alpha=self.strength * self.mean)._set(_columns=self._columns)

    @property
    def predictive(self) -> Array:
        """Each group's probabilities for its next observation, of shape (groups, k)."""
        counts = self._counts.toarray()
        totals = counts.sum(axis=1, keepdims=True)
        return _shrink(counts, totals, self.mean, self.strength)


@dataclass(frozen=True, kw_only=True, eq=False)
class EmpiricalBeta(Immutable):
    """The best Beta prior for grouped trials: see `empirical_beta`.

    `predictive` is each group's probability of success on its next trial.
    """

    mean: float
    strength: float
    log_marginal_likelihood: float
    predictive: Array = field(repr=False)

    @property
    def prior(self) -> Beta:
        """The fitted prior, unless the optimum is a limit that no Beta reaches."""
        _check_attained(self.strength)
        alpha = self.strength * self.mean
        return Beta(alpha=alpha, beta=self.strength - alpha)


def empirical_dirichlet(counts: Any) -> EmpiricalDirichlet:
    """Fit all k entries of alpha to a dense or sparse (groups, k) table of counts.

    >>> from probbook.bayes import empirical_dirichlet
    >>> fit = empirical_dirichlet([[8, 1, 1], [1, 8, 1], [1, 1, 8]])
    >>> fit.prior.alpha.round(2)
    array([0.89, 0.89, 0.89])
    >>> empirical_dirichlet([[5, 5], [6, 4]]).strength
    inf
    """
    table = as_count_table(counts)
    mean, strength, log_evidence = maximise_evidence(table)
    return EmpiricalDirichlet(
        mean=mean,
        strength=strength,
        log_marginal_likelihood=log_evidence,
        _counts=table,
    )._set(_columns=column_labels(counts))


def empirical_beta(successes: ArrayLike, trials: ArrayLike) -> EmpiricalBeta:
    """Fit a Beta prior to `successes`, of shape (groups,), out of `trials`.

    >>> from probbook.bayes import empirical_beta
    >>> empirical_beta([1, 5, 9], trials=10).predictive.round(2)
    array([0.17, 0.5 , 0.83])
    """
    fit = empirical_dirichlet(np.column_stack(as_outcomes(successes, trials)))
    return EmpiricalBeta(
        mean=float(fit.mean[0]),
        strength=fit.strength,
        log_marginal_likelihood=fit.log_marginal_likelihood,
        predictive=fit.predictive[:, 0],
    )


def _shrink(counts: Array, totals: Array, mean: Array, strength: float) -> Array:
    """Return (counts + strength * mean) / (totals + strength), or its limit."""
    if strength == math.inf:
        return np.tile(mean, (len(counts), 1))
    if strength == 0:
        return np.where(totals > 0, counts / np.maximum(totals, 1), mean)
    return (counts + strength * mean) / (totals + strength)


def _check_attained(strength: float) -> None:
    if strength == math.inf:
        raise ValueError(
            "The best strength is infinite: the groups differ no more than chance "
            "would make them, so they are pooled. Use .mean or .predictive, or "
            "hierarchical_beta, which allows for differences that are hard to detect."
        )
    if strength == 0:
        raise ValueError(
            "The best strength is 0: each group holds one category only, so none are "
            "pooled. Use .predictive, or hierarchical_beta."
        )
