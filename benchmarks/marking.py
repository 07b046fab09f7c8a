"""The marking page with a large class: from pressing Enter to the next answer being painted."""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell

from autograder.assignment.simulation import hand_in, notebook_with
from autograder.authoring.markdown_master import nbgrader_cell
from autograder.commands.release import release
from autograder.course import Course
from benchmarks.grading import LARGE_CLASS
from benchmarks.ordinary_assignment import NAME, write_course
from benchmarks.timing import BIN, Row, seconds, within
from booktools.browser import chromium

ANSWERS, GOAL_MS = 200, 100
RUBRIC = "\n".join(f"- 1 point: step {n} gives $\\sigma^2 / {n}$." for n in range(1, 5))
ESSAY = (
    "Since $\\sum_i (x_i - \\bar x)^2 \\le \\sum_i (x_i - \\mu)^2$, it is too small, by ${}$. " * 5
)
# The save is on disk, and the next answer handed out, before the page changes.
MARK_ONE = """() => new Promise((resolve) => {
  const press = (key) =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  press("1");
  const started = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started)));
  }).observe(document.querySelector("main"), { childList: true });
  press("Enter");
})"""


def _write_class(folder: Path, size: int) -> None:
    """The ordinary assignment with a written question. One answer in ten has nine twins."""
    write_course(folder, torch=False)
    path = folder / "source" / NAME / f"{NAME}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    question = nbgrader_cell("markdown", RUBRIC, "why", grade=True, solution=True, points=4)
    notebook.cells += [new_markdown_cell("## Why?\n\nWhy is the variance biased?"), question]
    nbformat.write(notebook, path)
    assignment = release(Course(folder), NAME)
    (master,) = assignment.masters
    solved = {slot.grade_id or "": slot.solved for slot in master.slots if slot.role == "answer"}
    for number in range(size):
        essay = ESSAY.replace("{}", str(number if number % 10 else number // 100 * 100))
        work = notebook_with(master, solved | {"why": essay})
        hand_in(assignment, f"simulated-{number}", master, work)


def _mark(link: str) -> tuple[float, list[float]]:
    """Seconds to the first answer, and milliseconds to each next one."""
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(300_000)
        page.goto(link)
        started = time.perf_counter()
        page.get_by_role("link", name="Start marking").click()
        page.wait_for_selector("#mark")
        return time.perf_counter() - started, [page.evaluate(MARK_ONE) for _ in range(ANSWERS)]


def rows(scratch: Path) -> Iterator[Row]:
    _write_class(scratch, LARGE_CLASS)
    seconds(scratch, "probbook", "grade", NAME)
    words = [str(BIN / "probbook"), "formgrader", "--no-browser"]
    with subprocess.Popen(words, cwd=scratch, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            first, times = _mark(re.findall(r"http://\S+", server.stdout.readline())[0])
        finally:
            server.terminate()
            server.communicate()
    work = f"Marking page, {LARGE_CLASS:,} submissions"
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    measured = f"{median:.0f} ms; 95% within {slow:.0f} ms"
    yield Row(
        f"{work}: save, and show the next answer", measured, f"{GOAL_MS} ms", median <= GOAL_MS
    )
    yield within(f"{work}: the first answer after a start", first, 10)
