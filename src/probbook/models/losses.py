"""Negative log-likelihoods of class labels, with derivatives in the scores.

The chain rule does the rest: if `scores = X @ W.T`, the gradient in W is
`residuals.T @ X`. These run in inner loops, so they do not check their inputs.
"""

import numpy as np

from probbook._arrays import Array
from probbook.models.links import log_sigmoid, log_softmax


def logistic_loss(scores: Array, y: Array) -> tuple[float, Array]:
    """Return -log p(y | scores) and its gradient, for labels of 0 or 1 in one shape.

    >>> import numpy as np
    >>> from probbook.models import logistic_loss
    >>> loss, residuals = logistic_loss(np.zeros(2), np.array([0, 1]))
    >>> round(loss, 3), residuals.tolist()
    (1.386, [0.5, -0.5])
    """
    signs = 2.0 * y - 1.0
    margins = signs * scores
    log_right = log_sigmoid(margins)  # the log-probability of each true label
    residuals = signs * np.expm1(log_right)  # f - y: f - 1 if y is 1, and f if it is 0
    return -float(log_right.sum()), residuals


def softmax_loss(scores: Array, one_hot: Array) -> tuple[float, Array]:
    """Return -log p(y | scores) and its gradient. Both inputs have shape (n, k).

    >>> import numpy as np
    >>> from probbook.models import softmax_loss
    >>> loss, residuals = softmax_loss(np.zeros((1, 2)), np.array([[0, 1]]))
    >>> round(loss, 3), residuals.tolist()
    (0.693, [[0.5, -0.5]])
    """
    log_p = log_softmax(scores)
    residuals = np.exp(log_p) - one_hot  # p - t
    # Each row sums to 0. Enforcing that restores the digits of p - 1 when p is near 1.
    residuals -= one_hot * residuals.sum(axis=1, keepdims=True)
    return -float((one_hot * log_p).sum()), residuals
