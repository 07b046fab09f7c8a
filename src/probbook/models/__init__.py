"""Regression models and classifiers, with `fit`, `predict` and `predict_proba`.

Settings are keywords, and what a fit learns ends in an underscore, as in scikit-learn.
Features are an (n, d) list, array or data frame. `LinearRegression`, the logistic and
softmax models, `BernoulliNB` and `MultinomialNB` also take a SciPy sparse matrix.
"""

from probbook.models.bag_of_words import BagOfWords
from probbook.models.base import ConvergenceWarning
from probbook.models.descent import gradient_descent, numerical_gradient
from probbook.models.gaussian_classifiers import (
    GaussianClassifier,
    GaussianDiscriminant,
    GaussianNB,
)
from probbook.models.linear_classifiers import (
    LinearClassifier,
    LogisticRegression,
    SoftmaxRegression,
)
from probbook.models.linear_regression import LinearRegression
from probbook.models.links import (
    log_sigmoid,
    log_softmax,
    log_sum_exp,
    sigmoid,
    softmax,
)
from probbook.models.losses import logistic_loss, softmax_loss
from probbook.models.mixture_of_regressions import MixtureOfRegressions
from probbook.models.naive_bayes import BernoulliNB, MultinomialNB

__all__ = [
    "BagOfWords",
    "BernoulliNB",
    "ConvergenceWarning",
    "GaussianClassifier",
    "GaussianDiscriminant",
    "GaussianNB",
    "LinearClassifier",
    "LinearRegression",
    "LogisticRegression",
    "MixtureOfRegressions",
    "MultinomialNB",
    "SoftmaxRegression",
    "gradient_descent",
    "log_sigmoid",
    "log_softmax",
    "log_sum_exp",
    "logistic_loss",
    "numerical_gradient",
    "sigmoid",
    "softmax",
    "softmax_loss",
]
