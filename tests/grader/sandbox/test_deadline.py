"""A deadline for the whole submission, on a clock that the notebook's own cells move."""

import time
from types import SimpleNamespace

import pytest

from autograder.course import Course
from autograder.sandbox import session
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.runner import Probe, Step, run_notebook

DEADLINE = 10**6
# Each sandbox adds its lines to the clock, so a replay takes its time again.
SPEND = "open('../tmp/spent', 'a').write('{}\\n')"
HANG = "\nwhile True: pass"


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    with Launcher(Course(tmp_path_factory.mktemp("course")), [], deadline=DEADLINE) as launcher:
        launcher.start()
        yield launcher


@pytest.fixture(autouse=True)
def clock(launcher, monkeypatch):
    spent, start = {}, time.monotonic()

    def now():
        for path in launcher.scratch.glob("*/tmp/spent"):
            spent[path] = sum(map(float, path.read_text().split()))
        return time.monotonic() - start + DEADLINE * sum(spent.values())

    monkeypatch.setattr(session, "time", SimpleNamespace(monotonic=now))


def test_a_hung_cell_leaves_time_for_the_rest(launcher):
    steps = [
        Step("def f(): return 1"),
        Step(f"def g():\n {SPEND.format(0.6)}\n while 1: pass\ng()"),
    ]
    run = run_notebook(launcher, {}, [*steps, Step(check="f")], [Probe("f", [{}], 30)])
    assert [cell.stopped for cell in run.cells.values()] == ["", session.TOO_LATE, ""]
    assert run.calls[0][0].value == 1


def test_at_the_deadline_what_was_done_stands_and_the_rest_is_stopped(launcher):
    steps = [Step("2 + 2"), Step(SPEND.format(2) + HANG), Step(), Step("3 + 3")]
    run = run_notebook(launcher, {}, steps, [Probe("f", [{}, {}], 30)])
    assert run.cells[0].outputs == [("text/plain", "4")]
    assert [bool(cell.stopped) for cell in run.cells.values()] == [False, True, False, True]
    assert [call.stopped for call in run.calls[0]] == [session.TOO_LATE] * 2


def test_a_replay_that_meets_the_deadline_takes_back_nothing(launcher):
    steps = [Step(SPEND.format(0.4)), Step(SPEND.format(0.1)), Step("2 + 2")]
    steps += [Step(SPEND.format(0.3) + HANG), Step("3 + 3")]
    run = run_notebook(launcher, {}, steps)
    assert [bool(cell.stopped) for cell in run.cells.values()] == [False] * 3 + [True] * 2
    assert run.cells[2].outputs == [("text/plain", "4")]
