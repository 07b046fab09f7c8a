"""Small courses for the grader's tests, and ways to hand work in to them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.assignment.simulation import notebook_with
from autograder.authoring.markdown_master import nbgrader_cell
from autograder.commands.grade import grade
from autograder.commands.release import release
from autograder.course import Course
from autograder.preparation.loading import load

BIN = Path(sys.executable).parent
PATH = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def command(folder, program, *words):
    return subprocess.run(
        [BIN / program, *words], cwd=folder, env=os.environ | PATH, capture_output=True, text=True
    )


def answer(grade_id, head, body):
    indent = "    " if head.endswith(":") else ""
    lines = ["### BEGIN SOLUTION", *body.splitlines(), "### END SOLUTION"]
    source = "\n".join([head, *(indent + line for line in lines)]).strip()
    return nbgrader_cell("code", source, grade_id, solution=True)


def check(grade_id, points, visible, hidden=""):
    source = visible + (hidden and f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS")
    return nbgrader_cell("code", source, grade_id, grade=True, locked=True, points=points)


def ordinary_notebooks():
    first = [
        new_markdown_cell("# Problem 1\n\nFill in the answers below."),
        new_code_cell("import numpy as np\nfrom tools import double"),
        nbgrader_cell("code", "data = np.loadtxt('data.csv')", "load", locked=True),
        new_markdown_cell("## Squares"),
        answer("squares", "def squares(n):", "return [i * i for i in range(1, n + 1)]"),
        check(
            "squares-test",
            2,
            "assert squares(2) == [1, 4]",
            "last_square = squares(11)[-1]\nassert last_square == 121, 'secret message'",
        ),
        new_markdown_cell("## Total"),
        answer("total", "", "total = double(data.sum())\nnp.savetxt('total.txt', [total])"),
        check("total-test", 1, "assert total == 12"),
        new_markdown_cell("## Signs"),
        answer("sign", "def sign(x):", "return int(x > 0) - int(x < 0)"),
        check("sign-test", 3, "(sign(5) == 1) + (sign(-5) == -1) + (sign(0) == 0)"),
        new_markdown_cell("## Why?"),
        nbgrader_cell("markdown", "The model answer.", "why", grade=True, solution=True, points=2),
        nbgrader_cell(
            "markdown",
            "Be tidy.\n\n=== BEGIN MARK SCHEME ===\nSecret scheme\n=== END MARK SCHEME ===",
            "tidy",
            task=True,
            locked=True,
            points=1,
        ),
    ]
    second = [
        new_markdown_cell("# Problem 2\n\nThis reads what problem 1 saved."),
        answer("saved", "def saved():", "return float(open('total.txt').read())"),
        check("saved-test", 4, "assert callable(saved)", "assert saved() == 12"),
    ]
    return {"p1": first, "p2": second}


def write_ordinary(folder, notebooks):
    source = folder / "source" / "ps1"
    source.mkdir(parents=True, exist_ok=True)
    for name, cells in notebooks.items():
        nbformat.write(new_notebook(cells=cells, metadata=KERNEL), source / f"{name}.ipynb")
    (source / "data.csv").write_text("1\n2\n3\n")
    (source / "tools.py").write_text("def double(x):\n    return 2 * x\n")
    (folder / "nbgrader_config.py").write_text("c = get_config()\nc.Execute.timeout = 2\n")


class Classroom:
    """A released assignment in a scratch course."""

    def __init__(self, folder, name, released=True):
        self.folder, self.name = folder, name
        self.assignment = release(self.course, name) if released else None

    @classmethod
    def with_probes(cls, folder, config="", released=True):
        shutil.copytree(Path(__file__).parent / "courses" / "probes", folder, dirs_exist_ok=True)
        with (folder / "nbgrader_config.py").open("a") as file:
            file.write(config)
        return cls(folder, "moments", released)

    @classmethod
    def ordinary(cls, folder, notebooks=None):
        write_ordinary(folder, notebooks or ordinary_notebooks())
        return cls(folder, "ps1")

    @property
    def course(self):
        return Course(self.folder)

    def load(self):
        return load(self.course, self.name)

    def work(self, notebook=0, **answers):
        """A notebook with right code answers, and blank written ones, except as given."""
        master = self.assignment.masters[notebook]
        slots = {slot.grade_id: slot for slot in master.slots if slot.role == "answer"}
        right = {key: slot.solved for key, slot in slots.items() if slot.cell_type == "code"}
        given = {key if key in slots else f"{key}-answer": text for key, text in answers.items()}
        return notebook_with(master, right | given)

    def hand_in(self, student, content, file=None):
        folder = self.course.submitted(self.name, student)
        path = folder / (file or f"{self.assignment.masters[0].name}.ipynb")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    def grade(self, **options):
        self.summary = grade(self.course, self.name, **options)
        self.submissions = {
            submission.student: submission for submission in self.summary.submissions
        }
        return self.submissions

    def scores(self, student):
        submission = self.submissions[student]
        assert submission.has_marks, submission.cause
        return {key.split("/")[1]: mark.automatic for key, mark in submission.marks.items()}

    def feedback(self, student, notebook=None):
        name = notebook or self.assignment.masters[0].name
        return (self.course.feedback(self.name, student) / f"{name}.html").read_text()

    def autograded(self, student):
        name = self.assignment.masters[0].name
        return self.course.autograded(self.name, student) / f"{name}.ipynb"


def place_of(notebook, grade_id):
    ids = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in notebook["cells"]]
    return ids.index(grade_id)


def with_scratch(notebook, source, place=2):
    notebook["cells"].insert(place, dict(new_code_cell(source)))
    return notebook
