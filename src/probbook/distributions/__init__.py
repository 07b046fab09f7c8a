"""Probability distributions: immutable, validated, and given their randomness."""

from probbook.distributions.bernoulli import Bernoulli
from probbook.distributions.beta import Beta
from probbook.distributions.categorical import Categorical
from probbook.distributions.dirichlet import Dirichlet
from probbook.distributions.gamma import Gamma
from probbook.distributions.gaussian import Gaussian
from probbook.distributions.joint_table import JointTable
from probbook.distributions.markov_chain import MarkovChain
from probbook.distributions.multinomial import Multinomial
from probbook.distributions.multivariate_gaussian import MultivariateGaussian
from probbook.distributions.poisson import Poisson
from probbook.distributions.precision import gaussian_from_precision, precision_matrix
from probbook.distributions.product import Product

__all__ = [
    "Bernoulli",
    "Beta",
    "Categorical",
    "Dirichlet",
    "Gamma",
    "Gaussian",
    "JointTable",
    "MarkovChain",
    "Multinomial",
    "MultivariateGaussian",
    "Poisson",
    "Product",
    "gaussian_from_precision",
    "precision_matrix",
]
