"""A small book with the real front page, glossary and lecture map, and most chapters left out."""

import re
import shutil
import subprocess

import pytest
import yaml
from bs4 import BeautifulSoup
from traitlets.config import Config

from autograder.course import Course
from tests.book.built import BIN, CONFIG, ROOT

KEPT = (3, 12, 13)
HEAD = "---\nfile_format: mystnb\nkernelspec: {name: python3, display_name: Python 3}\n---\n"
LINKS = """
See {ref}`ch09`, {ref}`ch09-density`, {ref}`the tower rule <ch02-tower>` and {ref}`ch03`.

$$
a = b
$$ (eq-12-a)

```{exercise-start} One
:label: ex-12-one
```
Use {eq}`eq-12-a`.
```{exercise-end}
```
"""


def outline(chapter):
    """Its labels and headings alone, so that there is nothing to execute."""
    return "\n\n".join(re.findall(r"(?m)^\(ch\d[\w-]*\)=\n#+ .+", chapter.read_text("utf-8")))


def build(root):
    command = [BIN / "jupyter-book", "build", root, "-W", "-n", "--keep-going"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root, kept = tmp_path_factory.mktemp("course"), []
    for folder in ("chapters", "pages"):
        (root / folder).mkdir()
    for chapter in sorted(ROOT.glob("chapters/[0-9]*.md")):
        number = int(chapter.name[:2])
        text = HEAD + outline(chapter) + "\n" + LINKS if number == 12 else outline(chapter)
        if number != 2:  # this one's file is deleted as well
            (root / "chapters" / chapter.name).write_text(text, "utf-8")
        kept += [{"file": f"chapters/{chapter.stem}"}] * (number in KEPT)
    for page in ("pages/glossary.md", "pages/lectures.md", "chapters/notation.md"):
        shutil.copy(ROOT / page, root / page)
    for page in ("setup", "assignments"):
        (root / f"pages/{page}.md").write_text(f"({page})=\n# {page}\n")
    front = re.sub(r"(?s)```\{code-cell\}.*?```", "", (ROOT / "index.md").read_text("utf-8"))
    (root / "index.md").write_text(front, "utf-8")
    shutil.copytree(ROOT / "_static", root / "_static")
    others = ["pages/setup", "pages/assignments", "pages/lectures", "pages/glossary"]
    parts = [
        {"caption": "Chapters", "numbered": 2, "chapters": kept},
        {"caption": "More", "chapters": [{"file": f} for f in (*others, "chapters/notation")]},
    ]
    (root / "_toc.yml").write_text(
        yaml.safe_dump({"format": "jb-book", "root": "index", "parts": parts})
    )
    (root / "_config.yml").write_text(yaml.safe_dump(CONFIG))
    build(root)
    return root


def page(root, pattern):
    (file,) = root.glob(f"_build/html/{pattern}.html")
    return BeautifulSoup(file.read_text("utf-8"), "html.parser")


def chapters_linked(element):
    links = (re.search(r"chapters/(\d+)", link["href"]) for link in element.select("a[href]"))
    return [int(link[1]) for link in links if link]


def test_chapters_keep_their_numbers(root):
    chapter = page(root, "chapters/12-*")
    assert chapter.select_one("h1 .section-number").text.strip() == "12."
    assert chapter.select_one("h2 .section-number").text.strip() == "12.1."
    assert chapter.select_one(".exercise .caption-number").text.strip() == "Exercise 12.1"
    assert "Use (12.1)." in chapter.article.text
    listed = [link.text.partition(".")[0] for link in chapter.select(".bd-docs-nav a")]
    assert listed[:3] == ["3", "12", "13"]
    assert chapter.select_one(".right-next .section-number").text.strip() == "13."


def test_links_to_what_is_left_out_become_plain_text(root):
    title = re.search(r"\(ch09-density\)=\n#+ (.+)", next(root.glob("chapters/09-*")).read_text())[
        1
    ]
    plain = f"See Chapter 9, “{title}”, the tower rule and "
    sentence = next(p for p in page(root, "chapters/12-*").select("p") if "See" in p.text)
    assert sentence.text == f"{plain}Chapter 3."
    assert [link.text for link in sentence.select("a")] == ["Chapter 3"]
    (notebook,) = root.glob("_build/html/downloads/chapters/*.ipynb")
    assert f"{plain}[Chapter 3](http" in notebook.read_text("utf-8")


def test_the_glossary_the_lecture_map_and_the_front_page_follow(root):
    glossary, lectures = page(root, "pages/glossary").article, page(root, "pages/lectures").article
    assert "Mahalanobis" in glossary.text and "Teacher forcing" not in glossary.text
    assert "Degenerate Gaussians" in lectures.text and "LSTM" not in lectures.text
    for entry in (*glossary.select("dd"), *lectures.select("tbody tr")):
        assert chapters_linked(entry)
        assert not re.search(r";\s*$|; ;|Chapter \d", entry.text)
    assert all(table.select("tbody tr") for table in lectures.select("table"))
    front = page(root, "index").article
    assert [n for card in front.select(".sd-card") for n in chapters_linked(card)] == [3, 12]
    assert chapters_linked(front.select_one(".actions")) == [3]


def test_a_second_build_writes_no_chapter_again(root):
    written = {file: file.stat().st_mtime_ns for file in root.glob("_build/html/chapters/*")}
    build(root)
    assert {file: file.stat().st_mtime_ns for file in written} == written


def test_feedback_links_only_to_chapters_that_are_there(root):
    course = Course(root, Config(Probbook={"site_url": "https://example.org/"}))
    kept = "chapters/12-multivariate-gaussians.html#ch12-shape"
    assert course.address(kept) == f"https://example.org/{kept}"
    assert course.address("chapters/09-gaussian.html#ch09-density") == ""
