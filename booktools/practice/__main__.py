"""Audit the chapters' exercises without building the site: `python -m booktools.practice 09`."""

import argparse
import textwrap
from collections import Counter
from pathlib import Path

from booktools.practice.audit import audit
from booktools.practice.cell import check_cell
from booktools.practice.errors import ExerciseError
from booktools.practice.source import Exercise, read_exercises

CHAPTERS = Path(__file__).parents[2] / "chapters"


def _kind(exercise: Exercise) -> str:
    parts = [question.kind for question in exercise.questions]
    if code := exercise.code:
        parts.append(f"code, in the notebook only (needs {code.needs})" if code.needs else "code")
    return ", ".join(parts) or "not checked"


def _audit_chapter(path: Path, show_cells: bool) -> Counter[str]:
    try:
        exercises = read_exercises(path)
    except ExerciseError as error:
        print(f"✗ {error}")
        return Counter(faults=1)
    totals = Counter({"exercises": len(exercises)})
    for exercise in exercises:
        faults = []
        if code := exercise.code:
            findings = audit(code)
            faults = findings.faults
            totals["other right answers"] += len(code.checks.alternatives)
            totals.update(mistakes=len(code.checks.mistakes), mutants=findings.mutants)
        totals.update({"answered in the page": exercise.in_page, "faults": len(faults)})
        print(f"{'✗' if faults else '✓'} {exercise.label}: {_kind(exercise)}")
        for fault in faults:
            print(textwrap.indent(fault, "    "))
        if show_cells and code and not faults:
            print(check_cell(code))
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", default=[""], help="such as 09; default: all")
    parser.add_argument("--cells", action="store_true", help="print each check cell")
    arguments = parser.parse_args()
    totals = Counter[str]()
    for start in arguments.chapters:
        if not (paths := sorted(CHAPTERS.glob(f"{start}*.md"))):
            parser.error(f"no file in chapters/ starts with {start}")
        for path in paths:
            totals.update(_audit_chapter(path, arguments.cells))
    print("; ".join(f"{name}: {count}" for name, count in totals.items()))
    raise SystemExit(totals["faults"] > 0)


if __name__ == "__main__":
    main()
