"""Checking code in the page, from the key press to the verdict, in each chapter that has some."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.timing import Row, within
from booktools.browser import chromium, open_typeset, serving
from booktools.practice.source import read_exercises

# Typing starts Python's download, so the text goes in with the click and gives it no head start.
TIMED_CHECK = """async (exercise, code) => {
  const button = exercise.querySelector(".checks button.check");
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", code);
  const started = performance.now();
  exercise.querySelector(".cm-content").dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
  button.click();
  await new Promise(done => new MutationObserver(done).observe(button, {attributes: true}));
  const seconds = (performance.now() - started) / 1000;
  return [seconds, exercise.querySelector(".checks .feedback").dataset.tone];
}"""


def _timed(page: Page, label: str, code: str, expected: str) -> float:
    exercise = page.locator(f"#{label}")
    exercise.locator(".cm-content").press("Control+a")
    seconds, tone = exercise.evaluate(TIMED_CHECK, code)
    if tone != expected:
        raise SystemExit(f"In {label}, a {expected} answer was not found {expected}.")
    return seconds


def _chapter(page: Page, chapter: Path) -> Iterator[float]:
    for exercise in read_exercises(chapter):
        if (code := exercise.code) and not code.needs:
            right = code.after_starter(code.solution)
            wrong = code.after_starter(next(iter(code.checks.mistakes.values())))
            yield _timed(page, exercise.label, right, "right")
            yield _timed(page, exercise.label, wrong, "wrong")
            # Not counted: it waits for the search for the line at fault, which a reader would read.
            _timed(page, exercise.label, right, "right")


def rows(book: Path) -> Iterator[Row]:
    first, later = [], []
    with serving(book / "_build" / "html") as url, chromium() as browser:
        for chapter in sorted(book.glob("chapters/[0-9]*.md")):
            with browser.new_page() as page:  # with an empty cache
                open_typeset(page, f"{url}/chapters/{chapter.stem}.html")
                times = list(_chapter(page, chapter))
            first += times[:1]
            later += times[1:]
    for work, times, goal in (("First check in a page", first, 5), ("A later check", later, 0.1)):
        yield within(f"{work}, median of {len(times)}", statistics.median(times), goal)
        yield within(f"{work}, slowest", max(times), goal)
