"""Changes after the first grading, and graders that are interrupted."""

import errno
import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing

import psutil
import pytest
from nbgrader.api import Gradebook

from autograder.authoring.selfcheck_cell import DATA_ID
from autograder.commands import grade as grading
from autograder.commands.grade import print_summary
from autograder.commands.release import release
from autograder.errors import CourseError
from autograder.results import Result
from autograder.workers import all_cores
from tests.grader.support import BIN, Classroom, command, with_scratch

WRONG = "def variance(x):\n    return 1.5"
NEW_EXERCISE = """
+++

## 5. Largest

Return the largest value.

```{code-cell} ipython3
:exercise: largest

def largest(x):
    ### BEGIN SOLUTION
    return x.max()
    ### END SOLUTION
```
"""
NEW_CHECKS = """
from autograder.authoring import Exercise
exercise = Exercise("largest", teaches="")
exercise.example("one", x=__import__("numpy").ones(1))
exercise.criterion("typical", points=4)(lambda rng: {"x": rng.normal(size=3)})
"""


@pytest.fixture
def room(tmp_path):
    room = Classroom.with_probes(tmp_path)
    for student in ("ann", "bob"):
        room.hand_in(student, room.work(bias="The mean is fitted too."))
    return room


def mark_by_hand(room, student, score):
    with Gradebook(room.course.layout.db_url) as book:
        grade = book.find_grade("bias", "moments", "moments", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment("bias", "moments", "moments", student).manual_comment = "Nearly there."
        book.db.commit()


def edit(room, file, old, new):
    path = room.folder / "solutions" / "moments" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_only_what_changed_is_redone_and_manual_marks_survive(room, capsys):
    room.grade()
    mark_by_hand(room, "ann", 1.5)
    edit(room, "moments.md", "Why is the", "Explain why the")
    assert room.grade()["ann"].total == 9.5
    assert room.summary.graded == []
    assert "Nearly there." in room.feedback("ann")

    room.hand_in("ann", room.work(variance=WRONG, bias="The mean is fitted too."))
    assert room.grade()["ann"].total == 6.5
    assert (room.summary.graded, room.summary.moved) == (["ann"], {"ann": (8, 5)})
    assert "6.5 / 10" in room.feedback("ann")
    assert room.submissions["ann"].result.repairs == []  # the reworded question is not her doing

    room.hand_in("ann", b"{")
    assert room.grade()["ann"].total is None
    assert print_summary(room.summary) == 1
    assert (
        "ann (unreadable): moments.ipynb cannot be read: it is truncated" in capsys.readouterr().out
    )
    assert "6.5" not in room.feedback("ann")
    assert not room.autograded("ann").exists()

    room.hand_in("ann", room.work(bias="Something else."))
    ann = room.grade()["ann"]
    assert (ann.total, ann.to_review, ann.marks["moments/bias"].manual) == (
        None,
        ["moments/bias"],
        1.5,
    )
    assert ann.comments == {"moments/bias": "Nearly there."}


def test_checks_points_and_exercises_can_change_after_grading(room):
    room.grade()
    mark_by_hand(room, "ann", 2)
    edit(room, "checks/variance.py", "points=2", "points=5")
    assert room.grade()["ann"].total == 13
    assert room.summary.moved == {"ann": (8, 11), "bob": (8, 11)}

    edit(room, "moments.md", "squared deviations.\n", "squared deviations.\n" + NEW_EXERCISE)
    (room.folder / "solutions/moments/checks/largest.py").write_text(NEW_CHECKS)
    room.assignment = release(room.course, "moments")
    room.hand_in("bob", room.work())
    submissions = room.grade()
    assert (submissions["ann"].points_so_far, submissions["bob"].total) == (13, 15)
    assert submissions["ann"].total is None  # her copy never had the new exercise
    assert "earlier release" in submissions["ann"].marks["moments/largest"].doubt
    with Gradebook(room.course.layout.db_url) as book:
        submission = book.find_submission("moments", "ann")
        assert (submission.score, submission.max_score) == (13, 17)

    edit(room, "moments.md", '"points": 2', '"points": 1')
    assert room.grade()["ann"].to_review == ["moments/bias"]
    edit(room, "moments.md", '"written": "bias"', '"written": "renamed"')
    with pytest.raises(CourseError, match="given by hand"):
        room.grade()


def test_a_failed_release_leaves_the_previous_one(room):
    released = room.course.release("moments") / "moments.ipynb"
    before = released.read_bytes()
    assert [path.name for path in released.parent.iterdir()] == ["moments.ipynb"]
    for secret in (b"deviations_from_mean", b"Rubric", b"1e8"):
        assert secret not in before
    edit(room, "moments.md", "x - x.mean()", "x - x.mean() + 0 * np.var(x)")
    with pytest.raises(CourseError, match="exercise variance: the solution fails"):
        release(room.course, "moments")
    assert released.read_bytes() == before


def test_a_full_disk_is_an_error_and_not_a_zero(room, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(grading, "write_atomically", full)
        ann = room.grade()["ann"]
    assert (ann.state, ann.total, print_summary(room.summary)) == ("error", None, 1)
    assert "No space left" in ann.cause
    assert room.grade()["ann"].points_so_far == 8


def recorded(room):
    with closing(sqlite3.connect(room.folder / "gradebook.db", timeout=60)) as db:
        return db.execute("select count(*) from probbook_result").fetchone()[0]


def test_a_killed_grader_leaves_nothing_behind_and_two_graders_share_the_rest(room):
    for number in range(10):
        room.hand_in(f"s{number}", with_scratch(room.work(), "import time; time.sleep(0.3)"))
    words = [BIN / "probbook", "grade", "moments"]
    grader = psutil.Popen(words, cwd=room.folder)
    while recorded(room) < 3:
        assert grader.poll() is None
        time.sleep(0.02)
    family = grader.children(recursive=True)
    grader.kill()
    _, alive = psutil.wait_procs([grader, *family], timeout=30)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    left = 12 - recorded(room)
    for notebook in room.folder.glob("autograded/*/*/*.ipynb"):
        json.loads(notebook.read_text())

    pair = [
        subprocess.Popen(words, cwd=room.folder, stdout=subprocess.PIPE, text=True) for _ in "ab"
    ]
    said = [process.communicate()[0] for process in pair]
    assert [process.returncode for process in pair] == [0, 0]
    assert sorted(f" {left} graded now" in text for text in said) == [False, True]
    assert sorted(" 0 graded now" in text for text in said) == [False, True]
    assert {submission.points_so_far for submission in room.grade().values()} == {8}


def test_marks_given_while_the_grader_runs_are_kept(room):
    room.grade()
    for number in range(30):
        room.hand_in(f"s{number}", with_scratch(room.work(), "import time; time.sleep(0.1)"))
    with subprocess.Popen(
        [BIN / "probbook", "grade", "moments", "--force"], cwd=room.folder
    ) as run:
        given = 0
        while run.poll() is None:
            given += 1 / 1024
            mark_by_hand(room, "ann", given)  # through the calls that the formgrader makes
            time.sleep(0.05)
    assert run.returncode == 0
    assert room.grade()["ann"].total == 8 + given
    assert room.summary.graded == []


def burning(seconds):
    return (
        "import time\nend = None\ndef variance(x):\n    global end\n"
        f"    end = end or time.process_time() + {seconds}\n"
        "    while time.process_time() < end: pass\n    return np.mean((x - x.mean()) ** 2)"
    )


def test_limits_count_cpu_time_whatever_the_load_and_are_set_by_exercise(room):
    crowd = 4 * all_cores()  # so each waits for a core far longer than the 1 s limit
    for number in range(crowd):
        room.hand_in(f"s{number}", room.work(variance=burning(0.6)))
    room.hand_in("slow", room.work(variance=burning(2)))
    scores = {name: s.points_so_far for name, s in room.grade(jobs=crowd + 3).items()}
    assert (scores.pop("slow"), set(scores.values())) == (5, {8})
    with (room.folder / "nbgrader_config.py").open("a") as config:
        config.write("c.Probbook.seconds = {'moments/variance': 4}\n")
    assert room.grade(only=["slow"])["slow"].total == 8


def test_a_record_in_format_1_opens():
    verdict = {"name": "typical", "points": 2, "passed": False, "problem": "", "example": {}}
    mark = {"notebook": "n", "grade_id": "g", "title": "T", "points": 3, "score": 1.0, "note": ""}
    mark |= {"verdicts": [verdict], "diagnosis": "", "teaches": "", "signature": ""}
    record = {"format": 1, "fingerprint": "f", "status": "graded", "cause": "", "repairs": []}
    record |= {"marks": [mark], "answers": {"n/g": "a"}, "blank": [], "software": "s"}
    opened = json.loads(Result.from_json(json.dumps(record)).to_json())
    (kept,) = opened.pop("marks")
    assert {
        key: opened[key] for key in record.keys() - {"format", "marks"}
    }.items() <= record.items()
    assert kept.pop("verdicts")[0].items() >= verdict.items()
    assert (kept | {"verdicts": [verdict]}).items() >= mark.items()
    with pytest.raises(CourseError, match="newer probbook"):
        Result.from_json(json.dumps(record | {"format": 99}))


def test_nbgraders_own_commands_use_the_engine(room):
    room.hand_in("bob", room.work(variance="def variance(x):\n    return 14 / 3"))  # memorised
    assert command(room.folder, "nbgrader", "autograde", "moments").returncode == 0
    with Gradebook(room.course.layout.db_url) as book:
        assert {s.student.id: s.score for s in book.assignment_submissions("moments")} == {
            "ann": 8,
            "bob": 5,
        }
    assert "known mistake" not in room.feedback("ann")

    blank = room.course.release("moments") / "moments.ipynb"
    work = room.work(bias="Because.")
    work["cells"][:0] = [c for c in json.loads(blank.read_text())["cells"] if c["id"] == DATA_ID]
    right = room.hand_in("cy", work)
    assert "Success!" in command(right.parent, "nbgrader", "validate", right).stdout
    failed = command(blank.parent, "nbgrader", "validate", blank).stdout
    assert "VALIDATION FAILED" in failed
    assert "Not attempted yet" in failed
