"""Solve every exercise of the book in the page, under a sub-path, and get each one wrong too."""

import pytest
from playwright.sync_api import expect

from booktools.practice.source import read_exercises
from tests.book.answering import check_code, tone
from tests.book.built import CHAPTERS, ROOT
from tests.sampled import slow_except

# One call for each question, since a thousand clicks from Python would take minutes.
ANSWER = """(question, attempts) => attempts.map(given => {
  const inputs = [...question.querySelectorAll("input")];
  if (typeof given === "string") inputs[0].value = given;
  else inputs.forEach((input, place) => { input.checked = given.includes(place); });
  question.querySelector("button").click();
  const replies = [...question.querySelectorAll(".reply")];
  return [question.querySelector(".feedback").dataset.tone, replies.findIndex(r => !r.hidden)];
})"""


def exercises_of(chapter):
    return read_exercises(ROOT / f"{chapter}.md")


@pytest.fixture(scope="module")
def tab(browser):
    with browser.new_page(reduced_motion="reduce") as page:
        page.set_default_timeout(120_000)
        page.route("**/mathjax/**", lambda route: route.abort())  # slow, and tested elsewhere
        yield page


def answer_question(box, question):
    """Each wrong answer gets its own reply, and the right one is given last."""
    wrong = [place for place, answer in enumerate(question.answers) if not answer.right]
    right = [place for place, answer in enumerate(question.answers) if answer.right]
    if question.kind == "choice":
        attempts = [*([place] for place in wrong), right]
    else:
        answers = [question.answers[place] for place in wrong + right]
        rounded = question.within is None
        attempts = [f"{a.value:.{3 if rounded and question.margin(a) else 15}g}" for a in answers]
    *failures, (verdict, _) = box.evaluate(ANSWER, attempts)
    assert failures == [["wrong", place] for place in wrong], question.prompt
    assert verdict == "right", question.prompt


def answer_code(box, code):
    expect(box.locator(".cm-content")).to_contain_text(code.name)
    assert "check_exercise" not in box.inner_text()
    reply, mistake = next(iter(code.checks.mistakes.items()))
    feedback = check_code(box, code.after_starter(mistake))
    assert tone(feedback) == "wrong", feedback.inner_text()
    for words in (reply, code.checks.hint, "An example that fails"):
        expect(feedback).to_contain_text(words.replace("`", ""), timeout=5000)
    for answer in (*code.checks.alternatives.values(), code.solution):
        feedback = check_code(box, code.after_starter(answer))
        assert tone(feedback) == "right", feedback.inner_text()


@pytest.mark.parametrize("chapter", slow_except(CHAPTERS, "chapters/09-gaussian"))
def test_a_chapter_can_be_solved_in_the_page(tab, site_url, chapter):
    exercises = [exercise for exercise in exercises_of(chapter) if exercise.in_page]
    tab.goto(f"{site_url}{chapter}.html")
    for exercise in exercises:
        box = tab.locator(f"#{exercise.label}")
        for place, question in enumerate(exercise.questions):
            answer_question(box.locator(".question").nth(place), question)
        if exercise.code and not exercise.code.needs:
            answer_code(box, exercise.code)
        expect(box.locator(".solved")).to_be_visible()
    if exercises:
        badge = tab.locator(".bd-docs-nav a.current .progress-badge")
        expect(badge).to_contain_text(f"{len(exercises)}/{len(exercises)}")
