import pytest

from autograder.authoring.numbering import dead_references, renumbered

HEADINGS = "".join(f"## {label}. Title\n" for label in (9, 1, 2, 4, 5))  # 3 was dropped


@pytest.mark.parametrize(
    ("written", "released"),
    [
        ("as in exercise 4.", "as in exercise 4."),
        ("Exercise\n1 and its twin", "Exercise\n2 and its twin"),
        ("exercises 1 to 5 are", "exercises 2 to 5 are"),
        ("exercises 2–4", "exercises 3 and 4"),
        ("Except in exercises 3 and 9, each", "Except in exercise 1, each"),
        ("exercises 1, 2 or 5", "exercises 2, 3 or 5"),
        ("exercise 1, 2 times over", "exercise 2, 2 times over"),
        ("the book's exercise 1.2", "the book's exercise 1.2"),
        ("Bishop's exercise 1", "Bishop's exercise 1"),
        ("exercise 31 of Bishop", "exercise 31 of Bishop"),
        ("exercise 1 of assignment 2", "exercise 1 of assignment 2"),
        ("```python\n## 7. a comment\n```", "```python\n## 7. a comment\n```"),
    ],
)
def test_numbers_and_references_follow(written, released):
    in_order = "".join(f"## {number}. Title\n" for number in range(1, 6))
    assert renumbered(HEADINGS + written) == in_order + released
    assert not list(dead_references(HEADINGS + written))


def test_a_reference_to_a_dropped_exercise_is_found():
    assert list(dead_references(HEADINGS + "Use exercise 3.")) == [(6, "exercise 3")]
