"""The marking page as a marker uses it, in Chromium."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.grader.marking_server import Desk, Marker

COMMENT = "when n<k or x>y, use 2*f*T"


@pytest.fixture
def desk(page, room):
    desk = Desk(page, room.link)
    yield desk
    assert not desk.faults


def test_an_answer_takes_three_keys_and_fits_the_screen(desk, room, page):
    assert "token" not in page.url
    desk.open(room, "ann")
    for part in (".question p:has-text('Why is')", "#shown math", "#shown img", ".items", ".entry"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    desk.says("#shown", "when n<k or x>y. <script>window.ran = 1</script>")
    assert page.evaluate("window.ran") is None
    first = desk.answer
    desk.press("a", "2")
    desk.says("#total", "3 / 4")
    desk.press("Enter")
    assert room.points("ann") == 3
    assert desk.answer != first
    desk.press("0", "Enter", "1", "4", "Enter")
    desk.says("h1", "All done here")
    assert {room.points("bob"), room.points("di")} == {0, 1.5}


def test_points_that_are_not_valid_are_refused_and_left_as_typed(desk, room, page):
    desk.open(room, "ann", "free")
    for typed in ("2,5", "1/4", "15", ",3", "-1"):
        desk.press("Escape", *typed, "Enter")
        desk.says("#refusal", "Not saved. Points")
        expect(page.locator("#mark [name=points]")).to_have_value(typed)
    desk.press("Escape", "2", "Tab", "9", "9", "Enter")
    desk.says("#refusal", "Extra credit: 99 is not between 0 and 4")
    assert room.points("ann", "free") is None
    page.fill("[name=extra]", "")
    page.click("#mark [name=points]")
    page.mouse.wheel(0, -300)
    desk.press("ArrowUp", "Enter")
    assert room.points("ann", "free") == 2


def test_points_may_begin_with_their_decimal_point(desk, room):
    desk.open(room, "ann", "free")
    desk.press(".", "2", "Enter")
    assert room.points("ann", "free") == 0.2


def test_a_refused_empty_form_is_not_kept_as_unsaved_work(desk, room, page):
    desk.open(room, "bob")
    desk.press("Enter")
    bo = Marker(room.invite("Bo"))
    bo.save(room.open("bob", by=bo), 1)
    desk.open(room, "bob")
    expect(page.locator("#conflict")).to_be_hidden()
    desk.says("#total", "2 / 4")


def test_moving_on_saves_nothing_that_nobody_entered(desk, room, page):
    desk.open(room, "bob")
    first = desk.answer
    desk.press("Enter")
    desk.says("#refusal", "No mark has been given")
    desk.press("1", "ArrowRight", "ArrowRight")
    page.go_back()
    desk.settle()
    desk.press("ArrowLeft")
    expect(page.locator("#mark")).to_have_attribute("data-answer", first)
    desk.says("#total", "2 / 4")
    assert [room.points(student) for student in ("ann", "bob", "cy")] == [None] * 3
    page.get_by_role("link", name="ps1").click()
    desk.says("#drafts", "Not saved: your mark on ps1, why")


@pytest.mark.parametrize("lost", ["request", "reply"])
def test_a_cut_connection_is_shown_and_loses_nothing(desk, room, page, lost):
    def cut(route):
        if lost == "reply":
            route.fetch()
        route.abort()

    desk.open(room, "bob")
    desk.press("1")
    desk.write(f"\n{COMMENT} ")
    page.reload()
    desk.settle()
    page.route("**/do/save", cut)
    page.keyboard.press("Enter")
    desk.says("#trouble", "Not saved yet")
    page.reload()
    desk.says("#trouble", "Not saved yet")
    expect(page.locator("#comment")).to_have_value(f"\n{COMMENT} ")
    page.unroute_all(behavior="wait")
    desk.says("#status", "Saved: 2 / 4, with a comment")
    desk.settle()
    assert (room.points("bob"), room.comment("bob")) == (2, f"\n{COMMENT} ")
    desk.open(room, "bob")
    expect(page.locator("#comment")).to_have_value(f"\n{COMMENT} ")
    expect(page.locator(".history li")).to_have_count(1)
    expect(page.locator("#conflict")).to_be_hidden()


def test_the_later_of_two_markers_is_told_and_chooses(desk, room, page):
    bo = Marker(room.invite("Bo"))
    desk.open(room, "bob")
    desk.press("1")
    desk.write("Mine.")
    bo.save(room.open("bob", by=bo), 2, comment="Theirs.")
    desk.press("Control+Enter", "Enter")
    desk.says("#conflict", "It now has 1 / 4, with a comment, by Bo")
    desk.says("#conflict", "Theirs.")
    expect(page.locator("#comment")).to_have_value("Mine.")
    assert room.points("bob") == 1
    page.get_by_role("button", name="Save mine instead").click()
    desk.settle()
    assert (room.points("bob"), room.comment("bob")) == (2, "Mine.")
    desk.press("u")
    assert (room.points("bob"), room.comment("bob")) == (1, "Theirs.")
    expect(page.locator("#comment")).to_have_value("Mine.")


def test_a_comment_has_a_preview_and_can_be_reused(desk, room, page):
    desk.open(room, "bob")
    desk.press("1")
    desk.write(f"{COMMENT}, so $x^2$")
    desk.says("#preview", COMMENT)
    expect(page.locator("#preview msup")).to_be_visible()
    desk.press("Control+Enter")
    desk.open(room, "ann")
    desk.press("2")
    desk.write("USE 2")
    desk.press("ArrowDown", "Enter", "Enter")
    assert room.comment("ann") == room.comment("bob")
    assert COMMENT in page.evaluate(
        "html => new DOMParser().parseFromString(html, 'text/html').body.textContent",
        room.returned("ann"),
    )


def test_items_are_added_and_revalued_midway(desk, room, page):
    room.owner.save(room.open("bob"), 1)
    desk.open(room, "ann")
    desk.press("2", "+", "1", "Tab")
    page.keyboard.insert_text("draws a picture")
    page.reload()
    desk.settle()
    desk.press("+", "Enter")
    desk.says(".items", "draws a picture")
    page.get_by_role("button", name="Edit item 1").click()
    page.fill("#item [name=points]", "1.5")
    page.get_by_role("button", name="Save the item").click()
    desk.says("#status", "item 1 revalued from 2 to 1.5; marks that moved: 1")
    desk.settle()
    desk.press("5", "Enter")
    assert (room.points("ann"), room.points("bob")) == (2, 1.5)


def test_names_are_hidden_until_asked_for_and_can_be_looked_up(desk, room, page):
    desk.open(room, "ann")
    assert "Núñez" not in page.content()
    desk.press("n")
    desk.says("#name", "Ann Núñez (ann)")
    page.get_by_role("link", name="ps1").click()
    page.get_by_label("Look up a student").fill("NÚÑEZ, ann")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="first").click()
    desk.settle()
    desk.says(".work", "def squares(n)")
    desk.press("1", "Enter")
    desk.says("#refusal", "Give a reason")
    desk.write("Copied.")
    desk.press("Control+Enter")
    assert [room.points(student, "first") for student in ("ann", "cy")] == [1, None]


def test_a_script_and_an_unreadable_notebook_are_marked_from_their_files(desk, room, page):
    room.hand_in("flo", b"def squares(n):  # <b>mine</b>\n    return []", "p1.py")
    room.hand_in("gus", b'{"cells": [{"source": "My essay was cut')
    room.grade(jobs=1)
    for student, text in (("flo", "# <b>mine</b>"), ("gus", "My essay was cut")):
        page.goto(f"{desk.base}assignment?assignment=ps1")
        cause = {"flo": "no notebook", "gus": "truncated"}[student]
        page.locator("li", has_text=cause).get_by_role("link").click()
        desk.settle()
        desk.says(".work", text)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert text in download.value.path().read_text()
        for _ in range(5):
            desk.press("Escape", "1", "Enter")
        desk.says("h1", "All done here")
    assert "marked by hand, because it could not be run" in room.returned("flo")
    assert room.submissions["flo"].total == room.submissions["gus"].total == 7


def test_a_link_is_made_used_and_revoked(desk, room, page):
    page.get_by_role("link", name="Team").click()
    page.get_by_label("New marker's name").fill("Bo <i>")
    page.keyboard.press("Enter")
    with page.context.browser.new_context() as elsewhere:
        bo = Desk(elsewhere.new_page(), page.locator("#links input").input_value())
        bo.open(room, "bob")
        bo.says(".who", "Bo <i>")
        page.reload()
        page.get_by_role("button", name="Revoke").click()
        desk.says("table", "revoked")
        bo.press("1", "Enter")
        bo.says("#trouble", "Not saved. This link has been revoked")
    assert room.points("bob") is None


def test_every_page_passes_axe_in_light_and_dark(desk, room, page):
    found = {}

    def audit(name):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE_SCRIPT)
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            for fault in page.evaluate("axe.run().then((found) => found.violations)"):
                found[name, scheme, fault["id"]] = [node["html"] for node in fault["nodes"]]

    bo = Marker(room.invite("Bo"))
    bo.save(room.open("bob", by=bo), 2, comment="Why?")
    room.hand_in("bob", room.work(why="Other words are too small.", squares="def squares(n): 1/0"))
    room.grade(jobs=1)
    desk.open(room, "bob")
    desk.write(" And $x$?")
    desk.says("#preview", "And")
    audit("a resubmission")
    desk.press("Escape")
    for key in "w?+":
        desk.press(key)
        audit(f"the dialog of {key}")
        desk.press("Escape")
    desk.open(room, "cy")
    desk.press("1", "4")
    bo.save(room.open("cy", by=bo), 2, comment="Theirs.")
    desk.press("Enter", "Enter")
    audit("a conflict")
    desk.open(room, "bob", "first")
    audit("an automatic mark")
    desk.go("assignment=ps1&question=p1/first")
    audit("done")
    of = "?assignment=ps1"
    lists = [f"assignment{of}", f"answers{of}&question=p1/why", f"student{of}&name=ann"]
    for path in ("", *lists, f"history{of}", "team", "missing"):
        page.goto(desk.base + path)
        audit(path)
    assert not found
