"""The models inside scikit-learn's tools, and under its own checks."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model, naive_bayes
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from probbook import models
from probbook.datasets import load_sms_spam
from probbook.models.base import Model

BASES = models.LinearClassifier, models.GaussianClassifier
MODELS = [
    kind()
    for kind in map(vars(models).get, models.__all__)
    if isinstance(kind, type) and issubclass(kind, Model) and kind not in BASES
]
MODELS.append(models.GaussianDiscriminant(shared_covariance=False))
REFERENCE = (Path(__file__).parents[2] / "pages/api/models.md").read_text(encoding="utf-8")
DO_NOT_APPLY = {"check_dtype_object", "check_supervised_y_2d"}
NEEDS_MORE_ROWS = "check_regressors_no_decision_function"


def name(model):
    return type(model).__name__


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", MODELS, ids=name)
def test_estimator_checks(model):
    excused = DO_NOT_APPLY
    if isinstance(model, models.MixtureOfRegressions):
        model, excused = clone(model).set_params(max_iter=20), excused | {NEEDS_MORE_ROWS}
    results = check_estimator(model, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed.keys() == excused, failed
    assert sum(r["status"] == "passed" for r in results) > 40


def test_the_reference_lists_the_checks_that_do_not_apply():
    assert all(f"`{check}`" in REFERENCE for check in [*DO_NOT_APPLY, NEEDS_MORE_ROWS])


def test_the_references_example_runs(capsys):
    exec(REFERENCE.split("```python")[1].split("```")[0], {})
    assert "multinomialnb__alpha" in capsys.readouterr().out


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.poisson(3, (120, 2)) + rng.random((120, 2)), columns=["a", "b"])
    return X, (X.a - X.b + rng.normal(size=120) > 0).to_numpy(int)


@pytest.mark.filterwarnings("ignore::probbook.models.ConvergenceWarning")
@pytest.mark.parametrize("model", MODELS, ids=name)
def test_cross_validating_a_pipeline_equals_doing_it_by_hand(model, table):
    X, y = table
    train, test = np.arange(80), np.arange(80, 120)
    pipeline = make_pipeline(StandardScaler(with_mean=False), model)
    (score,) = cross_val_score(pipeline, X, y, cv=[(train, test)], error_score="raise")
    scaled = X.to_numpy() / X.to_numpy()[train].std(axis=0)
    by_hand = clone(model).fit(scaled[train], y[train]).score(scaled[test], y[test])
    assert_allclose(score, by_hand, rtol=1e-6)
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize("scoring", [None, "neg_log_loss", "roc_auc"])
def test_grid_search_agrees_with_scikit_learns_model(scoring, table):
    values = [0.001, 0.1, 10]
    searches = [
        GridSearchCV(model, {setting: values}, scoring=scoring, error_score="raise").fit(*table)
        for model, setting in [
            (models.LogisticRegression(), "prior_variance"),
            (linear_model.LogisticRegression(tol=1e-10), "C"),
        ]
    ]
    assert_allclose(*(search.cv_results_["mean_test_score"] for search in searches), rtol=1e-6)


def test_grid_search_over_a_text_pipeline_agrees_with_scikit_learn():
    messages, scores = load_sms_spam(), []
    for words, least, model in [
        (models.BagOfWords(), "bagofwords__min_documents", models.MultinomialNB()),
        (CountVectorizer(), "countvectorizer__min_df", naive_bayes.MultinomialNB()),
    ]:
        grid = {least: [1, 3], "multinomialnb__alpha": [0.1, 1]}
        search = GridSearchCV(make_pipeline(words, model), grid, cv=2, error_score="raise")
        search.fit(messages.text_train[:300], messages.y_train[:300])
        features = search.best_estimator_[:-1].get_feature_names_out()
        scores.append([*search.cv_results_["mean_test_score"], len(features)])
    assert_allclose(*scores)


def test_a_misspelt_setting_is_named():
    with pytest.raises(ValueError, match=r"no setting 'C'.*prior_variance"):
        models.LogisticRegression().set_params(C=1)


def test_the_models_work_without_scikit_learn():
    script = """
import sys
sys.modules["sklearn"] = None  # importing it now fails
from probbook.models import GaussianNB
model = GaussianNB().set_params(extra_variance=1)
try:
    model.predict([[0]])
except ValueError as error:
    print(error)
print(model.fit([[0], [4]], ["a", "b"]).predict([[3]]))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "This GaussianNB is not fitted. Call fit first.\n['b']\n", run.stderr
