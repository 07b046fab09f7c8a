"""What a student is told about a wrong answer that nobody listed."""

import itertools
import json
import linecache
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from probbook.selfcheck import Close, Example, check
from probbook.selfcheck.examples import Mistake, Raised, Suite
from probbook.selfcheck.plain import plain
from probbook.selfcheck.relations import Pair, relation
from probbook.selfcheck.report import check_suite
from probbook.selfcheck.simplified import simplified_results
from probbook.selfcheck.trial import REPEAT, UNCHANGED

CELLS = itertools.count()


def in_cell(source):
    """Define `f` as a notebook would, with its source where tracebacks look for it."""
    name, namespace = f"<cell {next(CELLS)}>", {"__name__": "__main__", "np": np}
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    exec(compile(source, name, "exec"), namespace)
    return namespace["f"]


def examples_of(source, draw, count=14):
    right, rng = in_cell(source), np.random.default_rng(0)
    inputs = [draw(rng) for _ in range(count)]
    return [Example("typical", each, right(*each.values())) for each in inputs]


def said(source, examples, **options):
    return " ".join(check(in_cell(source), examples, **options).hints)


SOFTMAX = """\
def f(scores, temperature):
    scaled = scores / temperature
    weights = np.exp(scaled - scaled.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
"""
TABLES = examples_of(
    SOFTMAX,
    lambda rng: {
        "scores": rng.normal(size=(rng.integers(2, 5), 3)).round(1),
        "temperature": float(rng.choice([0.5, 1.0, 2.0])),
    },
)
MOMENTS = "def f(x):\n    mean = x.mean()\n    return mean, np.sum((x - mean) ** 2) / len(x)\n"
SAMPLES = examples_of(MOMENTS, lambda rng: {"x": rng.normal(3, 2, rng.integers(3, 8)).round(1)})


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        ("{}.T", "is the transpose of the right one"),
        ("-{}", "has the wrong sign"),
        ("{} @ np.linalg.qr(np.tri(3))[0]", "is in other coordinates"),
        ("{} * 2", "is 2 times the right one"),
        ("{} / len(scores)", "is `1 / len(scores)` times the right one"),
        ("{} - np.log(2 * np.pi) / 2", "is too low by log(2π)/2"),
        ("{} * weights.sum(axis=1, keepdims=True)", "its rows do not sum to 1"),
        ("np.log({})", "is the logarithm"),
        ("{}.ravel()", "right numbers in the wrong shape"),
        ("{}.round(3)", "rounded to 3 decimal places"),
        ("np.roll({}, 1)", "right numbers in the wrong order"),
        ("{} + scores.sum() + 9", "an added term that is the same for every entry"),
    ],
)
def test_a_relation_to_the_right_result_is_named(spoil, words):
    head, _, result = SOFTMAX.rpartition("return ")
    assert words in said(f"{head}return {spoil.format(f'({result.strip()})')}", TABLES)


def test_single_precision_is_named():
    source = SOFTMAX.replace("scores / temperature", "np.float32(scores / temperature)")
    assert "single precision" in said(source, TABLES, compare=Close(1e-10, 0))


@given(st.integers(0, 2**32))
@settings(max_examples=200, derandomize=True, deadline=None)
def test_unrelated_numbers_get_no_relation(seed):
    rng = np.random.default_rng(seed)
    shapes = [rng.integers(1, 4, rng.integers(3)) for _ in range(rng.integers(1, 6))]
    pairs = [Pair(*rng.normal(size=(2, *s)), Close(), {"n": rng.integers(9)}) for s in shapes]
    assert relation(pairs) is None


def test_a_relation_that_misses_one_failure_is_not_claimed():
    wrong = SOFTMAX.replace("return weights", "return (2 + (len(scores) == 2)) * weights")
    assert "times the right one" not in said(wrong, TABLES)


def test_the_output_at_fault_is_named():
    wrong = MOMENTS.replace("/ len(x)", "/ (len(x) - 1)")
    hints = said(wrong, SAMPLES, outputs=["mean", "variance"])
    assert "Only `variance` is wrong" in hints
    assert "`len(x) / (len(x) - 1)` times the right one" in hints
    assert "line 3 of `f`" in hints
    swapped = "def f(x):\n    return x.var(), x.mean()"
    assert "in each other's place" in said(swapped, SAMPLES, outputs=["mean", "variance"])


def test_the_inputs_on_which_it_is_right_are_named():
    wrong = SOFTMAX.replace("scores / temperature", "scores")
    assert "right on just those where `temperature` is 1." in said(wrong, TABLES)


def test_a_size_that_is_no_special_case_is_not_blamed():
    source = "def f(scale, x):\n    return x.sum(axis=-1)[..., None] * scale\n"

    def draw(rng):
        shape = [(4, 5), (2, 4, 3)][rng.integers(2)]
        return {"scale": rng.normal(size=shape[-1]), "x": rng.normal(size=shape)}

    words = said(source.replace("-1", "1"), examples_of(source, draw, 20))
    assert "those where `x.ndim` is" in words
    assert "has length" not in words


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("scores / temperature", "scores * temperature", 2),
        ("scores / temperature", "scores", 2),
        ("weights.sum(axis=1,", "weights.sum(axis=0,", 4),
        ("weights.sum(axis=1, keepdims=True)", "weights.sum(axis=1)", 4),
        ("return weights /", "return scaled /", 4),
    ],
)
def test_the_line_of_a_slip_is_pointed_at_and_the_answer_left_as_it_was(old, new, line):
    answer = in_cell(SOFTMAX.replace(old, new))
    code, names = answer.__code__, set(answer.__globals__)
    assert f"One small change to line {line} of `f`" in " ".join(check(answer, TABLES).hints)
    assert (answer.__code__, set(answer.__globals__)) == (code, names)


def test_a_parameter_that_is_misread_twice_or_never_used_is_named():
    right = "def f(x, variance):\n    return x**2 / variance + np.log(variance)"
    examples = examples_of(right, lambda r: {"x": r.normal(size=2), "variance": r.uniform(2, 9)})
    as_deviation = "def f(x, s):\n    return (x / s) ** 2 + 2 * np.log(s)"
    assert "if `variance` were replaced by its square root" in said(as_deviation, examples)
    assert "never uses `s`" in said("def f(x, s):\n    return [v**2 for v in x]", examples)


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ("(x * x / np.diag(S)).sum(), w @ x", "as if `S` were 0 off its diagonal."),
        ("x @ np.linalg.solve(S, x), w.mean() * x.sum()", "`w` had all its entries equal"),
        ("(x * x / np.diag(S)).sum(), w.mean() * x.sum()", None),
    ],
)
def test_a_right_answer_to_a_simpler_question_is_recognised(wrong, words):
    right = "def f(x, S, w):\n    return x @ np.linalg.solve(S, x), w @ x"
    examples = examples_of(
        right, lambda r: {"x": r.normal(size=3), "S": np.cov(r.random((3, 9))), "w": r.random(3)}
    )
    known = simplified_results(in_cell(right), [example.inputs for example in examples], "")
    answer = in_cell(f"def f(x, S, w):\n    return {wrong}")
    hints = " ".join(check_suite(answer, Suite(examples, simplified=known)).hints)
    assert words in hints if words else "as if" not in hints


def test_one_slip_in_two_places_is_found():
    right = "def f(p):\n    a = np.log(p)\n    return a - np.log(1 - p)"
    examples = examples_of(right, lambda rng: {"p": rng.random(2)})
    assert "lines 2 and 3 of `f`" in said(right.replace("log", "log1p"), examples)


def test_no_change_is_tried_at_a_size_that_could_fill_memory():
    shapes = []
    source = "def f(n):\n    x = np.ones(n)\n    y = x + x\n    note(y)\n    return y[:4] * 7.3"
    answer = in_cell(source)
    answer.__globals__["note"] = lambda y: shapes.append(np.shape(y))
    assert not check(answer, [Example("many", {"n": 3000}, np.arange(4.0))]).passed
    assert (300, 300) in shapes
    assert (3000, 3000) not in shapes


def test_a_harmless_logarithm_of_zero_is_not_blamed():
    right = "def f(p):\n    return p + 5"
    examples = examples_of(right, lambda rng: {"p": np.array([0, *rng.random(2)])})
    wrong = "def f(p):\n    return np.exp(np.log(p)) + 9.7 + p[1]"
    assert "logarithm of 0" not in said(wrong, examples)


def test_two_slips_are_not_called_one():
    wrong = SOFTMAX.replace("scores /", "scores *").replace("sum(axis=1", "sum(axis=0")
    assert "One small change" not in said(wrong, TABLES)


def test_a_slip_is_found_in_a_helper_a_method_and_a_loop_that_a_change_makes_endless():
    source = """\
class Total:
    def __init__(self):
        super().__init__()
    def of(self, x):
        total, place = 0, 0
        while place != len(x):
            total -= x[min(place, len(x) - 1)]
            place += 1
        return total / len(x) + 0 * total
def f(x):
    return Total().of(x) + 0 * len(x), x.var()
"""
    assert "line 7 of `Total.of`" in said(source, SAMPLES)


def test_a_change_that_never_ends_inside_a_library_does_not_hang_the_search():
    wrong = MOMENTS.replace("/ len(x)", "/ (len(x) - 1)")
    assert "line 3" in said(wrong.replace("x.mean()", "np.mean(np.r_[x])"), SAMPLES)
    endless = in_cell(wrong.replace("x.mean()", "np.mean(joined[x])"))
    endless.__globals__["joined"] = np.r_
    report = check_suite(endless, Suite(SAMPLES, seconds=5))
    assert "Only item 2" in " ".join(report.hints)


def test_an_added_epsilon_is_named():
    examples = examples_of("def f(p):\n    return np.log(p)", lambda r: {"p": r.random(2) / 1e9})
    assert "The small constant in line 2" in said(
        "def f(p):\n    return np.log(p + 1e-12)", examples
    )


def test_an_epsilon_is_named_even_where_removing_it_is_not_enough():
    right = "def f(z):\n    return np.logaddexp(0, z)"
    examples = examples_of(right, lambda r: {"z": r.normal(size=2) + r.choice([0, 800])})
    clipped = "def f(z):\n    p = 1 / (1 + np.exp(z))\n    return -np.log(np.clip(p, 1e-15, 1))"
    assert "depends on the small constant in line 3" in said(clipped, examples)
    assert "small constant" not in said(clipped + " + np.sin(z) ** 3", examples)


def test_a_required_epsilon_is_not_blamed():
    right = "def f(v):\n    return 1 / np.sqrt(v + 1e-5)"
    examples = examples_of(right, lambda r: {"v": r.random(2) / 1e4})
    assert "small constant" not in said("def f(v):\n    return 1 / (v**0.5 + 1e-5)", examples)


@pytest.mark.parametrize("step", [1e-5, 4e-3])
def test_a_starting_value_that_never_moved_is_not_called_rounded(step):
    starts = np.random.default_rng(0).uniform(0.1, 1, (4, 3)).round(2)
    pairs = [Pair(p, p + step * np.sin(99 * p), Close(), {"prior": p}) for p in starts]
    assert "rounded" not in (relation(pairs) or "")


def test_an_approximation_that_happens_to_be_round_is_not_called_rounded():
    limits = np.array([135.0, 40.0, 62.5])
    assert "rounded" not in relation([Pair(limits, limits + 0.004, Close(), {})])


@pytest.mark.parametrize(
    ("calls", "elsewhere", "is_named"), [(8, 0, True), (4, 0, False), (8, 1e-7, False)]
)
def test_a_place_is_named_only_on_many_calls_that_are_exact_elsewhere(calls, elsewhere, is_named):
    rights = np.random.default_rng(0).uniform(1, 2, (calls, 3))
    pairs = [Pair(r + np.array([r[1], elsewhere, 0]), r, Close(), {}) for r in rights]
    assert (relation(pairs) == "is wrong only at index 0") == is_named


def test_neither_a_condition_nor_a_harmless_underflow_is_blamed_for_a_logarithm_of_zero():
    right = "def f(z, a, b):\n    return b + a * np.exp(z) * z"
    usual = examples_of(right, lambda r: {"z": r.normal(size=2), "a": r.random(), "b": r.random()})
    huge = examples_of(right, lambda r: {"z": r.normal(-900, 1, 2), "a": r.random(), "b": 0.0}, 3)
    wrong = """\
def f(z, a, b):
    p = np.exp(z)
    if a > 0:
        return b + a * p * np.log(p)
    return np.full(2, b)
"""
    hints = said(wrong, usual + huge)
    assert "logarithm of 0 in line 4" in hints
    assert "line 3" not in hints


def test_a_simplification_is_not_named_if_it_would_spoil_what_is_right():
    right = "def f(x, a):\n    return x + a"
    examples = examples_of(right, lambda r: {"x": r.normal(), "a": r.uniform(2, 3)})
    known = simplified_results(in_cell(right), [example.inputs for example in examples], "")
    for wrong, is_named in [("x + 0 * a", True), ("x + a * (x > 0)", False)]:
        answer = in_cell(f"def f(x, a):\n    return {wrong}")
        hints = " ".join(check_suite(answer, Suite(examples, simplified=known)).hints)
        assert ("as if `a` were 0" in hints) == is_named


def test_an_overflow_is_traced_to_its_line():
    large = examples_of(SOFTMAX, lambda r: {"s": r.normal(900, 1, (2, 2)), "t": 1.0}, 2)
    naive = SOFTMAX.replace(" - scaled.max(axis=1, keepdims=True)", "")
    assert "overflows to infinity in line 3" in said(naive, TABLES + large)


def test_an_exception_comes_with_the_students_line_and_an_input_to_paste():
    answer = in_cell("def g(x):\n    return np.linalg.inv(x)\ndef f(x):\n    return g(x)")
    report = check(answer, SAMPLES)
    assert (report.failure.line.number, report.failure.line.function) == (2, "g")
    assert "It stops at line 2 of `g`, `return np.linalg.inv(x)`" in report.text
    exec(report.failure.paste, scope := {"np": np, "f": len})
    assert len(scope["x"]) == min(len(example.inputs["x"]) for example in SAMPLES)
    assert json.loads(json.dumps(report.as_dict()))["verdict"] == "failed"


def test_a_known_mistake_is_claimed_only_if_it_explains_every_failure():
    def unbiased(x):
        return x.mean(), x.var(ddof=1)

    known = {"This divides by n − 1.": [unbiased(**example.inputs) for example in SAMPLES]}
    assert (
        check(unbiased, SAMPLES, mistakes=known)
        .hints[0]
        .endswith("mistake. This divides by n − 1.")
    )
    partly = check(lambda x: unbiased(x) if len(x) > 4 else (0, 0), SAMPLES, mistakes=known)
    assert "n − 1" not in partly.text
    seldom = check(lambda x: (x.mean(), x.var(ddof=int(len(x) > 4))), SAMPLES, mistakes=known)
    assert "yours may be another" in seldom.hints[-1]


def test_a_sort_in_place_is_not_told_to_sort_first():
    examples = [
        Example("typical", e.inputs | {UNCHANGED: True}, e.inputs["x"].min()) for e in SAMPLES
    ]
    assert "sorted first" not in said("def f(x):\n    x.sort()\n    return x[0]", examples)


def test_a_few_wrong_entries_that_happen_to_miss_the_first_have_no_place():
    rights = np.random.default_rng(0).uniform(1, 2, (6, 5))
    pairs = [Pair(r + np.eye(5)[1 + i % 3] * r**2, r, Close(), {}) for i, r in enumerate(rights)]
    assert relation(pairs) is None


def test_a_known_mistake_that_breaks_another_rule_is_not_offered():
    def measure(result, _):
        raise ValueError("it holds NaN" if np.isnan(result) else "the future leaks")

    known = [Mistake("Check the mask.", {0: Raised("malformed", "the future leaks")})]
    suite = Suite([Example("rows", {}, 1.0)], measure=measure, mistakes=known)
    assert "Check the mask" in check_suite(lambda: 0.0, suite).text
    assert "Check the mask" not in check_suite(lambda: np.nan, suite).text


def test_a_transposed_sample_is_told_its_shape_but_a_free_size_is_not():
    example = Example("draws", {}, 9.0, form="floats of shape (5, 2)")
    options = {"measure": lambda draws, _: draws.mean()}
    assert "Yours gives floats of shape (2, 5)" in (
        check(lambda: np.ones((2, 5)), [example], **options).failure.problem
    )
    assert "shape" not in check(lambda: np.ones((5, 3)), [example], **options).text


@pytest.mark.parametrize("has_timer", [True, False])
def test_an_endless_answer_is_stopped_and_its_line_named(has_timer, monkeypatch):
    if not has_timer:  # as on Windows
        monkeypatch.delattr("signal.setitimer")
    answer = in_cell("def f(x):\n    while True: x = x + 1")
    report = check_suite(answer, Suite(SAMPLES, seconds=0.1))
    assert (report.failure.problem, report.rows[0].total) == ("it ran too long, and was stopped", 1)
    assert report.failure.line.number == 2


def test_the_search_leaves_the_students_caches_and_tables_as_they_were():
    answer = in_cell("""\
import functools
memo, table = {}, np.ones(3)
@functools.cache
def scale(n):
    return 1 / (n - 1)
def f(x):
    own = table.copy()
    own += 1
    memo[len(x)] = scale(len(x))
    return x.mean(), np.sum((x - x.mean()) ** 2) * memo[len(x)]
""")
    assert "line 5 of `scale`" in " ".join(check(answer, SAMPLES).hints)
    scope = answer.__globals__
    assert scope["table"].tolist() == [1, 1, 1]
    assert all(value == scope["scale"](n) == 1 / (n - 1) for n, value in scope["memo"].items())


ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.just(10**400)
    | st.floats()
    | st.text(max_size=2)
    | arrays.arrays(
        st.sampled_from([float, int, bool]), arrays.array_shapes(min_side=0, max_side=3)
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)
KINDS = [2.5, True, [1, 2], [], np.eye(2), np.zeros(0), [np.ones(2), 0.5], {"a": 1.5, "b": [2]}]


@given(st.lists(ANYTHING, min_size=1, max_size=3), st.sampled_from(KINDS), ANYTHING)
@settings(max_examples=250, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
def test_no_result_breaks_the_diagnosis(results, expected, given_input):
    places = range(len(results))
    examples = [Example("any", {"n": n, "x": given_input}, expected) for n in places]
    known = [Mistake("Known.", dict.fromkeys(places, plain(results[0])))]
    suite = Suite(examples, mistakes=known, simplified={"`n` were 0": [[1.0]] * len(results)})
    report = check_suite(lambda n, x: results[n], suite)
    assert report.passed == (report.failure is None)


def test_a_measures_own_error_is_not_shown():
    example = Example("draws", {}, 0.5, form="integers of shape (4,)")
    report = check(lambda: np.ones(3), [example], measure=lambda x, _: x.reshape(4).mean())
    assert "reshape" not in report.text
    assert report.failure.problem.endswith(
        "Yours gives floats of shape (3,), and a right answer gives integers of shape (4,)"
    )


@pytest.mark.parametrize(
    ("draw", "right"),
    [
        ("rng.random(9)", True),
        ("rng.spawn(1)[0].random(9)", True),
        ("np.random.rand(9)", False),
        ("np.random.default_rng(0).random(9)", False),
        ("rng.random(9) * np.random.default_rng().random(9)", False),
        ("rng.random(9) * np.random.default_rng(0).random(9)", False),
        ("rng.random(9) * np.random.RandomState().rand(9)", False),
        ("rng.random(9) * random.random()", False),
        ("rng.random(9) * random.Random().random()", False),
        ("np.random.seed(0) or rng.random(9) * np.random.rand(9)", False),
        ("np.random.default_rng(rng).random(9)", True),
        ("np.random.default_rng(rng.integers(2**32)).random(9)", True),
        ("copy.deepcopy(rng).random(9)", True),
    ],
)
@pytest.mark.parametrize("rule", [{REPEAT: True}, {}])
def test_an_ignored_generator_is_caught(draw, right, rule):
    example = Example("draws", {"rng": np.random.default_rng(1)} | rule, 9)
    answer = in_cell(f"import copy, random\ndef f(rng):\n    return {draw}")
    report = check(answer, [example], measure=lambda draws, _: len(draws))
    assert (report.passed, "generator that is passed" in report.text) == (right, not right)


def test_a_change_to_an_argument_is_seen_in_every_branch():
    examples = [
        Example("complete", {"x": np.array([1.0, 2.0]), UNCHANGED: True}, 3),
        Example("gaps", {"x": np.array([1.0, np.nan])}, 1),
    ]
    report = check(in_cell("def f(x):\n    x[x != x] = 0\n    return x.sum()"), examples)
    assert [row.passed for row in report.rows] == [1, 0]
    assert "changes an argument" in report.text


def test_cancellation_is_told_from_a_wrong_formula():
    examples = examples_of(
        "def f(x):\n    return x.var()", lambda rng: {"x": rng.normal(1e7, 1, 5)}
    )
    one_pass = "def f(x):\n    a, b = x @ x / len(x), x.mean()\n    return a - b * b"
    assert "Rounding error" in said(one_pass, examples)
    assert "Rounding error" not in said("def f(x):\n    return np.ptp(x) / 3", examples)


def test_the_self_check_needs_only_numpy():
    script = "import sys, probbook.selfcheck; print({'scipy', 'IPython'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
