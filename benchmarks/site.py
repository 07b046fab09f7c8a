"""Building the site from nothing and after an edit, in a copy of the checkout; then using it."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import in_page
from benchmarks.timing import ROOT, Row, seconds, within

BUILD = ("build", ".", "--warningiserror", "--nitpick", "--keep-going")


def rows(scratch: Path) -> Iterator[Row]:
    book = scratch / "book"
    shutil.copytree(
        ROOT, book, ignore=shutil.ignore_patterns(".*", "_build", "classroom", "node_modules")
    )
    (book / "node_modules").symlink_to(ROOT / "node_modules")
    seconds(book, "probbook", "release")
    yield within("Cold site build, training included", seconds(book, "jupyter-book", *BUILD), 300)
    with next(book.glob("chapters/21-*.md")).open("a") as chapter:
        chapter.write("\nOne more sentence.\n")
    yield within("Rebuild after a prose edit", seconds(book, "jupyter-book", *BUILD), 15)
    yield from in_page.rows(book)
