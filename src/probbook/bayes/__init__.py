"""Bayesian learning: conjugate, empirical and hierarchical models, and decisions."""

from probbook.bayes.beta_bernoulli import BetaBernoulli
from probbook.bayes.beta_mixture import BetaMixture
from probbook.bayes.decisions import (
    bayes_action,
    decision_threshold,
    detection_threshold,
    expected_costs,
)
from probbook.bayes.dirichlet_categorical import DirichletCategorical
from probbook.bayes.empirical import (
    EmpiricalBeta,
    EmpiricalDirichlet,
    empirical_beta,
    empirical_dirichlet,
)
from probbook.bayes.evidence import beta_log_evidence, dirichlet_log_evidence
from probbook.bayes.gamma_poisson import GammaPoisson
from probbook.bayes.gaussian_mean import GaussianMean
from probbook.bayes.hierarchical import HierarchicalBeta, hierarchical_beta
from probbook.bayes.intervals import credible_interval, shortest_interval
from probbook.bayes.laplace import laplace_approximation
from probbook.bayes.linear_gaussian import linear_gaussian_update
from probbook.bayes.linear_regression import BayesianLinearRegression
from probbook.bayes.multivariate_gaussian_mean import MultivariateGaussianMean

__all__ = [
    "BayesianLinearRegression",
    "BetaBernoulli",
    "BetaMixture",
    "DirichletCategorical",
    "EmpiricalBeta",
    "EmpiricalDirichlet",
    "GammaPoisson",
    "GaussianMean",
    "HierarchicalBeta",
    "MultivariateGaussianMean",
    "bayes_action",
    "beta_log_evidence",
    "credible_interval",
    "decision_threshold",
    "detection_threshold",
    "dirichlet_log_evidence",
    "empirical_beta",
    "empirical_dirichlet",
    "expected_costs",
    "hierarchical_beta",
    "laplace_approximation",
    "linear_gaussian_update",
    "shortest_interval",
]
