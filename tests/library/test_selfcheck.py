import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from hypothesis import given
from hypothesis.extra import numpy as arrays

from probbook.selfcheck import AtLeast, AtMost, Close, Example, SelfCheckError, check
from probbook.selfcheck.plain import NotPlainError, plain

DOUBLING = [Example("three", {"x": np.array([1.0, 3.0])}, expected=[2.0, 6.0])]


def in_notebook(source):
    namespace = {"__name__": "__main__", "np": np}
    exec(source, namespace)
    return namespace["f"]


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series, torch.tensor])
def test_any_container_of_the_right_numbers_passes(form):
    assert check(lambda x: form((2 * x).tolist()), DOUBLING).passed


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: x, "the values differ"),
        (lambda x: None, "return statement"),
        (lambda x: x[5], "IndexError"),
        (lambda x: x * np.nan, "NaN"),
        (lambda x: 2 * x[:, None], "expected shape (2,), but got shape (2, 1)"),
        (lambda x: object(), "holds a object"),
    ],
)
def test_a_failure_says_what_is_wrong_and_shows_the_input(answer, words):
    report = check(answer, DOUBLING, hidden="extremes (2)")
    assert not report.passed
    for part in (words, "x = np.array([1.0, 3.0])", "extremes (2)"):
        assert part in report.text
    with pytest.raises(SelfCheckError):
        report.require()


def test_an_answer_cannot_change_the_examples():
    assert all(check(lambda x: np.multiply(x, 2, out=x), DOUBLING).passed for _ in range(2))


@given(arrays.arrays(float, arrays.array_shapes(min_dims=0, max_side=3)))
def test_close_agrees_with_numpy(values):
    other = values * (1 - 2e-6)
    assert Close().difference(values.tolist(), plain(values)) is None
    agree = np.allclose(other, values, 1e-6, 1e-9, equal_nan=True)
    assert (Close().difference(plain(other), plain(values)) is None) == agree


def test_the_wrong_entry_of_a_large_array_is_pointed_out():
    wrong = np.eye(9)
    wrong[4, 5] = 2
    assert "at [4, 5]: expected 0, but got 2" in Close().difference(wrong, np.eye(9))


def test_one_sided_comparisons():
    assert [AtLeast(0.1).difference(x, 0.9) is None for x in (1, 0.85, 0.7, np.inf)] == [1, 1, 0, 0]
    assert [AtMost(0.1).difference(x, 0.9) is None for x in (0, 0.95, 1.1, np.nan)] == [1, 1, 0, 0]


def test_plain_data():
    assert plain(scipy.sparse.eye(2)).tolist() == [[1, 0], [0, 1]]
    assert plain(np.array(["a", "b"])) == ["a", "b"]
    with pytest.raises(NotPlainError):
        plain(lambda: 0)


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("numpy.cov", "np.cov(x)"),
        ("numpy.cov", "getattr(np, 'c' + 'ov')(x)"),
        ("numpy.cov", "[np.cov(x) for _ in 'a']"),
        ("numpy.cumsum", "x.cumsum()"),
        ("scipy.stats", "from scipy.stats import norm as n; n.pdf(x)"),
        ("scipy.stats.norm", "import scipy.stats; scipy.stats.norm.pdf(x)"),
        ("scipy.special.expit", "from scipy.special import expit as e; e(x)"),
        ("numpy.random.Generator.beta", "np.random.default_rng(0).beta(1, 1)"),
        ("numpy.random.beta", "np.random.beta(1, 1)"),
        ("torch.Tensor.backward", "import torch; torch.ones(1, requires_grad=True).backward()"),
        ("torch.nn.GRUCell", "import torch; torch.nn.GRUCell(1, 1)"),
        ("torch.softmax", "import torch; torch.tensor(x).softmax(0)"),
        ("probbook.distributions", "import probbook.distributions as d; d.Gaussian.fit(x)"),
    ],
)
def test_forbidden_calls_are_noticed(name, use):
    answer = in_notebook(f"def f(x):\n    {use}\n    return 2 * x")
    assert check(answer, DOUBLING).passed
    assert f"does not allow {name}" in check(answer, DOUBLING, forbid=[name]).text


def test_a_method_is_told_from_a_function_of_the_same_name():
    own = "def beta(x):\n    return 2 * x\ndef f(x):\n    {}\n    return beta(x)"
    forbid = ["numpy.random.Generator.beta"]
    assert check(in_notebook(own.format("pass")), DOUBLING, forbid=forbid).passed
    cheating = in_notebook(own.format("np.random.default_rng(0).beta(1, 1)"))
    assert not check(cheating, DOUBLING, forbid=forbid).passed


def test_a_librarys_own_use_of_a_forbidden_call_is_not_held_against_the_answer():
    answer = in_notebook("def f(x):\n    np.corrcoef(x, x)  # calls np.cov\n    return 2 * x")
    assert check(answer, DOUBLING, forbid=["numpy.cov", "unused.library"]).passed


@pytest.mark.parametrize("result", [np.array([[2.5]]), [2.5], torch.tensor([2.5])])
def test_one_element_is_a_number(result):
    assert check(lambda: result, [Example("a number", {}, 2.5)]).passed
    assert check(lambda: (1, result), [Example("a pair", {}, (1, 2.5))]).passed
    assert not check(lambda: [result, result], [Example("a number", {}, 2.5)]).passed


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        ({"no leak": False}, {"no leak": True}, "no leak: this should be True, but is False"),
        ([[1, 0, 2], -1.5], [[0, 2], -1.5], "item 1: expected [0, 2], but got [1, 0, 2]"),
    ],
)
def test_flags_and_tokens_are_called_what_they_are(got, expected, words):
    assert AtLeast(1e-6).difference(got, expected) == words


RELEASED_CELL = """
from probbook import selfcheck

def _probe(answer, n):
    return answer(np.arange(n))

def _measure(result, inputs):
    return {"mean": np.mean(result) + inputs["_shift"]}

selfcheck.check(
    f,
    [selfcheck.Example("three", dict(n=3, _shift=1), expected={"mean": 3.0})],
    compare=selfcheck.Close(rtol=0, atol=0.01),
    probe=_probe,
    measure=_measure,
    forbid=["numpy.cov"],
    hidden="typical input (2)",
).require()
"""


def test_a_cell_as_version_0_1_released_it_still_works(capsys):
    in_notebook(f"def f(x):\n    return 2 * x\n{RELEASED_CELL}")
    assert "1 of 1 examples passed" in capsys.readouterr().out
    with pytest.raises(SelfCheckError, match="the values differ"):
        in_notebook(f"def f(x):\n    return 3 * x\n{RELEASED_CELL}")
