"""The guide's prerequisites and plans agree with the chapters."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
ROWS = [
    [cell.strip() for cell in line.split("|")[1:-1]]
    for line in (ROOT / "docs/adapting.md").read_text("utf-8").splitlines()
    if re.match(r"\| \d", line)
]


def numbers(text):
    return {int(number) for number in re.findall(r"\d+", text)}


CHAPTERS = {int(row[0].partition(".")[0]): row[1:] for row in ROWS if len(row) == 3}


def test_each_chapter_lists_the_earlier_ones_that_it_links_to():
    for number, listed in CHAPTERS.items():
        for path in ROOT.glob(f"chapters/{number:02}-*.md"):
            links = re.findall(r"\{(?:ref|eq)\}`[^`]*?(?:ch|eq-)(\d\d)", path.read_text("utf-8"))
            assert numbers(" ".join(listed)) == {n for n in map(int, links) if n < number}, (
                path.name
            )


def test_each_plan_teaches_what_a_chapter_builds_on_first():
    for column in (1, 3):
        plan = [n for row in ROWS if len(row) == 5 for n in sorted(numbers(row[column]))]
        assert len(plan) > 10
        for place, chapter in enumerate(plan):
            assert numbers(CHAPTERS[chapter][0]) <= set(plan[:place])
