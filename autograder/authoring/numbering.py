"""Number a master's exercises in order, and make the references to them follow.

The N of a heading `## N. Title` is only a label, so an exercise can be dropped, moved or added
with no other edit.
"""

import re
from collections.abc import Iterator

from probbook.selfcheck.diagnosis import listed

NUMBERED = re.compile(r"^(## +)(\d+)(?=\. )", re.MULTILINE)
FENCED = re.compile(r"^(`{3,}).*?^\1", re.MULTILINE | re.DOTALL)
# "Exercise 4.2", "Bishop's exercise 9" and "exercise 3 of assignment 2" are someone else's.
_NUMBER = r"\d+(?!\.?\d)"
_ITEM = rf"{_NUMBER}(?:(?:\s+to\s+|[–-]){_NUMBER})?"
REFERENCE = re.compile(
    rf"(?<!['’]s\s)\b([Ee]xercise)(?:s(\s+)({_ITEM}(?:(?:,\s+{_ITEM})*,?\s+(?:and|or)\s+{_ITEM})?)"
    rf"|(\s+)({_NUMBER}))"
    r"(?!\s+(?:of|in)\s+(?i:assignment|chapter|the\s+(?:text)?book)|\s+of\s+[A-Z])"
)


def _headings(text: str) -> list[re.Match[str]]:
    code = [range(*match.span()) for match in FENCED.finditer(text)]
    return [m for m in NUMBERED.finditer(text) if not any(m.start() in span for span in code)]


def _labels_in(reference: re.Match[str]) -> list[int]:
    ends = (re.findall(r"\d+", item) for item in re.findall(_ITEM, reference[3] or reference[5]))
    return [label for end in ends for label in range(int(end[0]), min(int(end[-1]), 999) + 1)]


def _in_words(numbers: list[int], word: str) -> str:
    is_run = len(numbers) > 2 and numbers == list(range(numbers[0], numbers[-1] + 1))
    if is_run and word == "and":
        return f"{numbers[0]} to {numbers[-1]}"
    return listed(list(map(str, numbers)), word)


def renumbered(text: str) -> str:
    """Dropped exercises leave the lists and ranges that named them."""
    headings = _headings(text)
    places = {int(match[2]): place for place, match in enumerate(headings, 1)}
    if len(places) < len(headings):  # such as parts that each count from 1
        return text
    for match in reversed(headings):
        text = f"{text[: match.start(2)]}{places[int(match[2])]}{text[match.end(2) :]}"

    def follow(reference: re.Match[str]) -> str:
        labels = _labels_in(reference)
        numbers = sorted(places[label] for label in labels if label in places)
        if not numbers or numbers == labels:
            return reference[0]
        words = _in_words(numbers, "or" if "or" in (reference[3] or "") else "and")
        return f"{reference[1]}{'s' * (len(numbers) > 1)}{reference[2] or reference[4]}{words}"

    return REFERENCE.sub(follow, text)


def dead_references(text: str) -> Iterator[tuple[int, str]]:
    """The line and the words of each reference that names only dropped exercises."""
    labels = {int(match[2]) for match in _headings(text)}
    for reference in REFERENCE.finditer(text) if labels else ():
        if labels.isdisjoint(_labels_in(reference)):
            yield text.count("\n", 0, reference.start()) + 1, " ".join(reference[0].split())
