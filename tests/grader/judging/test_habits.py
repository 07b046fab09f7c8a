"""What students and test writers really do in an ordinary notebook, and what it should earn."""

import json
import re
import tempfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.authoring.markdown_master import nbgrader_cell
from autograder.commands.grade import print_summary
from autograder.errors import CourseError
from tests.grader.support import Classroom, answer, check, place_of, with_scratch, write_ordinary

RIGHT, WRONG = "def f(x):\n    return x * x", "def f(x):\n    return x + x"
F = answer("f", "def f(x):", "return x * x")
COLAB = "from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive/MyDrive"
PIP = "import subprocess, sys\nsubprocess.check_call([{}, 'install', '-q', 'numpy'])"
HARMLESS = {
    "cd": "%cd .",
    "store": "a = 1\n%store a",
    "colab": COLAB,
    "asks for colab": "try: import google.colab\nexcept ImportError: pass\nelse: 1 / 0",
    "colab extension": "%load_ext google.colab.data_table",
    "conda": "%conda install -y numpy",
    "pip magic": "%pip install numpy",
    "pip module": PIP.format("sys.executable, '-m', 'pip'"),
    "pip program": PIP.format("'pip'"),
    "stdout": "import subprocess, sys\nsubprocess.run(['echo'], stdout=sys.stdout)",
    "pool": "import multiprocessing\nassert multiprocessing.Pool(2).map(abs, [-1]) == [1]",
    "touch": "from pathlib import Path\nPath('a').touch()\nopen('a')",
    "home": "from pathlib import Path\n(Path.home() / 'a').write_text('')",
}
# What comes before a right answer, and the cause that a person is given.
REFUSED = {
    "shared folder": (f"open('{tempfile.gettempdir()}/saved.txt', 'w')", "denied access to a file"),
    "caught": (
        "try:\n    open('/etc/hostname', 'a')\nexcept OSError:\n    raise SystemExit",
        "a file",
    ),
    "package": ("import not_installed_here", "missing here, or is of another version (not_inst"),
    "version": ("from numpy import added_next_year", "another version (numpy)"),
    "socket": ("import socket\nsocket.socket()", "no network"),
    "command": ("!no-such-tool > data.txt\nint(open('data.txt').read())", "command failed"),
    "program": ("import subprocess\nsubprocess.run(['no-such-tool'])", "missing (no-such-tool)"),
    "drive": (f"{COLAB}\nopen('data-on-drive.csv')", "were on Colab"),
    "upload": ("from google.colab import files\nfiles.upload()['data.csv']", "were on Colab"),
    "system package": ("!apt-get install -y graphviz\nraise OSError", "installation was skipped"),
    "memory": ("bytearray(10**10)", "limit on memory"),
}


def marks(room, student):
    """A final mark is a number. One that awaits a person is None."""
    found = room.submissions[student].marks.values()
    return {mark.grade_id: None if mark.needs_marking else mark.score for mark in found}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    cells = [
        new_code_cell("try:\n    import optional_extra\nexcept ImportError:\n    pass"),
        new_markdown_cell("## Squares"),
        F,
        check("f-test", 2, "assert f(3) == 9"),
        new_markdown_cell("## Cubes"),
        answer("g", "def g(x):", "return x**3"),
        check("g-test", 1, "assert g(2) == 8"),
        new_markdown_cell("## Plot them"),
        nbgrader_cell("code", "plot = 1", "code", grade=True, solution=True, points=1),
        new_markdown_cell("## Explain"),
        nbgrader_cell("markdown", "Because.", "prose", grade=True, solution=True, points=1),
    ]
    room = Classroom.ordinary(tmp_path_factory.mktemp("course"), {"p1": cells})
    with (room.folder / "nbgrader_config.py").open("a") as config:
        config.write("c.Probbook.cell_seconds = 20\n")
    stubs = {slot.grade_id: slot.released for slot in room.assignment.masters[0].slots}

    def work(**answers):
        return room.work(**{"code": stubs["code"]} | answers)

    def beside(cell, source, offset=1):
        notebook = work(f=stubs["f"] if cell == "f" else RIGHT)
        return with_scratch(notebook, source, place_of(notebook, cell) + offset)

    for name, start in HARMLESS.items():
        room.hand_in(name, work(f=f"{start}\n{RIGHT}", g="def g(x): return 0"))
    for name, (start, _) in REFUSED.items():
        room.hand_in(name, work(f=f"{start}\n{RIGHT}"))
    room.hand_in("inside", work(f="def f(x):\n    import not_installed_here", g="g = abs"))
    room.hand_in("blank", with_scratch(work(f=stubs["f"]), "import not_installed_here", 0))
    room.hand_in("code below", beside("code", "plot = 2"))
    room.hand_in("code above", beside("code", "plot = 2", 0))
    room.hand_in("plot only", beside("prose", "import matplotlib.pyplot as plt\nplt.plot([1]);"))
    room.hand_in("above the stub", beside("f", RIGHT, 0))
    room.hand_in("below the test", beside("f", RIGHT, 2))
    notebook = with_scratch(work(), "f = None", 3)
    notebook["cells"][3]["metadata"]["tags"] = ["skip-execution"]
    room.hand_in("skipped cell", notebook)
    room.grade()
    return room


@pytest.mark.parametrize("student", HARMLESS)
def test_a_harmless_habit_costs_nothing_and_excuses_nothing(room, student):
    assert marks(room, student) == {"f-test": 2, "g-test": 0, "code": 0, "prose": 0}


@pytest.mark.parametrize("student", REFUSED)
def test_points_lost_after_a_refusal_go_to_a_person(room, student):
    assert marks(room, student) == {"f-test": None, "g-test": 1, "code": 0, "prose": 0}
    assert REFUSED[student][1] in room.submissions[student].marks["p1/f-test"].doubt
    assert room.submissions[student].total is None


def test_a_refusal_inside_one_answer_leaves_other_losses_final(room):
    assert marks(room, "inside") == {"f-test": None, "g-test": 0, "code": 0, "prose": 0}
    assert marks(room, "blank")["f-test"] == 0


def test_the_summary_groups_doubts_by_cause(room, capsys):
    print_summary(room.summary)
    _, _, listed = capsys.readouterr().out.partition("(not_installed_here)")
    assert listed.split("\n")[1:3] == ["    inside: f-test", "    package: f-test"]


@pytest.mark.parametrize(
    ("student", "waiting"),
    [
        ("code below", "code"),
        ("code above", "code"),
        ("plot only", "prose"),
        ("above the stub", "f-test"),
        ("below the test", "f-test"),
    ],
)
def test_work_beside_an_untouched_stub_goes_to_a_person(room, student, waiting):
    assert marks(room, student) == {"f-test": 2, "g-test": 1, "code": 0, "prose": 0} | {
        waiting: None
    }


def test_a_cell_tagged_to_be_skipped_is(room):
    assert marks(room, "skipped cell")["f-test"] == 2


UNIT = (
    "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(f(3), 9)\n"
)
CATCH = "import logging, sys, traceback\ntry:\n    assert f(3) == 9\nexcept AssertionError:\n    "
DOCTEST = 'import doctest\ndef t():\n    """\n    >>> f(3)\n    9\n    """\n'
TESTS = {
    "unittest": UNIT + "unittest.main(argv=[''], exit=False)",
    "unittest-unshown": UNIT + "unittest.main(argv=[''], exit=False);",
    "unittest-silent": UNIT + "unittest.TestSuite([T('test')]).run(unittest.TestResult())",
    "traceback": CATCH + "traceback.print_exc()",
    "traceback-stdout": CATCH + "print(traceback.format_exc())",
    "shown-error": CATCH + "get_ipython().showtraceback()",
    "stderr": CATCH + "print('expected 9', file=sys.stderr)",
    "logged": CATCH + "logging.error('expected 9')",
    "printed": "print('Test passed' if f(3) == 9 else 'Test failed')",
    "truth": "print(f(3) == 9)",
    "dictionary": "{'passed': f(3) == 9}",
    "doctest": DOCTEST + "doctest.run_docstring_examples(t, globals())",
    "script": "open('t.py', 'w').write('assert f(3) == 9')\n%run -i t.py",
    "command": "value = f(3)\n!test {value} = 9",
    "array": "import numpy as np\nf(np.arange(4)) == np.arange(4) ** 2",
    "negative": "2.0 if f(3) == 9 else -1.0",
    "nan": "2.0 if f(3) == 9 else float('nan')",
    "shows-a-quantity": "assert f(3) == 9\n-1.5",
    "own-notebook": "assert 'x * x' in open('p1.ipynb').read() and f(3) == 9",
}
VAGUE = {
    "encouraging": "print('Richtig' if f(3) == 9 else 'Falsch')",
    "score": "print(f'Score: {2.0 * (f(3) == 9)}/2')",
    "beside-an-assert": "assert callable(f)\nif f(3) != 9: print('f(3) should be 9')",
}
NOISY = """import logging, sys, traceback, warnings
def f(x):
    warnings.warn('failed to converge'); logging.error('failed'); print('wrong', file=sys.stderr)
    traceback.print_stack()
    return x * x"""


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    cells = [F, *(check(name, 2, source) for name, source in TESTS.items())]
    cells.append(check("warns", 2, "import warnings\nif f(3) != 9: warnings.warn('slow')"))
    cells += [check(name, 2, source) for name, source in VAGUE.items()]
    cells.append(
        check("echoes", 2, "import inspect\nassert f(2) == 4\nprint(inspect.getsource(f))")
    )
    room = Classroom.ordinary(tmp_path_factory.mktemp("course"), {"p1": cells})
    for student, source in {"right": RIGHT, "noisy": NOISY, "wrong": WRONG}.items():
        room.hand_in(student, room.work(f=source))
    room.grade()
    return room


@pytest.mark.parametrize("test", TESTS)
def test_a_failed_test_earns_nothing_however_it_says_so(tested, test):
    found = [marks(tested, student)[test] for student in ("right", "noisy", "wrong")]
    assert found == [2, 2, 0]


def test_a_warning_or_an_echo_of_the_answer_costs_nothing(tested):
    assert marks(tested, "wrong")["warns"] == marks(tested, "noisy")["echoes"] == 2


@pytest.mark.parametrize("test", VAGUE)
def test_unclear_words_go_to_a_person(tested, test):
    assert [marks(tested, student)[test] for student in ("right", "noisy", "wrong")] == [2, 2, None]


def unreleased(folder, notebooks, config=""):
    write_ordinary(folder, notebooks)
    with (folder / "nbgrader_config.py").open("a") as file:
        file.write(config)
    return Classroom(folder, "ps1", released=False)


def test_a_test_that_the_solution_fails_gives_nobody_a_final_zero(tmp_path):
    cells = [F, check("good", 1, "assert f(3) == 9"), check("broken", 1, "assert f(3) == 10")]
    room = unreleased(tmp_path, {"p1": cells})
    room.assignment = room.load()
    room.hand_in("ann", room.work(f=WRONG))
    room.grade()
    assert marks(room, "ann") == {"good": 0, "broken": None}


def test_another_notebook_can_be_run_and_a_given_cell_skipped(tmp_path):
    skipped = nbgrader_cell("code", "three = 4", "skipped", locked=True)
    skipped.metadata.tags = ["skip-execution"]
    main = [new_code_cell("%run helpers.ipynb"), skipped, F, check("t", 2, "assert f(three) == 9")]
    room = Classroom.ordinary(tmp_path, {"helpers": [new_code_cell("three = 3")], "p1": main})
    room.hand_in("ann", room.work(1), "p1.ipynb")
    assert room.grade()["ann"].total == 2


SPY = """import inspect, pathlib
def f(x):
    global seen
    frame = inspect.currentframe().f_back
    seen = f"{x} {frame.f_code.co_consts} {inspect.getframeinfo(frame).code_context}"[::-1]
    pathlib.Path("seen.txt").write_text(seen)
    return x * x"""


def test_nothing_of_a_hidden_test_reaches_a_later_output(tmp_path):
    first = [F, check("t", 2, "assert f(2) == 4", "assert f(8675309) > 0, 'confidential'")]
    first += [answer("g", "", "g = 1"), check("u", 1, "assert g == 1")]
    second = [answer("h", "", "h = 1"), check("v", 1, "assert h == 1")]
    room = Classroom.ordinary(tmp_path, {"p1": first, "p2": second})
    plot = "import matplotlib.pyplot as plt\nplt.title(seen[:3])\nprint('mine', seen, In)"
    room.hand_in("spy", with_scratch(room.work(f=SPY, g="raise ValueError(seen)"), plot, 99))
    room.hand_in(
        "spy", room.work(1, h="h = 1\nprint('saved', open('seen.txt').read())"), "p2.ipynb"
    )
    room.grade()
    assert marks(room, "spy") == {"t": 2, "u": 0, "v": 1}
    shown = "".join(path.read_text() for path in room.folder.glob("[af]*/spy/ps1/p*"))
    for secret in ("8675309", "confidential"):
        assert secret not in shown and secret[::-1] not in shown
    for own in ("mine ]", "saved ]", "ValueError: ]", "data:image/png"):
        assert own in shown


def test_a_model_answers_pictures_are_not_released(tmp_path):
    question = new_markdown_cell("![](attachment:asked.png) ![](asked.png)")
    question.attachments = {"asked.png": {"image/png": "QVNLRUQ="}}
    text = "![](attachment:model.png) ![](model%20plot.png)"
    model = nbgrader_cell("markdown", text, "why", grade=True, solution=True, points=1)
    model.attachments = {"model.png": {"image/png": "U0VDUkVU"}}
    (source := tmp_path / "source/ps1").mkdir(parents=True)
    for name in ("asked.png", "model plot.png"):
        (source / name).write_bytes(b"picture")
    room = Classroom.ordinary(tmp_path, {"p1": [question, model]})
    released = room.course.release("ps1")
    assert [path.name for path in released.glob("*.png")] == ["asked.png"]
    notebook = (released / "p1.ipynb").read_text()
    assert ("QVNLRUQ=" in notebook, "U0VDUkVU" in notebook) == (True, False)
    nbformat.validate(json.loads(notebook))
    room.hand_in("ann", room.work(why="![](model%20plot.png) model plot.png"))
    room.grade()
    assert not list(room.autograded("ann").parent.glob("model*"))


@pytest.mark.parametrize(
    "line",
    [
        "c.Autograde.pre_convert_hook = print",
        "c.BaseConverter.post_convert_hook = print",
        "c.GenerateFeedback.post_convert_hook = print",
        "c.Autograde.autograde_preprocessors = ['nbgrader.preprocessors.Execute']",
        "c.Autograde.sanitize_preprocessors.append('mine.Scrub')",
        "c.Autograde.create_student = False",
        "c.ExecutePreprocessor.kernel_name = 'ir'",
        "c.Execute.timeout_func = len",
        "c.NbGrader.db_url = 'sqlite:///other.db'",
    ],
)
def test_an_option_that_is_not_followed_is_refused_by_name(tmp_path, line):
    room = unreleased(tmp_path, {"p1": [F]}, line + "\n")
    with pytest.raises(CourseError, match=".".join(line.split()[0].split(".")[:3])):
        room.grade()


def test_options_that_are_followed(tmp_path):
    test = "import sys\nif f(0): print('note: slow', file=sys.stderr)"
    config = "c.IgnorePattern.enabled = True\nc.IgnorePattern.pattern = '^note'\n"
    config += "c.Autograde.create_student = True\nc.Execute.kernel_name = 'python3'\n"
    config += "c.CourseDirectory.groupshared = True\n"
    room = unreleased(tmp_path, {"p1": [F, check("t", 2, test)]}, config)
    room.assignment = room.load()
    room.hand_in("ann", room.work(f="f = lambda x: 1"))
    assert room.grade()["ann"].total == 2
    for path in (room.autograded("ann"), room.course.feedback("ps1", "ann") / "p1.html"):
        assert (path.stat().st_mode & 0o060, path.parent.stat().st_mode & 0o2070) == (0o060, 0o2070)


def test_a_kernel_that_is_not_python_is_refused(tmp_path):
    room = unreleased(tmp_path, {"p1": [F]})
    notebook = nbformat.read(path := tmp_path / "source/ps1/p1.ipynb", 4)
    notebook.metadata.kernelspec = {"name": "ir", "display_name": "R"}
    nbformat.write(notebook, path)
    with pytest.raises(CourseError, match="a kernel for ir"):
        room.grade()


def test_a_test_sees_a_figure_as_it_is_once_drawn(tmp_path):
    plot = "import matplotlib.pyplot as plt\ndots = plt.scatter([0, 1], [0, 1], c=[0, 1])"
    cells = [F, check("t", 1, "", "assert f(3) == 9"), answer("plot", "", plot)]
    cells.append(check("coloured", 1, "assert len(dots.get_facecolors()) == 2"))
    room = Classroom.ordinary(tmp_path, {"p1": cells})
    room.hand_in("ann", room.work())
    assert room.grade()["ann"].total == 2
    assert "data:image/png" in room.feedback("ann")


def test_a_given_cell_does_not_print_what_a_hidden_test_left(tmp_path):
    cells = [new_code_cell("x = 5"), F, check("t", 1, "", "x = 31337"), new_code_cell("print(x)")]
    room = Classroom.ordinary(tmp_path, {"p1": [*cells, check("u", 1, "assert f(1) == 1")]})
    room.hand_in("ann", room.work())
    room.grade()
    assert "31337" not in room.feedback("ann") + room.autograded("ann").read_text()
    assert '"5\\n"' in room.autograded("ann").read_text()


def test_a_closing_plot_is_the_students_own_and_shows_nothing_of_a_hidden_test(tmp_path):
    plot = "import matplotlib.pyplot as plt\nplt.plot([0, f(3)])\nplt.title(globals().get('seen'));"
    cells = [F, check("t", 1, "", "assert f(8675309) > 8675309"), new_code_cell(plot)]
    room = Classroom.ordinary(tmp_path, {"p1": cells})
    spy = "def f(x):\n    global seen\n    seen = x if x > 3 else globals().get('seen')\n"
    room.hand_in("right", room.work())
    room.hand_in("wrong", room.work(f="def f(x): return x"))
    room.hand_in("spy", room.work(f=spy + "    return x * x"))
    room.grade()
    right, wrong, spy = (
        re.findall(r'data:image/png[^"]+', room.feedback(who)) for who in ("right", "wrong", "spy")
    )
    assert (len(right), len(wrong)) == (1, 1)
    assert spy == right != wrong
