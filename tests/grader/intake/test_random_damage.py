import signal
import subprocess
import time

import pytest

from tests.grader.commands.test_grade import recorded
from tests.grader.simulated_class import hand_in_class, surprises
from tests.grader.support import BIN, Classroom, ordinary_notebooks


def test_damage_to_an_ordinary_notebook_gives_the_right_mark_or_a_named_refusal(tmp_path):
    room = Classroom.ordinary(tmp_path, {"p1": ordinary_notebooks()["p1"]})
    predictions = hand_in_class(room, 200, share_damaged=1, seed=0)
    room.grade()
    assert surprises(room, predictions) == []


def test_damage_to_a_probed_notebook_gives_the_right_mark_or_a_named_refusal(tmp_path):
    room = Classroom.with_probes(tmp_path)
    predictions = hand_in_class(room, 100, share_damaged=1, seed=1)
    room.grade(jobs=5)
    assert surprises(room, predictions) == []


@pytest.mark.slow
def test_a_class_of_1000_is_marked_as_predicted_though_the_grader_is_killed_three_times(tmp_path):
    room = Classroom.with_probes(tmp_path)
    predictions = hand_in_class(room, 1000, share_damaged=0.1, seed=2)
    for progress, blow in ((100, signal.SIGKILL), (400, signal.SIGTERM), (700, signal.SIGKILL)):
        with subprocess.Popen([BIN / "probbook", "grade", "moments"], cwd=tmp_path) as grader:
            while recorded(room) < progress:
                assert grader.poll() is None
                time.sleep(0.1)
            grader.send_signal(blow)
    left = 1000 - recorded(room)
    room.grade()
    assert 0 < len(room.summary.graded) == left
    assert surprises(room, predictions) == []
    assert len(list(tmp_path.glob("feedback/*/moments/moments.html"))) == 1000
