"""Each slip in a master or its checks is told with its file and its exercise."""

import pytest

from autograder.commands.audit.links import why_dead
from autograder.commands.new import new
from autograder.commands.release import release
from autograder.course import Course
from autograder.errors import CourseError

FIT, RUNNING, MASTER = "checks/fit_gaussian.py", "checks/running_mean.py", "ps1.md"
DRAW = 'return {"x": 1e8 + rng.normal(size=5).round(2)}'


@pytest.mark.parametrize(
    ("file", "old", "new_text", "words"),
    [
        (FIT, "level=", "levle=", ["line 6", "levle"]),
        (FIT, '"warm-up"', '"easy"', ["fit_gaussian: level is"]),
        (FIT, "def offset(rng):", "def offset(rng)", ["line 22: SyntaxError"]),
        (FIT, DRAW, "return rng.normal()", ["fit_gaussian: “large", "dictionary"]),
        (FIT, DRAW, "return rng.gauss()", ["fit_gaussian: “large", "line 23: AttributeError"]),
        (FIT, DRAW, "return {}", ["fit_gaussian: the solution fails “large", "missing 1"]),
        (FIT, '"variance": 3', '"variance": 3, "n": 1', ["fit_gaussian: outputs names"]),
        (FIT, "large values, close together", "typical samples", ["two criteria"]),
        (RUNNING, '{"self.total +=', '{"self.sum +=', ["RunningMean: in “Each value", "0 times"]),
        (RUNNING, '("keep every value")', "", ["RunningMean: describe the answer"]),
        (RUNNING, "@exercise.probe\n", "", ["RunningMean: the solution fails"]),
        (MASTER, ":points: 2", ":points: two", ["settling-plot needs its points"]),
        (MASTER, '"how-fast"', '"settling-plot"', ["two questions are called settling-plot"]),
        (MASTER, "2)\n    ### END SOLUTION", "2)", ["fit_gaussian needs one '### END"]),
        (MASTER, "## 3. Watching", "## 7. Watching", ["line 78", "“exercise 3” refers to no"]),
    ],
)
def test_a_slip_is_named(tmp_path, file, old, new_text, words):
    path = new(Course(tmp_path), "ps1") / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new_text))
    with pytest.raises(CourseError) as caught:
        release(Course(tmp_path), "ps1")
    for part in (str(path), *words):
        assert part in str(caught.value)
    assert "Traceback" not in str(caught.value)


@pytest.mark.parametrize("name", ["ps1", "../ps2", "two words"])
def test_new_overwrites_nothing_and_stays_in_the_course(tmp_path, name):
    master = new(Course(tmp_path), "ps1") / MASTER
    master.write_text("mine")
    with pytest.raises(CourseError):
        new(Course(tmp_path), name)
    assert master.read_text() == "mine"


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("one.html#a-label", None),
        ("one.html#the-second-part", None),
        ("https://example.org/elsewhere.html", None),
        ("one.html#gone", "one.md has no label or heading #gone"),
        ("two.html", "the book has no page two.html"),
    ],
)
def test_a_dead_link_into_the_book_is_found(tmp_path, link, words):
    (tmp_path / "_toc.yml").write_text("root: one")
    (tmp_path / "one.md").write_text("# One\n\n(a-label)=\n## The second part\n")
    assert why_dead(tmp_path, link) == words
