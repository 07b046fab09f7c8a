"""Random terms, with kills, give the marks of a simple model after every step."""

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.gradebook import recording
from tests.grader.course_shell import zipped
from tests.grader.term import LENIENT, SQUARES, STRICT, Term, moodle, without_sandbox, work

DUE = datetime(2027, 2, 5, 23, 59)
NAMES = {"ann-11": 11, "bo-12": 12, "cy-13": 13}
UNREADABLE = ("cut short", "")
STUDENTS = st.sampled_from(list(NAMES))
WORK = st.sampled_from([*((s, e) for s in SQUARES for e in ("So.", "", "Thus.")), UNREADABLE])
QUESTIONS = st.sampled_from(["why", "square"])
KILL = st.none() | st.integers(0, 14)


def text_of(answers):
    return "{" if answers == UNREADABLE else work(*answers)


@dataclass
class Pupil:
    """What the model knows of one student."""

    uploaded: tuple | None = None  # the answers in the LMS, and their time
    counting: tuple | None = None  # the answers that were collected, and their time
    is_emailed: bool = False
    graded: tuple | None = None  # the answers, and the test that they were graded with
    by_hand: dict = field(default_factory=dict)  # by question: points, and what they were for
    extension: int = 0
    is_excused: bool = False


class RandomTerm(RuleBasedStateMachine):
    @initialize(system=st.sampled_from(["Canvas", "Moodle"]), first=st.tuples(WORK, WORK))
    def start(self, system, first):
        self.term, self.system = Term(Path(tempfile.mkdtemp(dir=self.scratch))), system
        self.pupils = {name: Pupil() for name in NAMES}
        self.now, self.downloads = DUE - timedelta(hours=20), []
        self.test, self.points, self.synced_points, self.worth = STRICT, 4, 4, None
        for name, answers in zip(NAMES, first, strict=False):
            self.pupils[name].uploaded = (answers, self.tick())
        self.collect(None)
        self.grade(None)

    def tick(self):
        self.now += timedelta(hours=5)
        return self.now

    def run_killed(self, after, *words):
        """Die at some step that writes, with no chance to tidy up. Then look, which is safe."""
        if after is None:
            return
        if not (child := os.fork()):
            steps = iter(range(after))

            def dying(function):
                return lambda *a, **k: (
                    os._exit(9) if next(steps, None) is None else function(*a, **k)
                )

            os.rename, os.replace = dying(os.rename), dying(os.replace)
            recording.update_rows = dying(recording.update_rows)  # within a transaction
            try:
                self.term.run(*words)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        status = self.term.run("export", "ps1", "--output", self.term.outside / "marks.csv")
        assert status < 2 or "interrupted" in self.term.printed, self.term.printed

    def run(self, kill, *words):
        self.run_killed(kill, *words)
        assert self.term.run(*words) < 2, self.term.printed

    def collect(self, kill):
        files, times = {}, {}
        for name, pupil in self.pupils.items():
            if pupil.uploaded:
                (answers, time), (called, number) = pupil.uploaded, name.split("-")
                attachment = int((time - DUE).total_seconds()) // 60 + 9000
                canvas = f"{called}_{number}_{attachment}_ps1.ipynb"
                files[canvas if self.system == "Canvas" else moodle(called, number)] = text_of(
                    answers
                )
                times[f"n{number}"] = time
                pupil.counting = pupil.counting if pupil.is_emailed else pupil.uploaded
        packed = zipped(files, when=self.tick().timetuple()[:6])
        self.downloads.append(self.term.write(f"{len(self.downloads)}.zip", packed))
        self.run(kill, "collect", "ps1", self.downloads[-1], *self.term.times(**times))

    @rule(name=STUDENTS, answers=WORK, kill=KILL, is_graded=st.booleans())
    def resubmit(self, name, answers, kill, is_graded):
        self.pupils[name].uploaded = (answers, self.tick())
        self.collect(kill)
        if is_graded:
            self.grade(None)

    @rule(data=st.data())
    def collect_an_old_download(self, data):
        self.run(None, "collect", "ps1", data.draw(st.sampled_from(self.downloads)))

    @rule(name=st.sampled_from(list(NAMES)[:2]), answers=WORK, kill=KILL)
    def email(self, name, answers, kill):
        pupil, file = self.pupils[name], self.term.write("mail.ipynb", text_of(answers))
        pupil.counting, pupil.is_emailed = (answers, self.tick()), True
        self.run(kill, "collect", "ps1", file, "--student", NAMES[name], "--time", self.now)

    @rule(kill=KILL)
    def grade(self, kill):
        self.run(kill, "grade", "ps1", "--jobs", 1)
        self.synced_points = self.points
        for pupil in self.pupils.values():
            pupil.graded = pupil.counting and self.version(pupil)

    def version(self, pupil):
        """An emailed file has another name, so it is other work even with the same answers."""
        return pupil.counting[0], self.test, pupil.is_emailed

    def markable(self):
        pupils = self.pupils.items() if self.points == self.synced_points else ()
        return [name for name, p in pupils if p.counting and p.graded == self.version(p)]

    def basis(self, pupil, question):
        """The answer, the points and the automatic mark."""
        (square, essay), points = pupil.counting[0], 6 if question == "square" else self.points
        if (square, essay) == UNREADABLE:
            return ("unreadable", pupil.is_emailed), points, None
        if question == "why":
            return essay, points, None if essay else 0
        return (
            square,
            points,
            6 * (square == "right" or (square, self.test) == ("rounded", LENIENT)),
        )

    @precondition(markable)
    @rule(data=st.data(), points=st.sampled_from([0, 1.5, 3]))
    def mark(self, data, points):
        name = data.draw(st.sampled_from(self.markable()))
        for question in data.draw(st.sets(QUESTIONS, min_size=1).map(sorted)):
            self.term.mark_by_hand(name, points, question)
            self.pupils[name].by_hand[question] = (points, self.basis(self.pupils[name], question))

    @rule(
        test=st.sampled_from([STRICT, LENIENT]),
        points=st.sampled_from([4, 8]),
        is_graded=st.booleans(),
    )
    def change_the_master(self, test, points, is_graded):
        self.test, self.points = test, points
        self.term.set_master(test=test, points=points)
        if is_graded:
            self.grade(None)

    @rule(name=STUDENTS, days=st.integers(0, 2))
    def extend(self, name, days):
        self.pupils[name].extension = days
        self.term.extend(*(f"*,{NAMES[n]},{p.extension} days" for n, p in self.pupils.items()))

    @rule(worth=st.sampled_from([0, 2]), kill=KILL)
    def rescale(self, worth, kill):
        self.worth, self.synced_points = worth, self.points
        self.run(kill, "rescale", "ps1", "why", worth, "--reason", "at random")

    @rule(name=st.sampled_from(list(NAMES)[:2]))
    def excuse(self, name):
        pupil, self.synced_points = self.pupils[name], self.points
        self.run(
            None, "excuse", "ps1", name, "--reason", "at random", *["--undo"] * pupil.is_excused
        )
        pupil.is_excused = not pupil.is_excused

    @rule(lost=st.sampled_from(["gradebook.db", ".probbook"]))
    def lose_and_restore(self, lost):
        self.grade(None)  # marks given with nbgrader's own tools are copied by the next command
        path = self.term.home / lost
        shutil.rmtree(path) if path.is_dir() else path.write_bytes(b"")
        self.term.refused("status")
        self.term.ok("restore", "latest")
        (self.term.outside / "marks.csv").unlink(missing_ok=True)

    def score(self, pupil, question):
        answer, points, automatic = self.basis(pupil, question)
        if question not in pupil.by_hand:
            return automatic
        given, (old_answer, old_points, old_automatic) = pupil.by_hand[question]
        stands = (answer, points) == (old_answer, old_points) and automatic in (
            old_automatic,
            given,
        )
        return given if stands else None

    def expected(self, pupil):
        if pupil.is_excused:
            return "excused"
        if pupil.graded != self.version(pupil):
            return "not graded"
        weight = 1 if self.worth is None else self.worth / self.points
        square, why = self.score(pupil, "square"), self.score(pupil, "why") if weight else 0
        if square is None or why is None:
            return "unreadable" if pupil.counting[0] == UNREADABLE else "needs marking"
        days = max(-((DUE - pupil.counting[1]) // timedelta(days=1)) - pupil.extension, 0)
        return pytest.approx((square + why * weight) * max(1 - days / 10, 0), abs=1e-4)

    @invariant()
    def the_export_agrees_and_changes_nothing(self):
        before = self.term.records()[0]
        expected = {name: self.expected(p) for name, p in self.pupils.items() if p.counting}
        assert self.term.marks() == expected
        assert self.term.records()[0] == before


@pytest.mark.parametrize("terms", [4, pytest.param(60, marks=pytest.mark.slow)])
def test_random_terms(monkeypatch, tmp_path, terms):
    without_sandbox(monkeypatch, tmp_path)
    monkeypatch.setattr(RandomTerm, "scratch", tmp_path, raising=False)
    options = settings(
        max_examples=terms,
        stateful_step_count=20,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(terms)(RandomTerm), settings=options)
