class ExerciseError(ValueError):
    """An exercise is not written as docs/writing-chapters.md describes."""
