import re
from pathlib import Path

import pytest
from jupytext.myst import myst_to_notebook

from autograder.assignment.rubrics import read_notes, read_rubric, without_wording
from autograder.authoring.master import Role, Slot

ROOT = Path(__file__).parents[3]


def slot(solved, kind="markdown", role=Role.ANSWER, released="YOUR ANSWER HERE"):
    return Slot(role, kind, released, released, solved, "q", None, 3.0, "", {}, {})


def listed(cell):
    return [(item.points, item.text, item.wording) for item in read_rubric(cell).items]


def test_items_wording_and_notes():
    cell = slot(
        "Write $v$ for the variance.\n\n"
        "- 2 points: the mean\n  is $f/T$.\n  For students: Find the mean.\n  See [it](a.html).\n"
        "- -0.5 points: no units.\n\nBe generous."
    )
    assert listed(cell) == [
        (2, "the mean is $f/T$.", "Find the mean. See [it](a.html)."),
        (-0.5, "no units.", ""),
    ]
    assert read_notes(cell).split() == "Write $v$ for the variance. Be generous.".split()  # noqa: SIM905
    assert "is $f/T$" in without_wording(cell)
    assert "Find the mean" not in without_wording(cell)
    assert "a.html" not in without_wording(cell)


@pytest.mark.parametrize(
    "line",
    [
        "* 0.5 Points: right",
        "1. (1/2 mark) right",
        "+ [+.5 pt] right",
        "- 0,5 pts - right",
        "  - **0.5 points:** right",
        "* right (0.5 pt)",
        "1. right: 1/2 point.",
        "2) right - 0.5 points",
        "- right **[.5 marks]** ",
        "- right +0,5 pts",
    ],
)
def test_lists_as_people_write_them(line):
    assert listed(slot(f"{line}\r\n\r\n    - for students: look again")) == [
        (0.5, "right", "look again")
    ]


def test_points_at_the_end_keep_their_sign_and_wording():
    cell = slot("- $f(x)$: right (2 pts) For students: Why?\n- long: -1 point\n- late −1 mark")
    assert listed(cell) == [(2, "$f(x)$: right", "Why?"), (-1, "long", ""), (-1, "late", "")]
    assert "Why?" not in without_wording(cell)


@pytest.mark.parametrize(
    "line", ["- the line meets 2 points", "- training set: 100 points", "- **Total:** 3 points"]
)
def test_other_talk_of_points_is_a_note(line):
    cell = slot(f"- 3 points: right\n{line}")
    assert listed(cell) == [(3, "right", "")]
    assert read_notes(cell) == line


@pytest.mark.parametrize("heading", ["- Derivation (3 points)", "- 3 points: derivation"])
def test_a_subtotal_does_not_count_twice(heading):
    cell = slot(f"{heading}\n  - 1 point: sets up\n  - solves (2 points)")
    assert listed(cell) == [(1, "sets up", ""), (2, "solves", "")]
    assert read_notes(cell) == heading


def test_a_code_cell_has_its_list_in_comments():
    cell = slot(
        "### BEGIN SOLUTION\n# - 2 points: residuals.\n#   For students: What is plotted?\n"
        "# - 1 point: labels.\nif x:\n    plot(x)\n### END SOLUTION",
        "code",
    )
    assert listed(cell) == [(2, "residuals.", "What is plotted?"), (1, "labels.", "")]
    assert read_notes(cell) == "````python\nif x:\n    plot(x)\n````"
    assert "plotted" not in without_wording(cell)


def test_a_list_of_faults_counts_down():
    assert read_rubric(slot("- -1 point: a\n- −2 points: b")).start(3) == 3
    assert read_rubric(slot("- -1 point: a\n- 3 points: b")).start(3) == 0
    assert read_rubric(slot("The model answer.")).start(3) == 0


@pytest.mark.parametrize("master", sorted(ROOT.glob("solutions/*/*.md")), ids=lambda p: p.stem[:2])
def test_this_courses_items_add_up_and_speak_to_students(master):
    written = [c for c in myst_to_notebook(master.read_text()).cells if "written" in c.metadata]
    assert written
    for cell in written:
        items = read_rubric(slot(cell.source, cell.cell_type)).items
        assert sum(max(item.points, 0) for item in items) == cell.metadata["points"]
        for item in items:
            links = re.findall(r"\]\((chapters/.+?)\.html#(.+?)\)", item.wording)
            assert item.wording, item.text
            assert links or item.points < 0, item.text
            for page, anchor in links:
                assert f"({anchor})=" in (ROOT / f"{page}.md").read_text(), anchor
