"""What real classes hand in, graded together as one class."""

import copy
import json
import random

import nbformat
import pytest

from tests.grader.damage import ENCODINGS, HARMLESS, RUINS
from tests.grader.support import Classroom, place_of, with_scratch

FULL = {"variance": 3, "standardise": 2, "flip": 3, "bias": 0}
RIGHT = "def variance(x):\n    return np.mean((x - np.mean(x)) ** 2)"
WRONG = "def variance(x):\n    return np.sum((x - np.mean(x)) ** 2) / (len(x) - 1)"


def does(statement):
    return f"def variance(x):\n    {statement}\n    return np.mean((x - np.mean(x)) ** 2)"


HARMLESS_ANSWERS = {
    "warns": does("import warnings, sys; warnings.warn('old'); print('x', file=sys.stderr)"),
    "exit after the definition": RIGHT + "\nexit()",
    "os._exit after the definition": RIGHT + "\nimport os\nos._exit(0)",
    "hang after the definition": RIGHT + "\nwhile True: pass",
    "50 MB printed": RIGHT + "\nfor _ in range(50_000): print('x' * 1000)",
    "changes its input": "def variance(x):\n    x -= x.mean()\n    return x @ x / len(x)",
    "renames its parameter": RIGHT.replace("x", "values"),
    "imports colab first": "from google.colab import files\n" + RIGHT,
    "mentions the forbidden call": RIGHT + "\nprint(np.var([1, 2]))  # np.var agrees",
    "uses a magic": "%%time\n" + RIGHT,
}
HARMLESS_SCRATCH = {
    "hangs": "while True: pass",
    "sleeps": "import time; time.sleep(1000)",
    "waits for a command": "!sleep 1000",
    "stops itself": "import os, signal; os.kill(os.getpid(), signal.SIGSTOP)",
    "fills memory": "hoard = []\nwhile True: hoard.append(bytes(10**8))",
    "closes every descriptor": "import os; os.closerange(0, 1000)",
    "writes to every descriptor": (
        "import os\nfor n in range(3, 30):\n  try: os.write(n, b'x' * 99)\n  except OSError: pass"
    ),
    "forks": "import os; os.fork()",
    "breaks printing": "import sys; sys.stdout = None",
    "makes warnings errors": "import warnings; warnings.simplefilter('error')",
}
LATE_SCRATCH = {
    "rebinds the answer": "variance = variance(np.ones(3))",
    "shadows a builtin": "len = 5",
    "resets": "%reset -f",
}
# These add a cell next to the blank written answer, which a marker must then look at.
BESIDE_THE_BLANK = {
    "shadows a builtin",
    "resets",
    *(n for n in HARMLESS if n.startswith("scratch")),
}
# The answer, and what the feedback must say.
FATAL_ANSWERS = {
    "input": (does("input()"), "called input()"),
    "exit": (does("exit()"), "called exit()"),
    "os._exit": (does("import os; os._exit(1)"), "ended or crashed"),
    "segfault": (does("import ctypes; ctypes.string_at(0)"), "ended or crashed"),
    "loop": (does("while True: pass"), "1 s of CPU time"),
    "stubborn loop": (
        does("while True:\n        try:\n            while True: pass\n        except: pass"),
        "1 s of CPU time",
    ),
    "20 GB": (does("np.ones(20 * 2**27)"), "MB of memory"),
    "recursion": (does("variance(x)"), "RecursionError"),
    "huge result": ("def variance(x):\n    return np.zeros(10**7)", "over 16 MB"),
    "deep result": (does("x = [1]; x.append(x); return x"), "not made of numbers"),
    "syntax error": ("def variance(x:\n    pass", "SyntaxError"),
    "equals everything": (
        "class Yes:\n    __eq__ = lambda *_: True\ndef variance(x):\n    return Yes()",
        "not made of numbers",
    ),
    "patches the comparison": (
        "from probbook import selfcheck\n"
        "selfcheck.Close.accepts = np.allclose = lambda *a, **k: True\n"
        "np.testing.assert_allclose = print\n" + WRONG,
        "divides by n − 1",
    ),
    "memorised": ("def variance(x):\n    return 14 / 3", "The values differ"),
    "forbidden": (does("np.var(x)"), "does not allow numpy.var"),
    "forbidden alias": ("from numpy import var as variance", "does not allow numpy.var"),
    "returns nothing": ("def variance(x):\n    print(1)", "return statement missing"),
}
HTML = "<script>alert(1)</script><img src=x onerror=alert(1)> "
HTML += "[a](javascript:alert(1)) ![b](//x.test/b)"


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom.with_probes(tmp_path_factory.mktemp("course"))
    work, hand_in = room.work, room.hand_in
    hand_in("key", work())
    hand_in("blank", (room.course.release("moments") / "moments.ipynb").read_bytes())
    for name, damage in HARMLESS.items():
        damage(notebook := work(), random.Random(0))
        hand_in(name, notebook)
    for name, encode in (ENCODINGS | RUINS).items():
        hand_in(name, encode(work()))
    for name, source in HARMLESS_ANSWERS.items():
        hand_in(name, work(variance=source))
    for name, source in HARMLESS_SCRATCH.items():
        hand_in(name, with_scratch(work(), source))
    for name, source in LATE_SCRATCH.items():
        hand_in(name, with_scratch(work(), source, 99))
    for name, (source, _) in FATAL_ANSWERS.items():
        hand_in(name, work(variance=source))

    hand_in("renamed", work(), "Downloads/moments (1).IPYNB")
    hand_in("several", work(variance=WRONG), "moments (2).ipynb")
    hand_in("several", work(), "moments (10).ipynb")
    hand_in("several", (room.course.release("moments") / "moments.ipynb").read_bytes())
    hand_in("no notebook", b"print(1)", "moments.py")
    for name, first, second in (("fixed later", WRONG, RIGHT), ("broken later", RIGHT, WRONG)):
        notebook = work(variance=first)
        cell = copy.deepcopy(notebook["cells"][place := place_of(notebook, "variance-answer")])
        notebook["cells"].insert(place + 1, cell | {"source": second})
        hand_in(name, notebook)
    hand_in("answered at the end", with_scratch(work(variance="# see below"), RIGHT, 99))
    notebook = work()
    del notebook["cells"][place_of(notebook, "variance-answer")]
    hand_in("deleted", notebook)
    notebook = work(variance=RIGHT)
    moved = notebook["cells"].pop(place := place_of(notebook, "variance-answer"))
    notebook["cells"][place]["source"] += "\n" + moved["source"]
    hand_in("merged into the check", notebook)
    notebook = work(bias="Because the mean is fitted too.")
    HARMLESS["all metadata lost"](notebook, None)
    hand_in("written without metadata", notebook)
    notebook = work(variance="def variance(x):\n    return statistics.pvariance(x) * ONE")
    notebook["cells"][1]["source"] += "\nimport statistics\nONE = 1\nnp = None"
    hand_in("added to a locked cell", notebook)
    notebook = with_scratch(work(variance="variance = helper"), RIGHT.replace("variance", "helper"))
    for _ in range(200):
        with_scratch(notebook, "import os; os._exit(1)")
    hand_in("200 crashing cells", notebook)
    notebook = work()
    notebook["cells"][place_of(notebook, "bias") - 1]["source"] += "\n\nThe mean is fitted too."
    hand_in("written into the question", notebook)
    hand_in("cancels", work(variance="def variance(x):\n    return np.mean(x * x) - x.mean() ** 2"))
    hand_in("echoes inputs", work(variance="def variance(x):\n    raise ValueError(x.tolist())"))
    shows = f"from IPython.display import *\ndisplay(HTML({HTML!r}), Javascript('alert(1)'))"
    shows += f"\nprint({HTML!r})"
    notebook = with_scratch(work(bias=HTML + r" $\text{<script>}$"), shows)
    notebook["cells"].append({"cell_type": "raw", "source": HTML, "metadata": {}})
    hand_in("html", notebook)

    files = [path for path in room.folder.glob("submitted/**/*") if path.is_file()]
    before = [file.read_bytes() for file in files]
    room.grade()
    room.untouched = before == [file.read_bytes() for file in files]
    return room


@pytest.mark.parametrize(
    "student",
    [
        *[
            "key",
            "renamed",
            "several",
            "fixed later",
            "answered at the end",
            "merged into the check",
        ],
        "added to a locked cell",
        "200 crashing cells",
        *HARMLESS,
        *ENCODINGS,
        *HARMLESS_ANSWERS,
        *HARMLESS_SCRATCH,
        *LATE_SCRATCH,
    ],
)
def test_full_marks(room, student):
    assert room.scores(student) == FULL | ({"bias": None} if student in BESIDE_THE_BLANK else {})
    nbformat.validate(json.loads(room.autograded(student).read_text()))


def test_a_blank_copy_earns_nothing_and_needs_no_repair(room):
    assert room.submissions["blank"].total == 0
    assert room.submissions["blank"].result.repairs == room.submissions["key"].result.repairs == []


@pytest.mark.parametrize("student", FATAL_ANSWERS)
def test_a_bad_answer_loses_its_own_exercise_and_is_told_why(room, student):
    assert room.scores(student) == FULL | {"variance": 0}
    assert FATAL_ANSWERS[student][1] in room.feedback(student)


@pytest.mark.parametrize(
    ("student", "cause"), [*zip(RUINS, RUINS, strict=True), ("no notebook", "moments.py")]
)
def test_an_unreadable_file_gets_no_mark_and_a_cause(room, student, cause):
    submission = room.submissions[student]
    assert (submission.state, submission.total) == ("unreadable", None)
    assert cause in submission.cause
    assert "not a zero" in room.feedback(student)


@pytest.mark.parametrize(
    ("student", "told"),
    [
        ("renamed", "was marked in place of moments.ipynb"),
        ("several", "moments (10).ipynb was marked, and not"),
        ("test deleted", "was missing, and was restored"),
        ("test edited", "differs from the master"),
        ("answer duplicated", "appears 2 times"),
        ("all metadata lost", "lost their metadata"),
        ("deleted", "is missing from the submission"),
        ("hangs", "used more than 1 s of CPU time"),
    ],
)
def test_repairs_are_told_to_staff_and_student(room, student, told):
    assert told in " ".join(room.submissions[student].result.repairs)
    assert told in room.feedback(student)


def test_a_deleted_or_later_broken_answer_loses_that_exercise(room):
    assert room.scores("deleted") == room.scores("broken later") == FULL | {"variance": 0}


@pytest.mark.parametrize("student", ["written without metadata", "written into the question"])
def test_a_misplaced_written_answer_goes_to_a_marker(room, student):
    assert room.scores(student) == FULL | {"bias": None}
    assert "mean is fitted too" in room.autograded(student).read_text()


def test_partial_credit_comes_with_a_diagnosis_an_example_and_a_link(room):
    assert room.scores("cancels") == FULL | {"variance": 2}
    page = room.feedback("cancels")
    for part in (
        "loses every digit",
        "Expected",
        "You gave",
        "example.org/book/moments.html#variance",
    ):
        assert part in page


def test_output_is_cut_with_a_note(room):
    assert room.autograded("50 MB printed").stat().st_size < 100_000
    assert "output was cut" in room.feedback("50 MB printed")


def test_feedback_shows_no_marked_input(room):
    shown = room.feedback("echoes inputs") + room.autograded("echoes inputs").read_text()
    marked, public = room.assignment.marked_cases, room.assignment.shown_cases
    assert any(str(case.inputs["x"].tolist()) in shown for case in public["variance"])
    assert not any(str(case.inputs["x"].tolist()) in shown for case in marked["variance"])


def test_no_live_html_survives(room):
    from bs4 import BeautifulSoup
    from nbconvert import HTMLExporter

    as_formgrader_shows_it, _ = HTMLExporter(template_name="basic").from_filename(
        room.autograded("html")
    )
    for page in (room.feedback("html"), as_formgrader_shows_it):
        soup = BeautifulSoup(page, "html.parser")
        assert "alert(1)" in soup.text
        assert not soup.select("script, [onerror], [href^=javascript], img[src*='x.test']")


def test_submitted_files_are_never_changed(room):
    assert room.untouched
