"""Grading through the command line, beside stock nbgrader."""

import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

from autograder.assignment.simulation import simulate_class
from autograder.commands.demo import scratch_course
from autograder.commands.release import release
from autograder.course import Course
from autograder.gradebook.database import GRADE, connected, read_by_cell
from benchmarks.ordinary_assignment import NAME, write_course
from benchmarks.timing import ROOT, Row, seconds, seconds_and_bytes, within

CLASS, PEER_CLASS, COURSE_CLASS, LARGE_CLASS = 200, 30, 300, 3000


def _marks(folder: Path) -> dict[str, dict[str, tuple[float | None]]]:
    with connected(Course(folder)) as engine, engine.begin() as db:
        return read_by_cell(db, NAME, GRADE, "auto_score")


def _ordinary_class(folder: Path, size: int, *, torch: bool = False) -> list[str]:
    write_course(folder, torch=torch)
    return simulate_class(release(Course(folder), NAME), size)


def _beside_nbgrader(scratch: Path, *, torch: bool) -> Row:
    ours, theirs = scratch / f"ours-{torch}", scratch / f"theirs-{torch}"
    students = _ordinary_class(ours, CLASS, torch=torch)[:PEER_CLASS]
    write_course(theirs, torch=torch)
    for student in students:
        shutil.copytree(ours / "submitted" / student, theirs / "submitted" / student)
    seconds(theirs, "nbgrader", "generate_assignment", NAME)
    peer = seconds(theirs, "nbgrader", "autograde", NAME, "--Execute.shutdown_kernel=immediate")
    peer = (peer + seconds(theirs, "nbgrader", "generate_feedback", NAME)) / PEER_CLASS
    own = seconds(ours, "probbook", "grade", NAME) / CLASS
    if _marks(theirs) != {who: marks for who, marks in _marks(ours).items() if who in students}:
        raise SystemExit("probbook and nbgrader gave different marks.")
    goal = 45 if torch else 30
    return Row(
        f"Ordinary assignment{' with torch' * torch}, {CLASS} submissions",
        f"{peer / own:.1f}× nbgrader ({own:.3f} s against {peer:.2f} s each)",
        f"{goal}×",
        peer / own >= goal,
    )


def beside_nbgrader(scratch: Path) -> Iterator[Row]:
    yield _beside_nbgrader(scratch, torch=False)
    yield _beside_nbgrader(scratch, torch=True)
    folder = scratch / "ours-False"
    yield within("Nothing changed", seconds(folder, "probbook", "grade", NAME), 4)
    with next(folder.glob("submitted/*/*/*.ipynb")).open("a") as notebook:
        notebook.write("\n")
    yield within("One resubmission", seconds(folder, "probbook", "grade", NAME), 6)
    yield within("`probbook --help`", seconds(folder, "probbook", "--help"), 0.3)


def this_course(scratch: Path) -> Iterator[Row]:
    course = Course(ROOT)
    for name in course.assignments():
        assignment = release(scratch_course(course, name, scratch / name), name)
        simulate_class(assignment, COURSE_CLASS)
        taken = seconds(scratch / name, "probbook", "grade", name)
        goal = 120 if "torch" in assignment.modules() else 60
        yield within(f"{name}, {COURSE_CLASS} submissions", taken, goal)


def _as_canvas_download(folder: Path) -> Path:
    """Move the class's work into a zip named as Canvas names it."""
    with zipfile.ZipFile(folder / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, notebook in enumerate(sorted(folder.glob("submitted/*/*/*.ipynb")), 1000):
            archive.write(notebook, f"simulated_{number}_{9 * number}_{notebook.name}")
    shutil.rmtree(folder / "submitted")
    return folder / "download.zip"


def _gradebook(folder: Path, download: Path) -> Path:
    with zipfile.ZipFile(download) as archive:
        numbers = [name.split("_")[1] for name in archive.namelist()]
    rows = [f"Simulated,{number},s{number},A," for number in numbers]
    header = f"Student,ID,SIS Login ID,Section,{NAME} (1)"
    (folder / "grades.csv").write_text("\n".join([header, *rows, ""]))
    return folder / "grades.csv"


def _mark_by_hand(folder: Path) -> None:
    with connected(Course(folder)) as engine, engine.begin() as db:
        waiting = GRADE.update().where(GRADE.c.needs_manual_grade)
        db.execute(waiting, {"manual_score": 1, "needs_manual_grade": False})


def large_class(scratch: Path) -> Iterator[Row]:
    small, large = scratch / "small", scratch / "large"
    _ordinary_class(small, COURSE_CLASS)
    _ordinary_class(large, LARGE_CLASS)
    work = f"{LARGE_CLASS:,} submissions"
    download = _as_canvas_download(large)
    sheet = _gradebook(large, download)
    seconds(large, "probbook", "roster", sheet)
    yield within(f"{work}: `collect`", seconds(large, "probbook", "collect", NAME, download), 5)
    usual = seconds(small, "probbook", "grade", NAME) / COURSE_CLASS
    taken, peak = seconds_and_bytes(large, "probbook", "grade", NAME)
    ratio = taken / LARGE_CLASS / usual
    measured = f"{taken / LARGE_CLASS:.3f} s each, {ratio:.2f}× that of {COURSE_CLASS}"
    yield Row(f"{work}: `grade`", measured, "at most 1.15×", ratio <= 1.15)
    yield Row(f"{work}: memory", f"{peak / 2**30:.2f} GB", "2 GB", peak < 2 * 2**30)
    _mark_by_hand(large)
    seconds(large, "probbook", "grade", NAME)  # brings the feedback up to date, as marking does
    for label, words in {
        "`collect` again": ("collect", NAME, download),
        "`export --output`": ("export", NAME, "--output", large / "export.out"),
        "`export --into --feedback`": ("export", NAME, "--into", sheet, "--feedback", "back.zip"),
        "`report`": ("report", NAME),
        "`status`": ("status",),
    }.items():
        yield within(f"{work}: {label}", seconds(large, "probbook", *words), 5)
    shutil.rmtree(large / "feedback")
    taken = seconds(large, "probbook", "export", NAME, "--output", large / "export.out")
    yield within(f"{work}: `export`, rewriting every feedback page", taken, 10)
