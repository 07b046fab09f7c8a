"""Marks, rubrics, the queue and the team, through the server and without a browser."""

import json
import zipfile
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.formgrader import queue
from autograder.formgrader.work import differences
from autograder.gradebook.adjustments import Adjustment, Kind, add_adjustment
from tests.grader.course_shell import CourseShell
from tests.grader.formgrader.conftest import Marked, cells
from tests.grader.marking_server import Marker, RefusedError
from tests.grader.support import place_of, write_ordinary

WHY = "p1/why"


def words(page):
    return " ".join(BeautifulSoup(page, "html.parser").main.text.split())


def everything(room):
    with room.gradebook() as gradebook:
        books = gradebook.notebook_submissions("p1", "ps1")
        return [row.to_dict() for book in books for row in (*book.grades, *book.comments)]


def test_the_queue_goes_question_by_question_and_ends(room):
    seen, shown = [], room.owner.next()
    while shown.id:
        seen.append(shown["question"])
        room.owner.save(shown, points="1")
        shown = room.owner.next(after=shown.id)
    # Identical answers come once, but the same code with another output is not identical.
    assert seen == [WHY] * 3 + ["p1/show"] * 2 + ["p1/free"] * 5
    assert "Nothing is left" in shown.text
    assert [each.total for each in room.grade(jobs=1).values()] == [6, 4, 6, 6, 5]


def test_a_save_brings_the_next_answer_and_does_not_depend_on_it(room):
    reply = room.owner.save(room.open("ann"), 1, queue={"assignment": "ps1"})
    assert reply["next"]["answer"] not in (None, reply["answer"])
    assert "next" not in room.owner.save(room.open("bob"), 2, queue={"assignment": "gone"})
    assert (room.points("ann"), room.points("bob")) == (2, 1)


def test_skipping_reaches_every_answer_and_comes_round(room):
    seen = [room.owner.next("p1/free").id]
    for _ in range(5):
        seen.append(room.owner.next("p1/free", after=seen[-1]).id)
    assert len(set(seen)) == 5
    assert seen[-1] == seen[0]


def test_identical_answers_are_skipped_together(room):
    # Placed apart in the queue, whose order is that of the ids.
    ids = [room.row(student, "why")["id"] for student in ("cy", "ann", "di", "bob")]
    with room.office.transaction() as db:
        for place, old in enumerate(ids):
            db.exec_driver_sql("update grade set id = ? where id = ?", (str(place), old))
    seen = [room.owner.next("p1/why").id]
    for _ in range(3):
        seen.append(room.owner.next("p1/why", after=seen[-1]).id)
    assert seen == ["0", "1", "3", "0"]


def test_items_that_cannot_reach_full_marks_are_pointed_out(room):
    assert "reach only" not in room.open("ann").text
    room.owner.edit_item(room.open("ann"), 1, points="1.5")
    assert "These items reach only 3.5 of 4" in room.open("ann").text


def test_a_marker_sees_the_hidden_test_that_an_answer_failed(room):
    assert "assert squares(11)[-1] == 121" in room.open("bob", "first").text


def test_a_word_that_recurs_does_not_make_the_rest_look_changed():
    rest = "\n\nA prior shrinks it.\n\nThe end."
    runs = differences(f"The mean is k/n.{rest}", f"A mean is n/k.{rest}")
    changed = [(kind, text.strip()) for kind, text in runs if kind != "same"]
    assert changed == [("del", "The"), ("ins", "A"), ("del", "k/n."), ("ins", "n/k.")]
    assert ("ins", "\n    ") in differences("if a:\nb", "if a:\n    b")


def test_a_mark_that_is_not_valid_changes_nothing(room):
    before, shown = everything(room), room.open("ann")
    for text in ("2,5", "1/4", "15", "4.01", "-1", "nan", "inf", "1e0", "1_0", "two", "٢", ""):
        with pytest.raises(RefusedError, match="422"):
            room.owner.save(shown, points=text, comment="Good.")
    for fields in ({"extra": "4.5"}, {"extra": "-1"}, {"comment": "x" * 20_001}, {"points": 2}):
        with pytest.raises(RefusedError, match="422"):
            room.owner.save(shown, 1, **fields)
    with pytest.raises(RefusedError, match="not valid text"):
        room.owner.save(shown, 1, comment="\ud83d")
    assert everything(room) == before


def test_a_comment_is_stored_exactly(room):
    comment = "\n  when n<k\tor x>y,\x00 use 2*f*T </textarea> 李 😀 \n\n"
    room.owner.save(room.open("ann"), points=" 2.5 ", extra="0.5", comment=comment)
    assert (room.row("ann", "why")["extra_credit"], room.points("ann")) == (0.5, 2.5)
    assert room.comment("ann") == comment


def test_a_request_sent_twice_is_carried_out_once(room):
    shown = room.open("ann")
    first = room.owner.save(shown, 1, request="same")
    room.owner.save(room.open("ann"), 2)
    assert room.owner.save(shown, 1, request="same") == first
    assert room.points("ann") == 1


def test_identical_answers_are_marked_once_unless_told_apart(room):
    shown = room.open("cy")
    assert "Also for 1 identical answer" in shown.text
    room.owner.save(shown, none=True, comment="Try.")
    assert (room.points("di"), room.comment("di")) == (0, "Try.")
    room.owner.save(room.open("di"), 2, twins=False)
    assert not room.open("cy").page.select("[name=twins]")
    room.owner.save(room.open("cy"), 1)
    assert (room.points("cy"), room.points("di")) == (2, 1)


def test_a_late_identical_answer_is_offered_the_same_mark(room):
    room.owner.save(room.open("cy"), 2, twins=False)
    assert "An identical answer was given 1 / 4, by Owner" in room.open("di").text
    assert room.points("di") is None


def test_every_mark_follows_a_revalued_item_and_back(room):
    room.owner.save(room.open("ann"), 1, 2, 3)
    room.owner.save(room.open("bob"), 1, 4, points="2")  # half a point more than the items
    room.owner.save(room.open("cy"), 2, 4)

    def points():
        return [room.points(student) for student in ("ann", "bob", "di")]

    assert points() == [4, 2, 0.5]
    lower = room.owner.edit_item(room.open("ann"), 1, points="1")
    assert points() == [3, 1, 0.5]
    harsher = room.owner.edit_item(room.open("ann"), 4, points="-3")
    assert points() == [3, 0, 0]
    with pytest.raises(RefusedError, match="later changes first"):
        room.owner.ask("undo", change=lower["change"])
    room.owner.ask("undo", change=harsher["change"])
    removal = room.owner.edit_item(room.open("ann"), 2, remove=True)
    assert points() == [2, 1, 0]
    room.owner.ask("undo", change=removal["change"])
    room.owner.ask("undo", change=lower["change"])
    assert points() == [4, 2, 0.5]


def test_a_rubric_that_changed_under_a_marker(room):
    shown = room.open("bob")
    room.owner.edit_item(shown, 1, points="1.5")
    with pytest.raises(RefusedError, match="409"):
        room.owner.edit_item(shown, 1, text="mine")
    room.owner.edit_item(shown, 2, remove=True)
    with pytest.raises(RefusedError, match=r"409.*taken out of the rubric"):
        room.owner.save(shown, 1, 2)
    room.owner.save(shown, 1)
    assert room.points("bob") == 1.5


def test_an_edit_to_the_master_moves_marks_only_when_taken_over(room):
    room.owner.save(room.open("ann"), 1, 3)
    room.owner.edit_item(room.open("ann"), 3, points="0.5")
    room.owner.edit_item(room.open("ann"), points="1", text="added on the page")
    master = room.folder / "source/ps1/p1.ipynb"
    newer = "- 0.5 points: is brief.\\n- 1 point: names the sample mean itself,"
    master.write_text(master.read_text().replace("- 2 points: names the sample mean,", newer))
    shown = room.open("ann")
    assert "item 1 added, worth 0.5, item 2 revalued from 2 to 1." in shown.text
    assert room.points("ann") == 2.5
    room.owner.ask("take", answer=shown.id)
    shown = room.open("ann")
    assert room.points("ann") == 1.5
    assert len(shown.items) == 6
    assert "master's list" not in shown.text


def test_nbgraders_tools_can_change_a_mark(room):
    room.owner.save(room.open("ann"), 1)
    shown = room.open("ann")
    with room.gradebook() as gradebook:
        gradebook.find_grade("why", "p1", "ps1", "ann").manual_score = 3.5
        gradebook.db.commit()
    with pytest.raises(RefusedError, match="409"):
        room.owner.save(shown, 2)
    room.owner.edit_item(shown, 1, points="1")
    assert "3.5 / 4, by nbgrader's tools" in room.open("ann").text
    assert "Where points were lost" not in room.returned("ann")


def test_undo_restores_all_of_a_mark_but_not_over_a_later_one(room):
    bo, before = Marker(room.invite("Bo")), everything(room)
    first = room.owner.save(room.open("cy"), 1, extra="1", comment="First.")["change"]
    second = bo.save(room.open("cy", by=bo), 2)["change"]
    with pytest.raises(RefusedError, match="changed since"):
        room.owner.ask("undo", change=first)
    with pytest.raises(RefusedError, match="Only the person who started"):
        bo.ask("undo", change=first)
    bo.ask("undo", change=second)
    assert (room.points("di"), room.comment("di")) == (2, "First.")
    room.owner.ask("undo", change=first)
    assert everything(room) == before
    assert room.open("di").text.count("UTC, Bo: ") == 2


def test_an_override_needs_a_reason_which_stands_beside_it(room):
    shown = room.open("bob", "first")
    assert "[1, 4, 10]" in shown.page.select_one("#shown").text
    with pytest.raises(RefusedError, match="Give a reason"):
        room.owner.save(shown, points="1", comment=" ")
    room.owner.save(shown, points="1", comment="Right for small n.", twins=False)
    room.owner.save(room.open("bob", "second"), points="0", comment="By luck.", twins=False)
    assert room.comment("bob", "squares") == "Right for small n."
    assert len(everything(room)) == 5 * (5 + 4) + 1  # nbgrader reads the second one's row too
    first, second = BeautifulSoup(room.returned("bob"), "html.parser").select(".mark")[:2]
    assert all(part in first.text for part in ("1 / 2", "[1, 4, 10]", "Right for small n."))
    assert "By luck." in second.text
    assert "By luck." not in first.text
    room.owner.save(room.open("bob", "first"), remove=True)
    assert room.row("bob", "first")["needs_manual_grade"] is False
    assert room.points("bob", "first") is None


def test_the_student_is_told_what_was_missed_and_not_the_answer(room):
    room.owner.save(room.open("bob"), 2, 4, comment="when n<k or x>y, use 2*f*T")
    room.owner.save(room.open("ann"), 1, 2, 3)
    room.owner.save(room.open("cy"), points="1")
    room.owner.edit_item(room.open("bob"), points="1", text="new", wording="Never assessed.")
    page = room.returned("bob")
    mark = BeautifulSoup(page, "html.parser").select(".mark")[2]
    for part in ("0.5 / 4", "too small.", "when n<k or x>y, use 2*f*T", "2 points. Which point"):
        assert part in mark.text
    assert "0.5 points. Support it" in mark.text
    assert mark.a["href"] == "https://book.test/chapters/bias.html#why"
    for absent in (
        "names the sample mean",
        "gives the factor",
        "What is special",
        "Never",
        "Owner",
    ):
        assert absent not in page
    assert "when n<k or x>y. <script>" in words(room.feedback("ann"))
    for student in ("ann", "cy"):  # full marks; points that no item accounts for
        assert "Where points were lost" not in room.feedback(student)
        assert "book.test/chapters/bias" in room.feedback(student)
    room.owner.edit_item(room.open("bob"), 1, wording="Look at the centre.")
    assert "Look at the centre." in room.returned("bob")


def test_a_resubmission_comes_back_with_what_changed(room):
    room.owner.save(room.open("bob"), 2, comment="Why?")
    opened = room.open("bob")
    room.hand_in("bob", room.work(why="The deviations from the mean are too small."))
    assert "has changed since this was graded" in room.open("bob").text
    assert "waiting for a person" in room.returned("bob")
    with pytest.raises(RefusedError, match="409"):
        room.owner.save(opened, 1)
    shown = room.owner.next(WHY, of=opened.id)
    assert "Look again: the answer changed. It was given 1 / 4" in shown.text
    assert shown.page.ins.text.strip() == "from the mean"
    room.owner.save(shown, 1, 2)
    assert room.row("bob", "why")["needs_manual_grade"] is False


def test_a_doubtful_mark_is_in_the_queue_until_confirmed(room):
    with room.gradebook() as gradebook:
        grade = gradebook.find_grade("first", "p1", "ps1", "bob")
        grade.needs_manual_grade = True
        db, whose = gradebook.db.connection(), (grade.notebook.assignment.id,)
        query = "select result from probbook_result where submission_id = ?"
        result = json.loads(db.exec_driver_sql(query, whose).scalar())
        result["marks"][0]["doubt"] = "the sandbox refused a call"
        update = "update probbook_result set result = ? where submission_id = ?"
        db.exec_driver_sql(update, (json.dumps(result), *whose))
        gradebook.db.commit()
    assert "to look at it. It may not be your doing, because the sandbox" in words(
        room.returned("bob")
    )
    shown = room.owner.next("p1/first")
    assert "in doubt, because the sandbox refused a call." in shown.text
    with pytest.raises(RefusedError, match="No mark has been given"):
        room.owner.save(shown, comment="Hm.")
    saved = room.owner.save(shown, points="0")
    assert "confirmed the automatic mark" in room.returned("bob")
    room.owner.ask("undo", change=saved["change"])
    assert room.owner.next("p1/first").id == shown.id


def test_two_pages_are_never_handed_the_same_answer(room, monkeypatch):
    team = [Marker(room.invite(name)) for name in ("Bo", "Cat")]
    pages = [*team, room.owner, Marker(room.link)]
    handed = [page.next(WHY) for page in pages]
    assert len({shown.page.select_one("#source").text for shown in handed[:3]}) == 3
    assert all(f"that {name} holds" in handed[3].text for name in ("Bo", "Cat", "Owner"))
    assert "Bo has this answer open" in pages[3].open(handed[0].id).text
    monkeypatch.setattr(queue, "CLAIM_SECONDS", -1)
    team[1].ask("hold", answer=handed[1].id)
    assert pages[3].next(WHY).id == handed[1].id


def test_an_answer_stays_held_when_a_regrade_changes_it(room):
    bo = Marker(room.invite("Bo"))
    held = room.open("bob", by=bo).id
    notebook = room.autograded("bob")
    notebook.write_text(notebook.read_text().replace("deviations are", "errors are"))
    assert room.owner.next(WHY, of=held).id is None


def test_a_revoked_link_can_do_nothing(room):
    bo = Marker(room.invite("Bo"))
    shown = bo.next(WHY)
    with pytest.raises(RefusedError, match="has a link already"):
        room.invite(" bo")
    for action in ("invite", "revoke"):
        with pytest.raises(RefusedError, match="Only the person who started"):
            bo.ask(action, name="Friend", marker=2)
    room.owner.ask("revoke", marker=2)
    with pytest.raises(RefusedError, match=r"403.*revoked"):
        bo.save(shown, 1)
    assert room.owner.next(WHY).id == shown.id
    assert bo.token.encode() not in (room.folder / "gradebook.db").read_bytes()


def test_requests_without_a_link_or_from_elsewhere_are_refused(room):
    answer = room.row("ann", "why")["id"]
    for path in ("", "desk", "team", f"download?answer={answer}&file=p1.ipynb"):
        with pytest.raises(RefusedError, match="403"):
            Marker(room.base).fetch(path)
    with pytest.raises(RefusedError, match="403"):
        room.owner.fetch("do/next", b'{"assignment": "ps1"}', {"Content-Type": "text/plain"})
    with pytest.raises(RefusedError, match="404"):
        room.owner.fetch(f"download?answer={answer}&file=../../../gradebook.db")
    proxied = {"Content-Type": "application/json", "X-Forwarded-For": "192.0.2.7"}
    with pytest.raises(RefusedError, match="only over https"):
        room.owner.fetch("do/preview", b"{}", proxied)
    assert room.owner.fetch("do/preview", b"{}", proxied | {"X-Forwarded-Proto": "https"})


def test_the_report_compares_markers(room):
    bo = Marker(room.invite("Bo"))
    for marker, given in ((room.owner, {"ann": "4", "bob": "3"}), (bo, {"cy": "1", "di": "2"})):
        for student, points in given.items():
            marker.save(room.open(student, "free", marker), points=points)
    bo.save(room.open("cy", by=bo), 2)
    room.shell.run("report", "ps1")
    report = words((room.folder / "reports/ps1.html").read_text())
    # The standard error of the difference is the root of 0.5 / 2 + 0.5 / 2.
    assert "Bo 2 1.5 -2 ± 0.71 Owner 2 3.5 +2 ± 0.71" in report
    assert "Bo 1 1 " in report  # two identical answers are one decision
    assert "2 of 2 lost points: Which point" in report
    room.shell.run("report", "ps1", "--public")
    public = (room.folder / "reports/ps1-public.html").read_text()
    assert not any(secret in public for secret in ("Owner", "sample mean", "gives the factor"))


def test_void_and_excused_work_is_not_in_the_queue(room):
    with room.office.transaction() as db:
        add_adjustment(db, Adjustment(Kind.RESCALED, "ps1", "", "p1/show", "Unfair.", 0))
        add_adjustment(db, Adjustment(Kind.EXCUSED, "ps1", "ann", "", "Ill."))
    assert room.owner.next("p1/show").id is None
    assert "4 left" in room.owner.next("p1/free").text


def test_a_gradebook_of_format_1_can_be_marked(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored/format-1.zip") as archive:
        archive.extractall(tmp_path / "stored")
    room = Marked(CourseShell(tmp_path, tmp_path / "stored/course"), None)
    with room.gradebook() as gradebook:
        answer = gradebook.find_grade("bias", "moments", "moments", "leeann-102").id
    with room.served():
        shown = room.owner.open(answer)
        assert shown.page.textarea.text.strip() == "Say why."
        room.owner.save(shown, points="0.25", comment="Say why, please.")
    assert room.shell.export()["leeann-102"]["bias"] == "0.25"
    assert "Say why, please." in room.shell.feedback("leeann-102")


def test_a_question_that_left_the_master_can_be_cleared(room):
    room.owner.save(room.open("ann", "free"), points="1", comment="Good.")
    write_ordinary(room.folder, {"p1": cells()[:-2]})
    assert room.shell.run("grade", "ps1", "--jobs", 1) == 2
    assert "Good." in room.open("ann", "free").text
    room.owner.save(room.open("ann", "free"), remove=True)
    assert room.shell.run("grade", "ps1", "--jobs", 1) == 0


def test_work_that_only_nbgrader_has_graded_can_be_marked(room):
    with room.office.transaction() as db:
        db.exec_driver_sql("delete from probbook_result")
    notebook = nbformat.from_dict(room.work(why="Two\nlines <i>", show="display(table)"))
    shown = {"text/html": "<script>1</script>", "text/plain": "a\ntable"}
    notebook.cells[place_of(notebook, "show")].outputs = [
        nbformat.v4.new_output("display_data", shown)
    ]
    nbformat.write(notebook, room.autograded("bob"))
    assert "Two lines <i>" in room.open("bob").text
    assert "display(table) a table" in room.open("bob", "show").text
    room.owner.save(room.open("bob"), 1)
    assert room.points("bob") == 2


def test_a_mark_from_nbgraders_tools_is_compared_with_the_attempt_before(room):
    def hand_in(essay, day):
        work = {f"zoe_7_90{day}_p1.ipynb": json.dumps(room.work(why=essay))}
        room.shell.collect(work, when=(2027, 2, day, 9, 0, 0))
        room.grade(jobs=1)

    hand_in("It is too small.", 1)
    with room.gradebook() as gradebook:
        grade = gradebook.find_grade("why", "p1", "ps1", "zoe-7")
        grade.manual_score, grade.needs_manual_grade = 1, False
        gradebook.db.commit()
    hand_in("It is too large.", 2)
    page = room.open("zoe-7").page
    assert (page.select_one("del").text, page.ins.text) == ("small.", "large.")


def test_an_answer_in_another_cell_is_shown_with_its_blank_one(room):
    work = room.work(show=room.assignment.masters[0].slots[7].released)
    work["cells"].insert(8, new_code_cell("print('below the stub')"))
    work["cells"].insert(6, new_markdown_cell("Below the essay's cell."))
    work["cells"].insert(5, new_markdown_cell("Above the essay's cell."))
    room.hand_in("flo", work)
    room.grade(jobs=1)
    essay, code = (
        room.open("flo", cell).page.select_one("#shown").text for cell in ("why", "show")
    )
    assert essay.count("the essay's cell.") == 2
    assert code.count("below the stub") == 2  # in the code, and in its output
    assert "essay" not in code
