"""An ordinary nbgrader course with simulated students, graded once and copied for each test."""

import asyncio
import shutil
import threading
from contextlib import contextmanager

import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.api import Gradebook
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from autograder.authoring.markdown_master import nbgrader_cell
from autograder.formgrader.handlers import application
from autograder.formgrader.server import opened_office
from tests.grader.course_shell import CourseShell
from tests.grader.marking_server import Marker
from tests.grader.support import Classroom, answer, check, place_of

RUBRIC = """\
- 2 points: names the sample mean, $\\bar x$.
  For students: Which point are the deviations taken from? See [Bias](chapters/bias.html#why).
- 1 point: it minimises the squares.
  For students: What is special about that point?
- 1 point: gives the factor.
- -0.5 points: no formula.
  For students: Support it with a formula."""
PLOT = "### BEGIN SOLUTION\n# - 2 points: a parabola.\nprint(squares(3))\n### END SOLUTION"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="  # noqa: E501
ESSAYS = {
    "ann": "$\\bar x$ when n<k or x>y. <script>window.ran = 1</script> ![](attachment:a.png)",
    "bob": "The deviations are too small.",
    "cy": "I do not know.",
    "di": "I do not know.",
    "ed": "",
}


def cells():
    written = {"grade": True, "solution": True}
    return [
        new_markdown_cell("## Squares\n\nList the first $n$ squares."),
        answer("squares", "def squares(n):", "return [i * i for i in range(1, n + 1)]"),
        check("first", 2, "assert squares(2) == [1, 4]", "assert squares(11)[-1] == 121"),
        check("second", 1, "assert len(squares(3)) == 3"),
        new_markdown_cell("## Bias\n\nWhy is the sample variance too small?"),
        nbgrader_cell("markdown", RUBRIC, "why", points=4, **written),
        new_markdown_cell("## Show\n\nShow the squares."),
        nbgrader_cell("code", PLOT, "show", points=2, **written),
        new_markdown_cell("## Reflect\n\nWhat did you learn?"),
        nbgrader_cell("markdown", "The model answer.", "free", points=4, **written),
    ]


class Marked(Classroom):
    """The course with its marking page served from a thread, which starts far sooner."""

    def __init__(self, shell, assignment):
        super().__init__(shell.home, "ps1", released=False)
        self.shell, self.assignment = shell, assignment

    def row(self, student, question):
        """The grade, read with nbgrader's own API."""
        with self.gradebook() as gradebook:
            return gradebook.find_grade(question, "p1", "ps1", student).to_dict()

    def points(self, student, question="why"):
        return self.row(student, question)["manual_score"]

    def comment(self, student, cell="why"):
        with self.gradebook() as gradebook:
            return gradebook.find_comment(cell, "p1", "ps1", student).manual_comment

    def gradebook(self):
        return Gradebook(self.course.layout.db_url)

    def open(self, student, question="why", by=None):
        return (by or self.owner).open(self.row(student, question)["id"])

    def invite(self, name):
        return f"{self.base}?token={self.owner.ask('invite', name=name)['token']}"

    def returned(self, student):
        """The feedback page, once it has been brought up to date."""
        self.grade(jobs=1)
        return self.feedback(student)

    @contextmanager
    def served(self):
        (socket,) = bind_sockets(0, "127.0.0.1")
        self.base = f"http://127.0.0.1:{socket.getsockname()[1]}/"
        loop, stopped = asyncio.new_event_loop(), asyncio.Event()

        async def serve(office):
            server = HTTPServer(application(office, self.base), xheaders=True)
            server.add_socket(socket)
            await stopped.wait()
            server.stop()
            await server.close_all_connections()
            await loop.shutdown_default_executor()

        with opened_office(self.course, "Owner") as (office, token):
            thread = threading.Thread(target=loop.run_until_complete, args=[serve(office)])
            thread.start()
            self.link = f"{self.base}?token={token}"
            self.owner, self.office = Marker(self.link), office
            try:
                yield self
            finally:
                loop.call_soon_threadsafe(stopped.set)
                thread.join()
                loop.close()


@pytest.fixture(scope="session")
def _class(tmp_path_factory):
    home = tmp_path_factory.mktemp("marking") / "course"
    room = Classroom.ordinary(home, {"p1": cells()})
    with (home / "nbgrader_config.py").open("a") as file:
        file.write("c.Probbook.site_url = 'https://book.test'\n")
    for student, essay in ESSAYS.items():
        answers = {"why": essay, "free": f"Much, says number {len(student)}{student[0]}."}
        answers["show"] = "print(squares(3))"
        if student == "bob":
            answers["squares"] = "def squares(n):\n    return [1, 4, 10][:n]"
        work = room.work(**{cell: text for cell, text in answers.items() if text})
        if student == "ann":
            work["cells"][place_of(work, "why")]["attachments"] = {"a.png": {"image/png": PIXEL}}
        room.hand_in(student, work)
    room.grade(jobs=1)
    with Gradebook(room.course.layout.db_url) as gradebook:
        gradebook.update_or_create_student("ann", first_name="Ann", last_name="Núñez")
    return room.assignment, home, home.rename(home.parent / "graded")


@pytest.fixture
def unserved(_class):
    """Four essays wait, of which cy's and di's are identical. ed's is blank."""
    assignment, home, graded = _class
    shutil.rmtree(home, ignore_errors=True)  # in the same place, the solution need not run again
    return Marked(CourseShell(home.parent, graded, "ps1"), assignment)


@pytest.fixture
def room(unserved):
    with unserved.served():
        yield unserved
