"""Load the exercises that an assignment's `checks/` folder defines."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

from autograder.authoring.exercise import Exercise, error_in
from autograder.errors import CourseError
from autograder.files import digest_files


def load_checks(folder: Path) -> dict[str, Exercise]:
    """Import each file as part of a package, so that it can import from its neighbours."""
    files = sorted(folder.glob("*.py"))
    package = ModuleType(f"_checks_{digest_files({str(file): file for file in files})}")
    package.__path__ = [str(folder)]
    sys.modules.setdefault(package.__name__, package)
    importlib.invalidate_caches()
    exercises: dict[str, Exercise] = {}
    # Cached bytecode is matched by size and whole seconds, so it can hide a quick, small edit.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        for file in files:
            try:
                module = importlib.import_module(f"{package.__name__}.{file.stem}")
            except Exception as error:
                raise CourseError(f"{file}, {error_in(file, error)}") from error
            for exercise in vars(module).values():
                if isinstance(exercise, Exercise):
                    exercise.file = exercise.file or file
                    if not exercise.criteria:
                        raise exercise.error("it needs a criterion, which carries its points.")
                    if (other := exercises.setdefault(exercise.name, exercise)) is not exercise:
                        raise exercise.error(f"{other.file} has an exercise of that name too.")
    finally:
        sys.dont_write_bytecode = writes_bytecode
    return exercises
