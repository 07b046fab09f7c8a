"""What `probbook new` writes, from its audit to a student's notebook and marks."""

import json
import re

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.commands.audit import audit
from autograder.commands.audit.leaks import squeeze
from autograder.commands.new import new
from autograder.course import Course
from probbook.selfcheck.packing import unpack, unpacked_text
from tests.grader.support import PATH, Classroom, command

UNBIASED = "def fit_gaussian(x):\n    return x.mean(), np.sum((x - x.mean()) ** 2) / (len(x) - 1)"
UNLISTED = "def fit_gaussian(x):\n    mean = x.mean()\n    return mean, np.sum((x - mean) ** 2)"
RULES = """
@exercise.criterion("leaves x alone", points=1, cases=2, unchanged=True)
def alone(rng, case):
    return {"x": rng.normal(size=2 + case)}
"""
ANSWERS = {
    "unbiased": UNBIASED,
    "unlisted": UNLISTED,
    "arrays": "def fit_gaussian(x):\n    return [x.mean()], [[np.mean((x - x.mean()) ** 2)]]",
    "in place": "def fit_gaussian(x):\n    m = x.mean()\n    x -= m\n    return m, x @ x / len(x)",
    "one output": "def fit_gaussian(x):\n    return x.mean()",
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    checks = new(Course(folder), "ps1") / "checks" / "fit_gaussian.py"
    checks.write_text(checks.read_text().replace("minutes=10", "minutes=10, seconds=1") + RULES)
    room = Classroom(folder, "ps1")
    for student, source in ANSWERS.items():
        room.hand_in(student, room.work(fit_gaussian=source))
    room.hand_in("blank", json.loads(nbformat.writes(released(room))))
    room.grade()
    return room


def released(room):
    return nbformat.read(room.course.release("ps1") / "ps1.ipynb", as_version=4)


def test_it_audits_as_it_stands_and_a_dead_link_fails(tmp_path, capsys):
    checks = new(Course(tmp_path), "ps1") / "checks" / "running_mean.py"
    assert audit(Course(tmp_path), ["ps1"], 2, True, [], None) == 0
    assert "12 of 12 mutants fail the self-check" in capsys.readouterr().out
    (tmp_path / "_toc.yml").write_text("root: index")
    checks.write_text(checks.read_text().replace("minutes=15", 'teaches="gone.html"'))
    assert audit(Course(tmp_path), ["ps1"], 1, False, [], None, ["RunningMean"]) == 1
    assert "running_mean.py is a dead link" in capsys.readouterr().out


def test_the_students_copy_states_its_terms_and_shows_no_hint(room):
    cells = {cell.id: cell for cell in released(room).cells}
    text = "\n".join(cell.source for cell in cells.values())
    for shown in ("**11 points.** Allow about 40 minutes", "**Warm-up, 4 points:**", "`mean` 25%"):
        assert shown in text
    for hidden in ("unbiased", "axes are labelled", "cumsum", "first.add"):
        assert hidden not in text
    assert len(cells["fit_gaussian"].source) < 120
    assert cells["self-check-data"].metadata.jupyter.source_hidden
    plot = cells["settling-plot"]
    assert (plot.cell_type, plot.metadata.nbgrader.points) == ("code", 2)


def test_the_self_check_has_every_kind_and_no_marked_input_or_solution(room):
    data = next(cell.source for cell in released(room).cells if cell.id == "self-check-data")
    packed = re.search(r'fit_gaussian="(.*)"', data)[1]
    titles = {example.title for example in unpack(packed).examples}
    assert titles > {c.name for c in room.assignment.exercises["fit_gaussian"].criteria}
    assert "`x` lacked its last entry" in unpack(packed).simplified
    text = squeeze(unpacked_text(packed))
    assert "x.mean()" not in text
    for case in room.assignment.marked_cases["fit_gaussian"]:
        assert squeeze(str(case.inputs["x"].tolist())) not in text


def test_run_all_passes_blanks_and_wrong_answers_and_tells_the_cause(room, monkeypatch):
    monkeypatch.setenv("PATH", PATH["PATH"])
    notebook = released(room)
    check = 'selfcheck.run("fit_gaussian")'
    endless = "def fit_gaussian(x):\n    while len(x) == 3:\n        pass\n    return 0, 0"
    extra = ["fit_gaussian(1)", UNBIASED, check, UNLISTED, check, endless, check, "print('end')"]
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in extra]
    NotebookClient(notebook, timeout=120).execute()  # raises at a cell that fails
    said = ["".join(o.get("text", "") for o in c.get("outputs", ())) for c in notebook.cells]
    demo, _, known, _, unlisted, _, stopped, end = (" ".join(text.split()) for text in said[-8:])
    assert said.count("Not attempted yet.\n") == 2
    assert "still blank" in demo
    assert "This is the unbiased variance" in known
    for words in ("Only `variance` is wrong", "`len(x)` times the right one", "line 3 of"):
        assert words in unlisted
    assert "three points: it ran too long" in stopped
    assert end == "end"


def test_each_named_output_earns_its_share(room):
    scores = {student: room.scores(student)["fit_gaussian"] for student in ANSWERS}
    assert scores == {
        "unbiased": 0.75,
        "unlisted": 0.75,
        "arrays": 4,
        "in place": 3,
        "one output": 0,
    }
    assert "0.5 / 2" in room.feedback("unbiased")
    assert "changes an argument" in room.feedback("in place")
    assert "Expected mean, variance, but got a number" in room.feedback("one output")


def test_feedback_diagnoses_what_nobody_listed(room):
    page = room.feedback("unlisted")
    for words in ("times the right one", "One small change to line 3", "fit_gaussian(x)"):
        assert words in page
    assert "known mistake" not in page


def test_the_data_cell_is_no_part_of_a_submission(room):
    assert room.scores("blank") == dict.fromkeys(room.scores("blank"), 0)
    assert "selfcheck.load" not in room.feedback("blank") + room.autograded("blank").read_text()


def test_an_author_can_try_an_answer(room):
    (room.folder / "mine.py").write_text(UNLISTED)
    said = command(room.folder, "probbook", "check", "ps1", "mine.py").stdout
    assert "The smallest example that fails" in said
    assert "0.75 of 4 points" in said
