"""Learn the rate of a Poisson from a Gamma prior."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from probbook._immutable import Immutable
from probbook.bayes._checks import as_counts, check_family
from probbook.distributions import Gamma


@dataclass(frozen=True, kw_only=True)
class GammaPoisson(Immutable):
    """A Gamma prior over the rate, and the events seen so far in periods of one length.

    The MAP estimate, the predictive's formula and the evidence are set as exercises.

    >>> from probbook.bayes import GammaPoisson
    >>> from probbook.distributions import Gamma
    >>> GammaPoisson(prior=Gamma(shape=2, rate=1)).update([0, 3, 1]).posterior
    Gamma(shape=6.0, rate=4.0)
    """

    prior: Gamma
    events: int = 0
    periods: int = 0

    def __post_init__(self) -> None:
        check_family(self.prior, Gamma, "prior")
        for name in ("events", "periods"):
            self._set(**{name: int(as_counts(getattr(self, name), name, 0))})
        if self.events and not self.periods:
            raise ValueError(
                "There are events but no periods. Say how many there were."
            )

    def update(self, x: ArrayLike) -> Self:
        """Return the model after also seeing the counts `x`, of shape (n,)."""
        x = as_counts(x, "x", 1)
        events, periods = self.events + int(x.sum()), self.periods + len(x)
        return replace(self, events=events, periods=periods)

    @property
    def posterior(self) -> Gamma:
        """The distribution of the rate given the data."""
        return Gamma(
            shape=self.prior.shape + self.events,
            rate=self.prior.rate + self.periods,
        )

    def sample_predictive(
        self, n: int, rng: np.random.Generator | int
    ) -> NDArray[np.int64]:
        """Return `n` independent draws of the next period's count, with shape (n,)."""
        rng = np.random.default_rng(rng)
        return rng.poisson(self.posterior.sample(n, rng))
