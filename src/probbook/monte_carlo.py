"""Estimate expectations and probabilities from independent samples, with errors."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import norm
from scipy.special import betainccinv, betaincinv, stdtrit

from probbook._arrays import Array, as_array, as_fraction, as_number
from probbook.distributions._discrete import as_bits


@dataclass(frozen=True)
class Estimate:
    """A Monte Carlo estimate from `n` samples, and its confidence interval."""

    value: float
    standard_error: float
    low: float
    high: float
    confidence: float
    n: int

    def covers(self, truth: float) -> bool:
        """Say whether the interval contains `truth`."""
        return self.low <= as_number(truth, "truth") <= self.high

    def __str__(self) -> str:
        # Show enough digits to tell the ends apart, however far they are from 0.
        size = max(abs(self.value) / self.standard_error, 10)
        digits = min(math.floor(math.log10(size)) + 2, 17)
        return (
            f"{self.value:.{digits}g} (standard error {self.standard_error:.2g}; "
            f"{100 * self.confidence:g}% interval "
            f"{self.low:.{digits}g} to {self.high:.{digits}g})"
        )


def estimate_expectation(values: ArrayLike, confidence: float = 0.95) -> Estimate:
    """Estimate E[f(X)] from `values`, shape (n,): f at independent samples of X.

    The interval is Student's. It rests on the central limit theorem, so it is too
    narrow if rare large values matter and the sample has missed them. Values that are
    all equal say nothing about that, and get an infinite standard error. For values
    that can only be 0 or 1, `estimate_probability` has a guaranteed interval.

    >>> from probbook.monte_carlo import estimate_expectation
    >>> print(estimate_expectation([2, 4, 4, 6]))
    4 (standard error 0.82; 95% interval 1.4 to 6.6)
    """
    values, tail = _as_samples(values), _tail(confidence)
    n = len(values)
    mean = float(values.mean())
    # norm takes the root of the sum of squares without overflow or underflow.
    s = norm(values - mean, check_finite=False) / math.sqrt(n - 1)
    error = math.inf if (values == values[0]).all() else float(s / math.sqrt(n))
    t = -float(stdtrit(n - 1, tail))  # about 1.96, at 95% and a large n
    return Estimate(mean, error, mean - t * error, mean + t * error, confidence, n)


def estimate_probability(happened: ArrayLike, confidence: float = 0.95) -> Estimate:
    """Estimate P(A) from `happened`, shape (n,): whether each sample fell in A.

    The interval is Clopper and Pearson's, which covers the truth with at least the
    stated probability, however rare A is. If the samples all agree, the standard
    error is not 0, but is worked out as though one further sample had disagreed.

    >>> from probbook.monte_carlo import estimate_probability
    >>> print(estimate_probability([False] * 1000))
    0 (standard error 0.001; 95% interval 0 to 0.00368)
    """
    hits, n = _count(happened)
    tail = _tail(confidence)
    p = hits / n if 0 < hits < n else 1 / (n + 1)
    error = math.sqrt(p * (1 - p) / n)
    low = float(betaincinv(hits, n - hits + 1, tail)) if hits > 0 else 0.0
    high = float(betainccinv(hits + 1, n - hits, tail)) if hits < n else 1.0
    return Estimate(hits / n, error, low, high, confidence, n)


def _tail(confidence: float) -> float:
    """Return the probability with which an interval may miss on each side."""
    return (1 - as_fraction(confidence, "confidence")) / 2


def _as_samples(values: ArrayLike) -> Array:
    samples = as_array(values, "values", 1)
    if len(samples) < 2:
        raise ValueError("A standard error needs at least 2 values. Draw more samples.")
    return samples


def _count(happened: ArrayLike) -> tuple[int, int]:
    bits = as_bits(happened, "happened")
    if bits.ndim != 1 or bits.size == 0:
        raise ValueError(
            f"happened must have one entry a sample, shape (n,), not {bits.shape}."
        )
    return int(np.count_nonzero(bits)), len(bits)
