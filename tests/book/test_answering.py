"""What a reader meets in an exercise, on a page of samples."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from booktools.browser import open_typeset, serving
from booktools.preview import build
from tests.book.answering import check_choice, check_code, check_number, tone

HEAD = "import numpy as np\ndef standardise(x, mean, variance):\n    "
RIGHT = f"{HEAD}return (x - mean) / variance**0.5"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """Two courses on one host."""
    folder = tmp_path_factory.mktemp("samples")
    site = build(Path(__file__).with_name("samples") / "exercises.md", folder)
    for course in ("one", "two"):
        (folder / course).symlink_to(site)
    with serving(folder) as url:
        yield url


@pytest.fixture(scope="module")
def address(host):
    return f"{host}/one/chapters/exercises.html"


@pytest.fixture(scope="module")
def tab(browser, address):
    """One page for the tests that need no fresh start, so that Python loads once."""
    with browser.new_page(reduced_motion="reduce") as page:
        open_typeset(page, address)
        yield page


def question(page, words):
    return page.locator(".question", has_text=words)


@pytest.mark.parametrize(
    "text",
    [
        *("-2.5066", " −2.51 ", "-2,51", "-251%", "-2.51e0", "= -2.51", "-2.51.", "-251/100"),
        *("-sqrt(2*pi)", "-√(2π)", "-(2pi)^0.5", "-np.sqrt(2 * np.pi)", "-(2*PI)**(1/2)"),
        *("-2^2 + 1.49", "1 - 2 - 1.51", "-10.04 / 2 / 2", "-25.1 × 10⁻¹", "-exp(ln 2.51)"),
        *("θ ≈ -2.51", "-2 51/100", "-2½ - 0.01", "-1.255/½", "-251 out of 100", "-251 per cent"),
    ],
)
def test_a_number_is_read_as_people_write_it(tab, text):
    assert tone(check_number(question(tab, "What is"), text)) == "right"


@pytest.mark.parametrize(
    ("text", "expected", "words"),
    [
        ("1600", "right", "Right"),
        ("1 600", "right", "Right"),
        ("1,600.0", "right", "Right"),
        ("40²", "right", "Right"),
        ("1601", "wrong", "this is not YAML"),
        ("40", "wrong", "That counts the ones"),
        ("1/0", "wrong", "Not yet"),
        ("1,600", "right", "Right"),
        ("1600 entries", "right", "Right"),
        ("n = 40 * 40 = 1600", "right", "Right"),
        ("n > = 1600", "neither", "Type a number"),
        ("1600 million", "neither", "Type a number"),
        *((odd, "neither", "Type a number") for odd in ("", "1600 m", "(1600", "1.6.0", "16 00")),
        *((odd, "neither", "Type a number") for odd in ("constructor", "<b>", "(" * 200)),
    ],
)
def test_a_number_gets_its_reply(tab, text, expected, words):
    feedback = check_number(question(tab, "How many entries"), text)
    assert tone(feedback) == expected
    assert words in feedback.inner_text()


def test_a_number_rounded_too_far_is_called_close(tab):
    assert tone(check_number(question(tab, "What share"), "0.954")) == "right"
    assert "Close" in check_number(question(tab, "What share"), "0.94").inner_text()
    assert "give it exactly" in check_number(question(tab, "99 rows"), "9800").inner_text()


def test_a_comma_that_could_be_a_decimal_point_is_asked_about(tab):
    assert "2507 or 2.507?" in check_number(question(tab, "What is"), "-2,507").inner_text()


def test_a_percentage_needs_its_sign(tab):
    assert tone(check_number(question(tab, "What share"), "95.4 %")) == "right"
    assert "add its % sign" in check_number(question(tab, "What share"), "95.4").inner_text()
    assert tone(check_number(question(tab, "What share"), "0.954%")) == "wrong"


def test_tick_boxes_need_every_right_answer_and_no_other(tab):
    box = question(tab, "Which are Gaussian")
    assert tone(check_choice(box, [])) == "neither"
    assert "more of them apply" in check_choice(box, [0]).inner_text()
    assert "never negative" in check_choice(box, [0, 1, 2]).inner_text()
    assert "never negative" not in check_choice(box, [0, 2]).inner_text()
    assert tone(box.locator(".feedback")) == "right"


@pytest.mark.parametrize(
    ("code", "expected", "words"),
    [
        (f"{HEAD}raise NotImplementedError", "neither", ["Not attempted"]),
        (f"{HEAD}return (x - mean) / variance", "wrong", ["divides by the variance", "[0.5]"]),
        (f"{HEAD}return (x + mean) / variance**0.5", "wrong", ["Look at x + mean", "z-score"]),
        (f"{HEAD}return (x", "wrong", ["line 3", "never closed"]),
        (f"{HEAD}print('<b>x</b>')\n    return y", "wrong", ["line 4", "return y", "<b>x</b>"]),
        (f"{HEAD}return standardise(x, mean, variance)", "wrong", ["RecursionError"]),
        (f"{HEAD}return input()", "wrong", ["EOFError"]),
        (f"import torch\n{RIGHT}", "wrong", ["line 1", "no torch here"]),
        (f"{HEAD}import scipy.stats", "wrong", ["no scipy here"]),
        ("def standardize(x): pass", "wrong", ["must define standardise"]),
        (f"{RIGHT}\nraise SystemExit", "wrong", ["line 4"]),
        (f"{RIGHT}\nprint(standardise(5, 1, 4))", "right", ["2.0"]),
    ],
)
def test_code_gets_a_verdict_and_its_cause(tab, code, expected, words):
    feedback = check_code(tab.locator("#ex-standardise"), code)
    assert tone(feedback) == expected
    for word in words:
        expect(feedback).to_contain_text(word)


def test_nothing_is_left_over_from_an_earlier_check(tab):
    exercise = tab.locator("#ex-standardise")
    assert tone(check_code(exercise, f"half = 0.5\n{RIGHT}")) == "right"
    expect(check_code(exercise, RIGHT.replace("0.5", "half"))).to_contain_text("NameError")


@pytest.mark.slow
def test_an_endless_loop_can_be_stopped_and_else_stops_by_itself(page, address):
    page.clock.install()
    page.goto(address)
    exercise = page.locator("#ex-standardise")
    feedback = exercise.locator(".feedback")
    exercise.locator(".cm-content").fill(f"{HEAD}while True: pass")
    for stop, words in [
        (exercise.get_by_role("button", name="Stop").click, "Stopped."),
        (lambda: page.clock.fast_forward(11_000), "a loop that never ends"),
    ]:
        exercise.get_by_role("button", name="Check").click()
        expect(feedback).to_contain_text("Checking")
        stop()
        expect(feedback).to_contain_text(words)
    assert tone(check_code(exercise, RIGHT)) == "right"


def test_python_loads_on_first_use_from_the_site_and_recovers_from_a_lost_connection(page, address):
    requests, site = [], address.partition("chapters")[0]
    page.context.on("request", lambda request: requests.append(request.url))
    open_typeset(page, address)
    check_number(question(page, "What share"), "0.954")
    assert [url for url in requests if "python" in url] == []
    page.context.route("**/numpy.zip", lambda route: route.abort())
    exercise = page.locator("#ex-standardise")
    expect(check_code(exercise, RIGHT)).to_contain_text("could not be loaded")
    page.context.unroute("**/numpy.zip")
    assert tone(check_code(exercise, RIGHT)) == "right"
    assert f"{site}_static/python/pyodide.asm.wasm" in requests
    assert [url for url in requests if not url.startswith((site, "data:"))] == []


def test_answers_stay_with_their_course_until_they_are_cleared(page, host, address):
    page.goto(address)
    check_number(question(page, "What share"), "21/22")
    expect(page.locator(".solved:visible")).to_have_count(0)
    check_choice(question(page, "The mean drifts"), [1])
    page.locator(".cm-content").fill("# half an answer")
    page.goto(f"{host}/two/chapters/exercises.html")
    expect(page.locator(".progress-summary")).to_be_hidden()
    check_number(question(page, "What share"), "0.5")

    page.goto(address)
    expect(question(page, "What share").locator("input")).to_have_value("21/22")
    expect(page.locator(".cm-content")).to_have_text("# half an answer")
    expect(page.locator(".solved:visible")).to_have_count(1)
    expect(page.locator(".progress-summary")).to_contain_text("1 of 3")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Clear my answers").click()
    expect(page.locator(".progress-summary")).to_contain_text("1 of 3")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear my answers").click()
    expect(page.locator(".cm-content")).to_contain_text("NotImplementedError")
    expect(question(page, "What share").locator("input")).to_have_value("")
    page.goto(f"{host}/two/chapters/exercises.html")
    expect(question(page, "What share").locator("input")).to_have_value("0.5")


def test_a_reader_is_told_when_answers_cannot_be_kept(page, address):
    page.goto(address)
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    assert tone(check_number(question(page, "What share"), "0.954")) == "right"
    check_choice(question(page, "The mean drifts"), [1])
    expect(page.get_by_role("alert")).to_contain_text("not keeping your answers")
    expect(page.locator(".solved:visible")).to_have_count(1)


def test_the_editor_is_no_trap_for_the_keyboard(page, address):
    page.goto(address)
    exercise, keys = page.locator("#ex-standardise"), page.keyboard
    editor, check = exercise.locator(".cm-content"), exercise.get_by_role("button", name="Check")
    check.focus()
    keys.press("Shift+Tab")
    expect(editor).to_be_focused()
    keys.press("Tab")
    expect(check).to_be_focused()
    for key in ("Shift+Tab", "Control+End", "Enter", "/", "Tab", "ArrowRight"):
        keys.press(key)
    assert editor.locator(".cm-line").last.text_content() == " " * 8 + "/"
    for key in ("Escape", "Tab"):
        keys.press(key)
    expect(check).to_be_focused()
    for key in ("Tab", "Enter"):
        keys.press(key)
    expect(editor).not_to_contain_text("/")
    editor.press("Control+z")
    expect(editor).to_contain_text("/")


def test_an_exercise_that_needs_scipy_says_so_and_links_to_the_notebook(tab):
    exercise = tab.locator("#ex-scipy")
    expect(exercise).to_contain_text("This needs SciPy")
    assert exercise.locator(".cm-editor").count() == 0
    assert tab.request.get(exercise.locator("a[download]").evaluate("link => link.href")).ok


def test_without_scripts_the_page_shows_the_questions_and_no_answers(browser, address):
    with browser.new_page(java_script_enabled=False) as page:
        page.goto(address)
        text = " ".join(page.locator(".exercise").all_inner_texts())
    assert "It doubles." in text and "raise NotImplementedError" in text
    assert "not linear" not in text and "too thin" not in text
