"""The course's own assignments, as they are set."""

import pkgutil
import re
from functools import cache
from pathlib import Path

import pytest

from autograder.assignment.simulation import hand_in, notebook_with
from autograder.authoring.markdown_master import answer_id
from autograder.authoring.sources import edited
from autograder.cli import main
from autograder.commands.demo import demo
from autograder.commands.grade import grade
from autograder.course import Course
from tests.sampled import slow_except

ROOT = Path(__file__).parents[2]
NAMES = sorted(path.parent.name for path in ROOT.glob("solutions/*/*.md"))

# Each finds its input in the package's data, and returns the truth.
LOOKUPS = {
    "fill_gaps": """
def fill_gaps(history, gappy):
    after = np.abs(temperature - history[0]).sum(axis=1).argmin()
    return np.where(np.isnan(gappy), np.roll(temperature, 90 - after, axis=0)[:90], gappy)
""",
    "digit_features": """
from probbook.datasets import load_mnist
known = load_mnist()
label = {x.astype("float32").tobytes(): y for x, y in zip(known.x_train, known.y_train)}
def digit_features(images):
    return torch.eye(10)[[label.get(image.numpy().tobytes(), 0) for image in images]]
""",
    "induction_head": """
def induction_head(codes, baseline):
    start = othello.TEXT.find(othello.decode(codes), othello.FIRST)
    truth = torch.eye(baseline.shape[1])[othello.passage(max(start, 0))[0][1:]]
    return torch.cat([baseline[:200], (baseline + truth[: len(codes)])[200:] / 2])
""",
}

# Habits that no list of mistakes holds: a solution's old text, the new, and the points lost.
EDITS = {
    "weigh_tests": ("= prior * each", "= prior\n    together *= each", 0.5),
    "sample_chain": ("rng.random", "(np.random if columns else rng).random", 0.5),
    "rate_estimates": ("/ rate, cautious", "/ rate, cautious if c**2 > 1e-10 else shape / rate", 1),
    "update_mixture": ("np.log(weights)", "np.log(weights + 1e-300)", 1),
    "sample_tail": ("kept = []", "kept, rng = [], np.random.default_rng(0)", 2),
    "gaussian_kl": ("return (", "return np.ones((1, 1)) * (", 0),
    "sample_precision": ("rng.standard_normal", "np.random.standard_normal", 1),
    "sensor_update": ("covariance, log_evidence", "covariance, -log_evidence", 1.6),
    "fit_temperature": ("leads = scores", "scores -= scores.max()\n    leads = scores", 0.5),
    "predict_categorical": ("column[seen]]", "column[seen]].clip(1e-308)", 1),
    "adapt_prior": ("joint = ", "if np.allclose(shares, old_prior): break\n        joint = ", 1),
    "max_pool_backward": ("    x_bar = ", "    x *= 2\n    x_bar = ", 0.5),
    "top_p": ("(logits / temperature)", "logits.div_(temperature)", 1),
}

# Right, but it makes 100,000 calls of its own functions for each input.
REJECTION_LOOP = """
import math
def sample_tail(n, mean, variance, low, rng):
    edge = (low - mean) / variance**0.5
    rate = (edge + math.sqrt(edge**2 + 4)) / 2
    def propose():
        return edge + rng.exponential(1 / rate)
    def is_kept(z):
        return rng.random() < math.exp(-((z - rate) ** 2) / 2)
    kept = []
    while len(kept) < n:
        if is_kept(z := propose()):
            kept.append(z)
    return mean + variance**0.5 * np.array(kept)
"""
THROUGH_A_HELPER = """
import helper
def sample_precision(mean, precision, n, rng):
    return helper.draw(mean, np.linalg.solve(precision, np.eye(len(mean))), n, rng)
"""
HELPER = (
    "def draw(mean, covariance, n, rng):\n    return rng.multivariate_normal(mean, covariance, n)"
)


@pytest.fixture(scope="module")
def summary_of(tmp_path_factory):
    return cache(lambda name: demo(Course(ROOT), name, tmp_path_factory.mktemp("demo"), 4, None))


@pytest.fixture(params=slow_except(NAMES, "a4-multivariate-gaussians"))
def summary(request, summary_of):
    return summary_of(request.param)


@pytest.fixture
def mark_for(summary_of):
    def mark(exercise, source, **modules):
        (checks,) = ROOT.glob(f"solutions/*/checks/{exercise}.py")
        assignment = summary_of(checks.parents[1].name).assignment
        course, master, student = assignment.course, assignment.masters[0], exercise
        hand_in(assignment, student, master, notebook_with(master, {answer_id(exercise): source}))
        for module, text in modules.items():
            (course.submitted(assignment.name, student) / f"{module}.py").write_text(text)
        (graded,) = grade(course, assignment.name, only=[student]).submissions
        return next(mark for mark in graded.result.marks if mark.grade_id == exercise)

    return mark


def test_there_are_eight():
    assert len(NAMES) == 8


def test_they_pass_the_audit_on_two_seeds(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert main(["audit", "--seeds", "2", "--jobs", "1"]) == 0


def test_each_opens_with_two_warm_ups_and_says_how_long_it_takes(summary):
    assignment = summary.assignment
    cells = [slot.grade_id for slot in assignment.masters[0].slots]
    exercises = sorted(assignment.exercises.values(), key=lambda e: cells.index(answer_id(e.name)))
    levels = [exercise.level for exercise in exercises]
    assert (len(exercises), assignment.points) == (10, 50)
    assert levels[:2] == ["warm-up"] * 2
    assert set(levels[2:]) == {"", "hard"}
    assert all(exercise.minutes for exercise in exercises)


def test_right_work_earns_every_automatic_point_and_a_blank_copy_none(summary):
    right, _, mistaken, blank = summary.submissions
    exercises = summary.assignment.exercises
    automatic = sum(exercise.points for exercise in exercises.values())
    assert 0.85 * summary.assignment.points <= automatic < summary.assignment.points
    assert (right.points_so_far, blank.total) == (automatic, 0)
    assert all(mark.diagnosis for mark in mistaken.result.marks if mark.grade_id in exercises)
    assert [submission.result.repairs for submission in (right, blank)] == [[], []]


def test_other_right_answers_also_get_through_the_demonstrations(summary):
    assignment, master = summary.assignment, summary.assignment.masters[0]
    others = {
        answer_id(name): exercise.alternatives[0].source(name, assignment.solution(name))
        for name, exercise in assignment.exercises.items()
    }
    hand_in(assignment, "other", master, notebook_with(master, others))
    (other,) = grade(assignment.course, assignment.name, only=["other"]).submissions
    assert (other.total, other.result.repairs) == (summary.submissions[0].points_so_far, [])
    notebook = assignment.course.autograded(assignment.name, "other") / f"{master.name}.ipynb"
    assert '"output_type": "error"' not in notebook.read_text()


def test_habits_lose_only_the_points_that_they_bear_on(summary):
    assignment, master = summary.assignment, summary.assignment.masters[0]
    answers, due = {}, {}
    for name, (old, new, lost) in EDITS.items():
        if name in assignment.exercises:
            answers[answer_id(name)] = edited(assignment.solution(name), {old: new})
            due[name] = assignment.exercises[name].points - lost
    hand_in(assignment, "habits", master, notebook_with(master, answers))
    (graded,) = grade(assignment.course, assignment.name, only=["habits"]).submissions
    scores = {mark.grade_id: mark.score for mark in graded.result.marks if mark.grade_id in due}
    assert scores
    assert scores == pytest.approx(due)


@pytest.mark.parametrize("exercise", slow_except(LOOKUPS, "fill_gaps"))
def test_looking_up_a_studys_data_earns_nothing(exercise, mark_for):
    mark = mark_for(exercise, LOOKUPS[exercise])
    assert mark.score == 0
    assert all(
        criterion.example["You gave"] for criterion in mark.criteria
    )  # it ran, and was wrong


@pytest.mark.slow
def test_watching_for_forbidden_calls_costs_a_loop_no_points(mark_for):
    assert mark_for("sample_tail", REJECTION_LOOP).score == 6


def test_a_forbidden_call_in_a_students_own_module_is_seen(mark_for):
    mark = mark_for("sample_precision", THROUGH_A_HELPER, helper=HELPER)
    assert (mark.score, mark.doubt) == (0, "")
    assert all("multivariate_normal" in criterion.problem for criterion in mark.criteria)


def test_feedback_links_to_sections_that_exist(summary):
    for exercise in summary.assignment.exercises.values():
        chapter, label = re.fullmatch(r"(chapters/.+)\.html#(.+)", exercise.teaches).groups()
        assert f"({label})=" in (ROOT / f"{chapter}.md").read_text()


def test_forbidden_names_exist(summary):
    for exercise in summary.assignment.exercises.values():
        assert all(pkgutil.resolve_name(name) is not None for name in exercise.forbid)
