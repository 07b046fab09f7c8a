import sys
import textwrap

import numpy as np
import pytest

from probbook.selfcheck import Example, check
from probbook.selfcheck.trial import attempt

DOUBLING = [Example("two", {"x": np.array([1.0, 2.0])}, [2.0, 4.0])]
HELPER = "import numpy as np\ndef spread(x):\n    return np.var(x)\n"
HELPER += "def whole(x):\n    np.var(x)\n    return 2 * x"


def in_notebook(source):
    names = {"__name__": "__main__"}
    exec("import numpy as np\nfrom scipy import stats\n" + textwrap.dedent(source), names)
    return names["f"]


@pytest.fixture
def helper(tmp_path, monkeypatch):
    (tmp_path / "helper.py").write_text(HELPER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("helper", None)


@pytest.mark.parametrize(
    "source",
    [
        "import helper\ndef f(x):\n    helper.spread(x)\n    return 2 * x",
        "from helper import spread as s\ndef f(x):\n    s(x)\n    return 2 * x",
        "def f(x):\n    from helper import spread\n    spread(x)\n    return 2 * x",
        "from helper import whole as f",
    ],
)
def test_a_helper_module_is_watched_unless_it_was_given(helper, source):
    answer = in_notebook(source)
    assert "does not allow numpy.var" in check(answer, DOUBLING, forbid=["numpy.var"]).text
    result = attempt(answer, DOUBLING[0].inputs, forbid=["numpy.var"], given_modules=["helper"])
    assert result.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("start", "use"),
    [
        ("v = np.var", "v(x)"),
        ("tools = {'a': [np.var]}", "tools['a'][0](x)"),
        ("import functools\nv = functools.partial(np.var, ddof=0)", "v(x)"),
        ("", "getattr(np, 'va' + 'r')(x)"),
        ("class A:\n    def go(self, x): return np.var(x)\nclass B(A): pass\nb = B()", "b.go(x)"),
        ("import functools\n@functools.cache\ndef g(): return np.var([1])", "g()"),
        ("def g(x, v=np.var): return v(x)", "g(x)"),
        ("frozen = stats.norm(0, 1)", "frozen.pdf(x)"),
        ("import scipy", "scipy.stats.norm.pdf(x)"),
        ("pdf = stats.norm.pdf", "pdf(x)"),
    ],
)
def test_no_route_hides_a_call(start, use):
    answer = in_notebook(f"{start}\ndef f(x):\n    {use}\n    return 2 * x")
    assert "does not allow" in check(answer, DOUBLING, forbid=["numpy.var", "scipy.stats"]).text


def test_an_answer_that_cannot_reach_a_forbidden_call_is_not_slowed():
    answer = in_notebook("""
        import sys
        def f(x):
            def inner():
                return np.mean(x) and sys.getprofile() is None
            return inner()
    """)
    assert attempt(answer, DOUBLING[0].inputs, forbid=["numpy.var", "scipy.stats"]) is True
