"""The marginal likelihood, or evidence, of counts in groups that share a prior.

It is the probability of the observed sequences, so it has no binomial or multinomial
coefficients. They would add a constant that does not depend on the prior.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from probbook._arrays import Array, as_array
from probbook._columns import check_columns, column_labels
from probbook.bayes._checks import as_count_table, as_outcomes
from probbook.bayes._rising import log_rising


def beta_log_evidence(
    successes: ArrayLike, trials: ArrayLike, alpha: ArrayLike, beta: ArrayLike
) -> Array:
    """Return log p(data | alpha, beta), where each group draws its rate from a Beta.

    `successes` has shape (groups,). `alpha` and `beta` broadcast, so one call can
    cover a grid of priors.

    >>> import numpy as np
    >>> from probbook.bayes import beta_log_evidence
    >>> np.exp(beta_log_evidence([3], [3], alpha=[1, 2], beta=[1, 2]))
    array([0.25, 0.2 ])
    """
    ones, zeros = as_outcomes(successes, trials)
    alpha, beta = _as_positive(alpha, "alpha"), _as_positive(beta, "beta")
    return (
        _sum_over_groups(alpha, ones)
        + _sum_over_groups(beta, zeros)
        - _sum_over_groups(alpha + beta, ones + zeros)
    )


def dirichlet_log_evidence(counts: Any, alpha: ArrayLike) -> float:
    """Return log p(data | alpha), where each group draws its rates from a Dirichlet.

    `counts` is a dense or sparse (groups, k) table, and `alpha` has shape (k,).

    >>> import numpy as np
    >>> from probbook.bayes import dirichlet_log_evidence
    >>> round(1 / np.exp(dirichlet_log_evidence([[2, 0, 0]], alpha=[1, 1, 1])))
    6
    """
    table, alpha = _as_table_and_prior(counts, alpha)
    n_gc, c = table.data, table.indices  # the counts that are not 0, and their columns
    n_g, s = table.sum(axis=1), alpha.sum()
    return float(log_rising(alpha[c], n_gc).sum() - log_rising(s, n_g).sum())


def _as_table_and_prior(counts: Any, alpha: ArrayLike) -> tuple[Any, Array]:
    check_columns(counts, column_labels(alpha), "counts")
    table, alpha = as_count_table(counts), _as_positive(alpha, "alpha")
    if alpha.shape != table.shape[1:]:
        raise ValueError(
            f"counts has {table.shape[1]} columns, but alpha has shape {alpha.shape}."
        )
    return table, alpha


def _sum_over_groups(a: Array, counts: Array) -> Array:
    """Sum `log_rising` over the counts, working out each distinct case once."""
    values, position = np.unique(a, return_inverse=True)
    distinct, repeats = np.unique(counts, return_counts=True)
    # A fine grid of priors, times many groups, need not fit in memory at once.
    parts = np.array_split(values[:, None], 1 + len(values) * len(distinct) // 10**5)
    sums = np.concatenate([log_rising(part, distinct) @ repeats for part in parts])
    return sums[position].reshape(a.shape)


def _as_positive(values: ArrayLike, name: str) -> Array:
    array = as_array(values, name)
    if (array <= 0).any():
        raise ValueError(f"{name} must be positive.")
    return array
