"""The audit must pass on sound checks, and name each kind of flaw."""

import re
import zipfile
from pathlib import Path

import pytest
from scipy.stats import binom

from autograder.authoring import sampling_tolerance
from autograder.commands.audit import audit
from autograder.commands.audit.leaks import PASSAGE, SHORTEST, Secrets
from autograder.commands.release import release
from autograder.errors import CourseError
from tests.grader.support import Classroom

FLAWS = """
exercise.alternative("not right at all", {"(x - mean)": "(x + mean)"})
exercise.mistake("Harmless.", {"(x - mean)": "(-mean + x)"})
exercise.mistake("A twin of the second.", {"(x - mean)": "(x + 0)"})
exercise.mistake("A typing slip.", {"(x - mean)": "(x - maen)"})
exercise.criterion("fixed", points=1)(lambda rng: dict(x=np.array([1, 5]), mean=1, spread=4))
exercise.criterion("zero", points=1)(lambda rng: dict(x=np.ones(2), mean=1.0, spread=rng.random()))
exercise.equivalent("gone → missing", "there is no such mutant")
"""


def test_the_exercise_in_the_manual_passes_the_audit(tmp_path, capsys):
    room = Classroom.with_probes(tmp_path)
    manual = (Path(__file__).parents[3] / "docs" / "writing-assignments.md").read_text()
    with (tmp_path / "solutions/moments/moments.md").open("a") as master:
        master.write("\n+++\n\n" + re.search(r"````md\n(.*?)````", manual, re.DOTALL)[1])
    checks = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    (tmp_path / "solutions/moments/checks/value_range.py").write_text(checks)
    assert audit(room.course, ["moments"], 3, True, [], None) == 0
    assert re.search(
        r"value_range +2 +2 earn all +earn none +2 diagnosed +3/3", capsys.readouterr().out
    )


def test_each_flaw_is_named(tmp_path, capsys):
    room = Classroom.with_probes(tmp_path)
    with (tmp_path / "solutions/moments/checks/standardise.py").open("a") as checks:
        checks.write(FLAWS)
    master = tmp_path / "solutions/moments/moments.md"
    master.write_text(master.read_text().replace("/ len(x)", "/ max(len(x), 1)"))
    with zipfile.ZipFile(tmp_path / "site.zip", "w") as archive:
        lines = master.read_text().splitlines()
        archive.writestr(
            "page.html",
            "".join(f"<span>{line}</span>" for line in lines if "=" in line or "return" in line),
        )
    assert audit(room.course, ["moments"], 1, True, [tmp_path / "site.zip"], None) == 1
    said = capsys.readouterr().out
    for finding in (
        "“not right at all” fails “typical input”",
        "“Harmless.” loses no points",
        "“A twin of the second.” is diagnosed as “This leaves the mean in.”",
        "the memorised value of “two points” earns “fixed”",
        "feedback shows the marked inputs of “fixed”",
        "zeros of the right shape earns “zero”",
        "it has no example of “fixed”",
        "“not right at all” fails the self-check's “two points”",
        "“Harmless.” passes the self-check",
        "“A typing slip.” does not run",
        "NOTE flip: a habit earns full marks: ignoring the generator",
        "NOTE standardise: a habit earns full marks: 1e-12 added to each denominator",
        "no mutant is called “gone → missing”",
        "survived in variance: max(len(x), 1) → max(len(x), 2)",
        "site.zip/page.html holds part of moments/variance-answer",
    ):
        assert finding in said


@pytest.mark.parametrize("length", [SHORTEST, PASSAGE])
def test_a_secret_is_found_wherever_it_starts_and_only_if_whole(length):
    passage = "".join(map(str, range(100)))[:length]
    secrets = Secrets({passage: "a solution"})
    for before in range(PASSAGE):
        assert len([*secrets.in_text("page", "x" * before + " ".join(passage))]) == 1
        assert [*secrets.in_text("page", "x" * before + passage[:-1])] == []


@pytest.mark.parametrize("n", [100, 2_000])
def test_the_sampling_tolerance_holds_against_the_exact_distribution(n):
    # Two fair-coin counts differ by a binomial(2n, 1/2) count less n.
    assert 2 * binom.sf(n + n * sampling_tolerance(n, 1), 2 * n, 0.5) < 1e-8


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (":exercise: flip", ":exercize: flip", "marked neither 'exercise' nor 'written'"),
        ('"written"', '"writen"', "marked neither 'exercise' nor 'written'"),
        (":exercise: flip", ":exercise: flop", "no file in checks/ defines"),
        ("BEGIN SOLUTION", "BEGIN ANSWER", "no '### BEGIN SOLUTION' line"),
        ('"points": 2}', '"points": 2', "moments.md"),
        ("np.sqrt(spread)", "spread**0.5", "which the solution has 0 times"),
    ],
)
def test_a_slip_in_the_master_stops_the_release(tmp_path, old, new, complaint):
    room = Classroom.with_probes(tmp_path, released=False)
    master = tmp_path / "solutions/moments/moments.md"
    master.write_text(master.read_text().replace(old, new))
    with pytest.raises(CourseError, match=complaint):
        release(room.course, "moments")
    assert not room.course.release("moments").exists()
