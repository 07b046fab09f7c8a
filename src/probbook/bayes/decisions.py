"""Turn probabilities into actions."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from probbook._arrays import Array, as_array, as_fraction
from probbook._columns import check_columns, column_labels
from probbook.distributions._discrete import check_simplex


def expected_costs(probabilities: ArrayLike, costs: ArrayLike) -> Array:
    """Return the expected cost of each action, with shape (..., actions).

    `probabilities` has shape (..., k), and `costs[y, a]` is the cost of taking action
    a when the truth is y.

    >>> from probbook.bayes import expected_costs
    >>> expected_costs([0.75, 0.25], costs=[[0, 1], [8, 1]])
    array([2., 1.])
    """
    probabilities, costs = _as_decision_problem(probabilities, costs)
    return probabilities @ costs


def bayes_action(probabilities: ArrayLike, costs: ArrayLike) -> NDArray[np.intp]:
    """Return the action of least expected cost for each row; ties go to the first.

    >>> from probbook.bayes import bayes_action
    >>> bayes_action([[0.75, 0.25], [0.95, 0.05]], costs=[[0, 1], [8, 1]])
    array([1, 0])
    """
    return expected_costs(probabilities, costs).argmin(axis=-1)


def decision_threshold(costs: ArrayLike) -> float:
    """Return the P(y = 1) above which action 1 is best, for 2 x 2 `costs[y, a]`.

    >>> from probbook.bayes import decision_threshold
    >>> decision_threshold([[0, 1], [8, 1]])
    0.125
    """
    costs = as_array(costs, "costs", 2)
    if costs.shape != (2, 2):
        raise ValueError(f"costs must be 2 x 2, not {costs.shape}. Use bayes_action.")
    false_alarm, miss = costs[0, 1] - costs[0, 0], costs[1, 0] - costs[1, 1]
    if min(false_alarm, miss) < 0 or false_alarm + miss == 0:
        raise ValueError(
            "There is a threshold only if action 0 is best when y = 0 and action 1 "
            "when y = 1. Check that rows are truths and columns are actions."
        )
    return float(false_alarm / (false_alarm + miss))


def detection_threshold(log_probs: ArrayLike, false_alarm_rate: float) -> float:
    """Return the log-probability below which to flag an example as anomalous.

    `log_probs`, of shape (n,), scores normal examples that the model was not fitted
    to. A new normal example then scores strictly below the threshold with probability
    at most `false_alarm_rate`, whether or not the model is right.

    >>> from probbook.bayes import detection_threshold
    >>> detection_threshold([-9, -8, -7, -6, -5, -4, -3, -2, -1], false_alarm_rate=0.2)
    -8.0
    """
    scores = as_array(log_probs, "log_probs", 1, infinite=True)
    rate = as_fraction(false_alarm_rate, "false_alarm_rate")
    rank = math.floor(rate * (len(scores) + 1) * (1 + 1e-15))  # 0.29 * 100 is below 29
    if rank == 0:
        raise ValueError(
            f"A false alarm rate of {rate} needs at least {math.ceil(1 / rate) - 1} "
            f"normal examples, but there are {len(scores)}."
        )
    return float(np.partition(scores, rank - 1)[rank - 1])


def _as_decision_problem(
    probabilities: ArrayLike, costs: ArrayLike
) -> tuple[Array, Array]:
    truths = column_labels(getattr(costs, "T", None))  # the labels of its rows
    check_columns(probabilities, truths, "probabilities")
    p, costs = as_array(probabilities, "probabilities"), as_array(costs, "costs")
    if costs.ndim != 2 or costs.size == 0 or p.shape[-1:] != costs.shape[:1]:
        raise ValueError(
            "costs needs a row for each column of probabilities, and a column for "
            f"each action, but their shapes are {costs.shape} and {p.shape}."
        )
    check_simplex(p, "probabilities")
    return p, costs
