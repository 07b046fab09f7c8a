"""Hierarchical Bayes for grouped trials: a posterior over the Beta prior itself.

    mean ~ mean_prior,  spread ~ spread_prior,  strength = 1 / spread^2 - 1
    theta_g ~ Beta(strength * mean, strength * (1 - mean))
    successes_g ~ Binomial(trials_g, theta_g)

`spread` is the standard deviation of the rates, as a fraction of the largest that
their mean allows. The rates integrate out exactly. The two hyper-parameters are
integrated on a grid, in the coordinates logit(mean) and log(strength).
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, expit, log_expit, logsumexp

from probbook._arrays import Array, as_count, as_index
from probbook._immutable import Immutable
from probbook.bayes._checks import as_outcomes, check_family
from probbook.bayes._grid import adaptive_grid
from probbook.bayes.beta_mixture import BetaMixture
from probbook.bayes.evidence import beta_log_evidence
from probbook.distributions import Beta

_UNIFORM = Beta(alpha=1, beta=1)
_LIMIT = 100.0  # on both coordinates


@dataclass(frozen=True, kw_only=True, eq=False)
class HierarchicalBeta(Immutable):
    """The posterior of a hierarchical model: see `hierarchical_beta`.

    The prior Beta(alpha[i, j], beta[i, j]) has posterior probability weights[i, j].
    The points in a row of the grid share one strength.
    """

    alpha: Array = field(repr=False)
    beta: Array = field(repr=False)
    weights: Array = field(repr=False)
    ones: Array
    zeros: Array
    log_marginal_likelihood: float

    @property
    def mean(self) -> Array:
        """The prior's mean at each point of the grid."""
        return self.alpha / self.strength

    @property
    def strength(self) -> Array:
        """The prior's strength at each point of the grid."""
        return self.alpha + self.beta

    @property
    def predictive(self) -> Array:
        """Each group's probability of success on its next trial, of shape (groups,)."""
        trials = self.ones + self.zeros
        shares = 1 / (self.strength[:, 0] + trials[:, None])  # (groups, rows)
        from_prior = shares @ (self.weights * self.alpha).sum(axis=1)
        return from_prior + self.ones * (shares @ self.weights.sum(axis=1))

    def posterior(self, group: int) -> BetaMixture:
        """Return the distribution of the rate of one group, numbered from 0."""
        group = as_index(group, "group", len(self.ones))
        return self._rate_given(self.ones[group], self.zeros[group])

    @property
    def new_group(self) -> BetaMixture:
        """The distribution of the rate of a group that has no data yet."""
        return self._rate_given(0, 0)

    def sample(self, n: int, rng: np.random.Generator | int) -> Array:
        """Return `n` joint draws of all the groups' rates, with shape (n, groups)."""
        rng, size = np.random.default_rng(rng), (as_count(n, "n"), 1)
        points = rng.choice(self.weights.size, size, p=self.weights.ravel())
        alpha, beta = self.alpha.take(points), self.beta.take(points)
        return rng.beta(alpha + self.ones, beta + self.zeros)

    def _rate_given(self, ones: float, zeros: float) -> BetaMixture:
        kept = self.weights > 1e-12
        return BetaMixture(
            alpha=self.alpha[kept] + ones,
            beta=self.beta[kept] + zeros,
            weights=self.weights[kept],
        )


def hierarchical_beta(
    successes: ArrayLike,
    trials: ArrayLike,
    *,
    mean_prior: Beta = _UNIFORM,
    spread_prior: Beta = _UNIFORM,
) -> HierarchicalBeta:
    """Return the posterior given `successes`, of shape (groups,), out of `trials`.

    Both hyper-priors are proper, so the posterior exists for any data.

    >>> from probbook.bayes import hierarchical_beta
    >>> hierarchical_beta([1, 5, 9], trials=10).predictive.round(2)
    array([0.19, 0.5 , 0.81])
    """
    ones, zeros = as_outcomes(successes, trials)
    check_family(mean_prior, Beta, "mean_prior")
    check_family(spread_prior, Beta, "spread_prior")

    def log_joint(logit_mean: Array, log_strength: Array) -> Array:
        alpha, beta = _alpha_and_beta(logit_mean, log_strength)
        return (
            beta_log_evidence(ones, ones + zeros, alpha, beta)
            + _log_prior_of_logit(mean_prior, logit_mean)
            + _log_prior_of_log_strength(spread_prior, log_strength)
        )

    logit_mean, log_strength, log_mass = adaptive_grid(log_joint, _LIMIT)
    log_evidence = logsumexp(log_mass)
    weights = np.exp(log_mass - log_mass.max())
    weights /= weights.sum()
    at_edge = np.maximum(abs(logit_mean), abs(log_strength)) > 0.95 * _LIMIT
    if weights[at_edge].sum() > 1e-6:
        raise ValueError(
            "The posterior piles up too close to 0 or 1 to integrate. Use "
            "hyper-priors whose alpha and beta are at least 0.5."
        )
    alpha, beta = _alpha_and_beta(logit_mean, log_strength)
    return HierarchicalBeta(
        alpha=alpha,
        beta=beta,
        weights=weights,
        ones=ones,
        zeros=zeros,
        log_marginal_likelihood=float(log_evidence),
    )


def _alpha_and_beta(logit_mean: Array, log_strength: Array) -> tuple[Array, Array]:
    strength = np.exp(log_strength)
    return strength * expit(logit_mean), strength * expit(-logit_mean)


def _log_prior_of_logit(prior: Beta, logit_mean: Array) -> Array:
    """Return the prior on the mean, times the Jacobian mean * (1 - mean), in logs."""
    a, b = prior.alpha, prior.beta
    return a * log_expit(logit_mean) + b * log_expit(-logit_mean) - betaln(a, b)


def _log_prior_of_log_strength(prior: Beta, log_strength: Array) -> Array:
    """Return the prior on the spread, times its Jacobian, in logs."""
    a, b = prior.alpha, prior.beta
    log_spread = log_expit(-log_strength) / 2
    log_jacobian = log_spread + log_expit(log_strength) - np.log(2)
    log_p = (a - 1) * log_spread + (b - 1) * np.log(-np.expm1(log_spread))
    return log_p - betaln(a, b) + log_jacobian
