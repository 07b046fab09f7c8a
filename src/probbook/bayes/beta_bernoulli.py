"""Learn the parameter of a Bernoulli from a Beta prior."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import check_flat
from probbook._immutable import Immutable
from probbook.bayes._checks import as_counts, check_family
from probbook.bayes.evidence import beta_log_evidence
from probbook.distributions import Bernoulli, Beta
from probbook.distributions._discrete import as_bits


@dataclass(frozen=True, kw_only=True)
class BetaBernoulli(Immutable):
    """A Beta prior over theta, and the numbers of ones and zeros seen so far.

    >>> from probbook.bayes import BetaBernoulli
    >>> from probbook.distributions import Beta
    >>> model = BetaBernoulli(prior=Beta(alpha=2, beta=2)).update([1, 1, 1, 0])
    >>> model.posterior, model.predictive.theta
    (Beta(alpha=5.0, beta=3.0), 0.625)
    """

    prior: Beta
    ones: int = 0
    zeros: int = 0

    def __post_init__(self) -> None:
        check_family(self.prior, Beta, "prior")
        self._set(ones=int(as_counts(self.ones, "ones", 0)))
        self._set(zeros=int(as_counts(self.zeros, "zeros", 0)))

    def update(self, x: ArrayLike) -> Self:
        """Return the model after also seeing `x`, zeros and ones of shape (n,)."""
        bits = as_bits(x, "x")
        check_flat(bits, "x")
        ones = int(np.count_nonzero(bits))
        zeros = len(bits) - ones
        return replace(self, ones=self.ones + ones, zeros=self.zeros + zeros)

    @property
    def posterior(self) -> Beta:
        """The distribution of theta given the data."""
        return Beta(
            alpha=self.prior.alpha + self.ones,
            beta=self.prior.beta + self.zeros,
        )

    @property
    def map_estimate(self) -> float:
        """The theta of highest posterior density."""
        return self.posterior.mode

    @property
    def predictive(self) -> Bernoulli:
        """The distribution of the next observation, with theta integrated out."""
        return Bernoulli(theta=self.posterior.mean)

    @property
    def log_marginal_likelihood(self) -> float:
        """The log-probability of the observed sequence, with theta integrated out."""
        n, prior = self.ones + self.zeros, self.prior
        return float(beta_log_evidence([self.ones], n, prior.alpha, prior.beta))
