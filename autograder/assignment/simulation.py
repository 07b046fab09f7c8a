"""Simulated students' work, made from a master's solution, other right answers and mistakes."""

import json
import random
from collections.abc import Mapping
from typing import Any

from autograder.assignment.assignment import Assignment
from autograder.authoring.markdown_master import answer_id
from autograder.authoring.master import Master, Role
from autograder.authoring.selfcheck_cell import DATA_ID
from autograder.authoring.sources import SOLUTION_MARKER
from autograder.files import write_atomically

# The chances that an answer is right, mistaken or blank.
PROFILES = {
    "right": (1, 0, 0),
    "partly-right": (5, 2, 1),
    "mistaken": (0, 1, 0),
    "blank": (0, 0, 1),
}


def notebook_with(master: Master, answers: Mapping[str, str]) -> dict[str, Any]:
    """The students' copy, with the answer cells named in `answers` filled in."""
    cells = []
    for place, slot in enumerate(master.slots):
        source = SOLUTION_MARKER.sub("", answers.get(slot.grade_id or "", slot.released))
        cell = {
            "cell_type": slot.cell_type,
            "id": slot.cell_id or f"cell-{place}",
            "source": source,
        }
        extra: dict[str, Any] = {"outputs": [], "execution_count": None}
        cells.append(
            cell | {"metadata": slot.metadata} | (extra if slot.cell_type == "code" else {})
        )
    notebook = {"cells": cells, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.loads(json.dumps(notebook))  # a copy that the caller is free to change


def simulated_answers(
    assignment: Assignment, master: Master, profile: str, rng: random.Random
) -> dict[str, str]:
    exercises = {answer_id(name): exercise for name, exercise in assignment.exercises.items()}
    answers = {}
    for slot in master.slots:
        if slot.role is not Role.ANSWER or slot.grade_id is None:
            continue
        (kind,) = rng.choices(("right", "mistaken", "blank"), PROFILES[profile])
        if kind == "blank":
            continue
        if slot.cell_type != "code":  # the master's version is the rubric, which students never see
            answers[slot.grade_id] = "This is a simulated student's written answer."
        elif exercise := exercises.get(slot.grade_id):
            variants = [None, *exercise.alternatives] if kind == "right" else exercise.mistakes
            variant = rng.choice(variants or [None])
            answers[slot.grade_id] = (
                variant.source(exercise.name, slot.solved) if variant else slot.solved
            )
        elif kind == "right":
            answers[slot.grade_id] = slot.solved
        else:
            answers[slot.grade_id] = slot.released.replace("raise NotImplementedError()", "pass")
    return answers


def hand_in(assignment: Assignment, student: str, master: Master, notebook: dict[str, Any]) -> None:
    folder = assignment.course.submitted(assignment.name, student)
    write_atomically(folder / f"{master.name}.ipynb", json.dumps(notebook))


def simulate_class(assignment: Assignment, size: int, seed: int = 0) -> list[str]:
    """Hand in `size` distinct submissions: one of each kind, and the rest partly right."""
    rng = random.Random(seed)
    profiles = [*PROFILES, *["partly-right"] * size][:size]
    students = [f"simulated-{number:02}-{profile}" for number, profile in enumerate(profiles, 1)]
    released = assignment.source.cells if assignment.source else []
    data = [cell for cell in released if cell.id == DATA_ID]
    for student, profile in zip(students, profiles, strict=True):
        for master in assignment.masters:
            answers = simulated_answers(assignment, master, profile, rng)
            code = {slot.grade_id for slot in master.slots if slot.cell_type == "code"}
            signed = {k: f"# by {student}\n{v}" if k in code else v for k, v in answers.items()}
            notebook = notebook_with(master, signed)
            notebook["cells"][:0] = data
            hand_in(assignment, student, master, notebook)
    return students
