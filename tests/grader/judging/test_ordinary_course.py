"""A course written for nbgrader alone, graded by both."""

import shutil

import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from autograder.errors import CourseError
from tests.grader.support import Classroom, answer, check, command, with_scratch

STUDENTS = {
    "right": {"why": "Because."},
    "hidden-failure": {"squares": "def squares(n):\n    return [1, 4]"},
    "partial": {"sign": "def sign(x):\n    return 1 if x > 0 else -1", "total": "total = 1 / 0"},
}


def gradebook_rows(room):
    with Gradebook(room.course.layout.db_url) as book:
        notebooks = [n for s in book.assignment_submissions("ps1") for n in s.notebooks]
        return {
            (n.student.id, n.name, row.name, type(row).__name__): (
                (row.auto_score, row.max_score, row.needs_manual_grade)
                if hasattr(row, "auto_score")
                else row.comment
            )
            for n in notebooks
            for row in (*n.grades, *n.comments)
        }


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom.ordinary(tmp_path_factory.mktemp("course"))
    for student, answers in STUDENTS.items():
        room.hand_in(student, room.work(**answers))
        if student != "hidden-failure":
            room.hand_in(student, room.work(1), "p2.ipynb")
    room.hand_in("right", b"def double(x): return 0", "tools.py")  # the master's version wins
    shutil.copytree(room.course.release("ps1"), room.course.submitted("ps1", "blank"))
    return room


def test_marks_equal_stock_nbgraders_and_its_gradebook_can_be_taken_over(room, tmp_path):
    for folder in ("source", "submitted"):
        shutil.copytree(room.folder / folder, tmp_path / folder)
    for words in (["generate_assignment"], ["autograde", "--Execute.shutdown_kernel=immediate"]):
        run = command(tmp_path, "nbgrader", *words, "ps1")
        assert run.returncode == 0, run.stderr
    stock = Classroom(tmp_path, "ps1", released=False)
    theirs = gradebook_rows(stock)
    room.grade()
    ours = gradebook_rows(room)
    assert ours.pop(("hidden-failure", "p2", "saved", "Comment")) == "No response."
    assert ours == {key: row for key, row in theirs.items() if key in ours}
    assert len(ours) == len(theirs) - 1
    assert room.scores("partial")["sign-test"] == 2
    assert room.scores("right")["saved-test"] == 4

    with Gradebook(stock.course.layout.db_url) as book:
        grade = book.find_grade("why", "p1", "ps1", "right")
        grade.manual_score, grade.needs_manual_grade = 1.5, False
        book.db.commit()
    score = stock.grade()["right"].marks["p1/why"]
    assert (score.score, score.needs_marking) == (1.5, False)
    assert stock.summary.moved == {}


def test_hidden_tests_reach_neither_feedback_nor_the_autograded_notebook(room):
    spy = "import traceback\ndef squares(n):\n    global seen\n    seen = traceback.format_stack()"
    spy += "\n    print(n, *seen)\n    return [1, 4]"
    room.hand_in("spy", with_scratch(room.work(squares=spy), "print(*seen, In, _i)\n%history", 99))
    room.grade(only=["spy", "hidden-failure"])
    for student in ("spy", "hidden-failure"):
        assert room.scores(student)["squares-test"] == 0
        shown = room.feedback(student) + room.autograded(student).read_text()
        for secret in ("last_square", "secret message", "Secret scheme", "model answer"):
            assert secret not in shown


def test_renamed_notebooks_go_to_the_right_master(room):
    room.hand_in("swapped", room.work(1), "a.ipynb")
    room.hand_in("swapped", room.work(0), "b.ipynb")
    room.grade(only=["swapped", "right"])
    assert room.scores("swapped") == room.scores("right") | {"why": 0}


def test_an_editable_cell_is_the_students_to_rewrite(tmp_path):
    cells = [
        new_code_cell("calls = []"),
        new_code_cell("calls.append('an example to replace')"),
        new_code_cell(""),
        answer("x", "", "x = 1"),
        check("t", 1, "assert x == len(calls)"),
    ]
    room = Classroom.ordinary(tmp_path, {"p1": cells})
    notebook = room.work()
    notebook["cells"][1]["source"] = "calls += [0]"
    room.hand_in("ann", notebook)
    ann = room.grade()["ann"]
    assert (ann.total, ann.result.repairs) == (1, [])


def test_where_nbgrader_is_wrong(tmp_path):
    cells = [
        new_code_cell("import numpy as np"),
        answer("f", "def f():", "return 1"),
        check("numpy-zero", 1, "np.float64(f() == 1)"),
        check("false", 1, "f() == 1"),
        check("stderr", 1, "import sys; print('note', file=sys.stderr); f();"),
        check("history", 1, "assert any(cell.startswith('def f') for cell in In)"),
        check("too-much", 1, "f() * 1.0"),
    ]
    room = Classroom.ordinary(tmp_path, {"p1": cells})
    room.hand_in("wrong", room.work(f="def f(): return 0"))
    room.hand_in("ends", room.work(f="def f(): import os; os._exit(0)"))
    room.hand_in("overflows", room.work(f="def f(): return 2"))
    submissions = room.grade()
    assert room.scores("wrong") == {
        "numpy-zero": 0,
        "false": 0,
        "stderr": 1,
        "history": 1,
        "too-much": 0,
    }
    assert room.scores("ends") == room.scores("wrong") | {"stderr": 0}
    assert (submissions["overflows"].state, submissions["overflows"].total) == ("error", None)


def test_a_solution_that_the_sandbox_blocks_stops_grading_until_it_is_allowed(tmp_path):
    (data := tmp_path / "shared.txt").write_text("7")
    cells = [
        answer("x", "", f"x = int(open({str(data)!r}).read())"),
        check("t", 1, "assert x == 7"),
    ]
    with pytest.raises(CourseError, match=r"PermissionError[\s\S]*readable"):
        Classroom.ordinary(tmp_path / "course", {"p1": cells})
    with (tmp_path / "course/nbgrader_config.py").open("a") as config:
        config.write(f"c.Probbook.readable = [{str(data)!r}]\n")
    room = Classroom(tmp_path / "course", "ps1")
    room.hand_in("ann", room.work())
    assert room.grade()["ann"].total == 1


@pytest.mark.parametrize(("line", "ready"), [("x.sum().backward()", True), ("x.sum()", False)])
@pytest.mark.slow
def test_torchs_compiler_is_preloaded_only_for_work_with_gradients(tmp_path, line, ready):
    cells = [
        new_code_cell(f"import sys, torch\nx = torch.ones(1, requires_grad=True)\n{line}"),
        answer("loaded", "", "loaded = 'torch._dynamo' in sys.modules"),
        check("loaded-test", 1, f"assert loaded is {ready}"),
    ]
    room = Classroom.ordinary(tmp_path, {"p1": cells})
    room.hand_in("ann", room.work())
    assert room.grade()["ann"].total == 1
