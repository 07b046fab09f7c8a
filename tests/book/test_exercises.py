"""The exercises' source, their check cells and their audit, without a browser."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from booktools.practice import audit as auditing
from booktools.practice.cell import check_cell, literal
from booktools.practice.errors import ExerciseError
from booktools.practice.source import read_exercises

SAMPLE = (Path(__file__).with_name("samples") / "exercises.md").read_text("utf-8")
FORMULA = "    return (x - mean) / np.sqrt(variance)\n"
HINT = 'hint("A z-score'


@pytest.fixture
def changed(tmp_path):
    """The samples' exercises, after some replacements in their text."""

    def read(edits):
        text = SAMPLE
        for old, new in edits.items():
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "09-sample.md").write_text(text, "utf-8")
        return read_exercises(tmp_path / "09-sample.md")

    return read


def test_the_samples_pass_the_audit(changed):
    findings = [auditing.audit(exercise.code) for exercise in changed({}) if exercise.code]
    assert [(found.faults, found.mutants) for found in findings] == [([], 3), ([], 2)]


@pytest.mark.parametrize(
    ("edits", "fault"),
    [
        ({"mean=1,": "mean=0,", ", expected=[1.0]": "", "mean=1.7": "mean=0"}, "a mutant passes"),
        ({"expected=[1.0]": "expected=[2.0]"}, "a right answer fails: the solution"),
        ({"variance**-0.5": "variance**-1"}, "a right answer fails: one value at a time"),
        ({': "variance"}': ': "variance**0.5"}'}, "a mistake passes"),
        ({HINT: f'mistake("Twin", {{"np.sqrt": "abs"}})\n{HINT}'}, "do not single out a mistake"),
        ({HINT: f'equivalent("a → b", "none")\n{HINT}'}, "no such mutant"),
        ({"    raise NotImplementedError\n": FORMULA}, "the starter passes"),
        ({"x=heights": "x=hours"}, "none of the chapter's names"),
        ({"x=heights": "x=np.arange(5000)"}, "too long"),
        ({'@alternative("one value at a time")\n': ""}, "an alternative()"),
    ],
)
def test_the_audit_finds_weak_checks(changed, edits, fault):
    assert fault in "\n".join(auditing.audit(changed(edits)[1].code).faults)


def test_a_mutant_that_loops_for_ever_counts_as_caught(changed, monkeypatch):
    monkeypatch.setattr(auditing, "CPU_SECONDS", 0.5)
    code = changed({FORMULA: f"    while False:\n        pass\n{FORMULA}"})[1].code
    assert auditing.audit(code).faults == []


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ({"- [x] 1600": "- [ ] 1600 => No."}, "a right answer"),
        ({"40 => That counts the ones.": "40"}, "needs `=> a reply`"),
        ({"0.977 =>": "0.955 =>"}, "too close"),
        ({"- [x] 1600": "- [x] 1600 m"}, "not a Python number"),
        ({":within:": ":margin:"}, "no option :margin:"),
        ({'{"np.sqrt(variance)"': '{"np.root"'}, "np.root"),
        ({HINT: 'print("A z-score'}, "hint"),
        ({"heights = np.array(": "heights = np.array(("}, "never closed"),
    ],
)
def test_a_slip_in_the_source_names_its_file_and_exercise(changed, edits, message):
    with pytest.raises(ExerciseError, match=rf"09-sample\.md, ex-.*{message}"):
        changed(edits)


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        ("import math, statistics", None),
        ("from torch import nn", "PyTorch"),
        ("from probbook.neural import pad", "PyTorch"),
        ("from probbook.distributions import Gaussian", "SciPy"),
        ("from probbook import datasets", "the book's data sets"),
    ],
)
def test_imports_decide_whether_the_page_can_run_it(changed, line, needs):
    exercise = changed({HINT: f"{line}\n{HINT}"})[1]
    assert (exercise.code.needs, exercise.in_page) == (needs, needs is None)


def test_a_check_cell_holds_no_solution_and_takes_no_name_from_the_reader(changed):
    code = changed({})[1].code
    cell, namespace = check_cell(code), {}
    assert "sqrt" not in cell
    exec(code.starter, namespace)
    before = set(namespace)
    exec(cell, namespace)
    assert set(namespace) - before == {"check_exercise"}


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    arrays(float, (2, 3), elements=st.floats(-1e300, 1e300) | st.sampled_from([np.nan, -np.inf]))
)
def test_a_result_survives_being_written_as_source(array):
    (back,) = eval(literal({"inf": [array]}), {"np": np})["inf"]
    np.testing.assert_allclose(back, array, rtol=1e-11, atol=1e-300)
