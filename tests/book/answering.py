"""Answer exercises in a browser, as a reader does."""

from playwright.sync_api import expect


def check_code(exercise, code):
    """Returns the feedback, once it has come."""
    editor = exercise.locator(".cm-content")
    editor.press("Control+a")
    exercise.page.keyboard.insert_text(code)
    editor.press("Control+Enter")
    expect(exercise.locator(".checks button.check")).to_have_attribute("aria-disabled", "false")
    return exercise.locator(".checks .feedback")


def check_number(question, text):
    question.locator("input").fill(text)
    question.locator("input").press("Enter")
    return question.locator(".feedback")


def check_choice(question, places):
    for place, box in enumerate(question.locator("input").all()):
        if place in places or box.get_attribute("type") == "checkbox":
            box.set_checked(place in places)
    question.locator("button").press("Enter")
    return question.locator(".feedback")


def tone(feedback):
    return feedback.get_attribute("data-tone")
