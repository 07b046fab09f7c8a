"""A sequence of categories in which each depends on the one before."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from probbook._arrays import Array, as_array, as_count
from probbook._columns import check_columns, column_labels
from probbook._immutable import Immutable
from probbook.distributions._discrete import as_simplex, check_simplex, is_natural


@dataclass(frozen=True, init=False, eq=False)
class MarkovChain(Immutable):
    """A sequence of states, numbered 0, ..., k - 1.

    It starts at c with probability `initial[c]`, and steps from a to b with probability
    `transition[a, b]`. Fitting a chain and sampling one are set as exercises.

    >>> from probbook.distributions import MarkovChain
    >>> chain = MarkovChain(initial=[1, 0], transition=[[0.8, 0.2], [0.6, 0.4]])
    >>> chain.after(2), chain.stationary
    (array([0.76, 0.24]), array([0.75, 0.25]))
    """

    initial: Array
    transition: Array

    def __init__(self, *, initial: ArrayLike, transition: ArrayLike) -> None:
        states = column_labels(initial) or column_labels(transition)
        for side in (transition, getattr(transition, "T", None)):
            check_columns(side, states, "transition")
        initial = as_simplex(initial, "initial")
        transition = as_array(transition, "transition", 2)
        k = len(initial)
        if transition.shape != (k, k):
            raise ValueError(
                f"initial has {k} states, so transition must have shape {(k, k)}, "
                f"not {transition.shape}."
            )
        check_simplex(transition, "transition")
        transition = transition / transition.sum(axis=1, keepdims=True)
        self._set(initial=initial, transition=transition)

    @property
    def k(self) -> int:
        """The number of states."""
        return len(self.initial)

    def log_prob(self, x: ArrayLike) -> Array:
        """Return the log-probability of a sequence (T,), or of each row of (n, T)."""
        x, possible = _as_sequences(x, self.k)
        with np.errstate(divide="ignore"):  # log 0 = -inf is the right answer
            first = np.log(self.initial[x[..., 0]])
            steps = np.log(self.transition[x[..., :-1], x[..., 1:]])
        return np.where(possible, first + steps.sum(axis=-1), -np.inf)[()]

    def after(self, steps: int) -> Array:
        """Return the distribution of the state `steps` steps after the first, (k,)."""
        steps = as_count(steps, "steps")
        state, jump = self.initial.copy(), self.transition
        while steps:  # π Aᵗ, by repeated squaring
            steps, odd = divmod(steps, 2)
            if odd:
                state = state @ jump
            jump = jump @ jump
            jump /= jump.sum(axis=1, keepdims=True)  # or rounding errors would double
        return state

    @property
    def stationary(self) -> Array:
        """The distribution s that a step leaves unchanged: s A = s. Shape (k,)."""
        # A - I, from the chances of leaving: 1 - A[a, a] would lose a small one.
        flows = self.transition * (1 - np.eye(self.k))
        flows -= np.diag(flows.sum(axis=1))
        flows /= flows.max() or 1
        equations = np.vstack([flows.T, np.ones(self.k)])  # and s sums to 1
        s, _, rank, _ = np.linalg.lstsq(equations, np.append(np.zeros(self.k), 1))
        if rank < self.k:
            raise ValueError(
                "The chain has more than one stationary distribution, since it has "
                "separate sets of states that it never leaves. Use after(steps)."
            )
        return np.maximum(s, 0)  # rounding can leave a 0 just below


def _as_sequences(
    values: ArrayLike, k: int
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return `values` as indices, and whether each sequence holds only states."""
    x = as_array(values, "x", infinite=True)
    if x.ndim not in (1, 2) or x.shape[-1] == 0:
        raise ValueError(
            f"x must have shape (T,) or (n, T), with T at least 1, not {x.shape}."
        )
    is_state = is_natural(x) & (x < k)
    return np.where(is_state, x, 0).astype(np.intp), np.asarray(is_state.all(axis=-1))
