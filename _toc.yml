format: jb-book
root: index
parts:
  - caption: Start here
    chapters:
      - file: pages/setup
      - file: pages/assignments
      - file: pages/lectures
  - caption: I. Probability models
    numbered: 2
    chapters:
      - file: chapters/01-why-probability-models
      - file: chapters/02-rules-of-probability
      - file: chapters/03-likelihood-and-bernoulli
      - file: chapters/04-categorical-and-multinomial
      - file: chapters/05-monte-carlo
  - caption: II. Bayesian learning
    numbered: 2
    chapters:
      - file: chapters/06-conjugate-priors
      - file: chapters/07-decisions
      - file: chapters/08-empirical-and-hierarchical-bayes
  - caption: III. Gaussians
    numbered: 2
    chapters:
      - file: chapters/09-gaussian
      - file: chapters/10-cdfs-quantiles-and-sampling
      - file: chapters/11-learning-a-gaussian
      - file: chapters/12-multivariate-gaussians
      - file: chapters/13-inference-with-gaussians
  - caption: IV. Regression and classification
    numbered: 2
    chapters:
      - file: chapters/14-regression-as-likelihood
      - file: chapters/15-logistic-regression
      - file: chapters/16-softmax-regression
      - file: chapters/17-naive-bayes
  - caption: V. Neural networks
    numbered: 2
    chapters:
      - file: chapters/18-multi-class-networks
      - file: chapters/19-recurrent-networks
      - file: chapters/20-lstms
      - file: chapters/21-sequence-to-sequence-and-attention
      - file: chapters/22-transformers
  - caption: Reference
    chapters:
      - file: chapters/notation
      - file: pages/glossary
      - file: pages/api
        sections:
          - file: pages/api/distributions
          - file: pages/api/sampling
          - file: pages/api/information
          - file: pages/api/bayes
          - file: pages/api/models
          - file: pages/api/neural
          - file: pages/api/datasets
          - file: pages/api/plots
          - file: pages/api/selfcheck
      - file: pages/data
