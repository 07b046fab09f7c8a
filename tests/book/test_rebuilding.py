"""Change a one-chapter book, and a copy of the package, between incremental builds."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
import yaml
from nbformat import v4, write
from sphinx.errors import ConfigError

from booktools.assignments import due_in_words, read_release
from booktools.pdf_offer import printed_copy
from tests.book.built import BIN, CONFIG, ROOT, files_of

TOC = """\
format: jb-book
root: index
chapters: [{file: pages/setup}, {file: pages/assignments}, {file: chapters/01-one}]
"""
CHAPTER = """\
---
file_format: mystnb
kernelspec: {name: python3, display_name: Python 3}
---
(one)=
# One

First wording.

```{code-cell} ipython3
from probbook.toy import report

print(report())
```
"""
TOY = """\
from pathlib import Path


def report():
    return "code-A " + Path(__file__).with_name("table.txt").read_text()
"""


def release(releases, name, title, points):
    cells = [v4.new_markdown_cell(f"# {title}\n\nText.")]
    cells += [v4.new_code_cell(metadata={"nbgrader": {"points": worth}}) for worth in points]
    (releases / name).mkdir(parents=True)
    write(v4.new_notebook(cells=cells), releases / name / f"{name}.ipynb")


class Book:
    def __init__(self, root):
        self.root, self.site = root, root / "_build" / "html"
        for name in ("src", "autograder", "booktools", "_static"):
            shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE", "TERMS.md", "package-lock.json"):
            shutil.copy(ROOT / name, root)
        (root / "node_modules").symlink_to(ROOT / "node_modules")
        sources = {
            "_toc.yml": TOC,
            "index.md": '# Front\n\nRead <span id="pdf-offer"></span>\n',
            "pages/setup.md": "# Setup\n\nFor {ref}`one`:\n\n```{install-command} laptop\n```\n",
            "pages/assignments.md": "# Work\n\n```{published-assignments}\n```\n",
            "chapters/01-one.md": CHAPTER,
            "src/probbook/toy/__init__.py": TOY,
            "src/probbook/toy/table.txt": "data-A",
        }
        for name, text in sources.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(text)
        release(root / "classroom" / "release", "kept", "Kept work", [2, 3.5])
        release(root / "classroom" / "release", "okapi", "Quagga", [1])
        self.configure({"kept": "2027-02-05 23:59 America/Vancouver", "okapi": None})

    def configure(self, published, url="https://first.example/course/"):
        config = yaml.safe_load(yaml.safe_dump(CONFIG))
        config["sphinx"]["config"]["published_assignments"] = published
        config["html"]["baseurl"] = url
        (self.root / "_config.yml").write_text(yaml.safe_dump(config))

    def edit(self, name, old, new):
        path = self.root / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def run(self):
        imports = os.pathsep.join([str(self.root / "src"), str(self.root)])
        return subprocess.run(
            [BIN / "jupyter-book", "build", self.root, "-W", "-n", "--keep-going"],
            # Python trusts a .pyc whose source has the same size and was saved in the same second.
            env=os.environ | {"PYTHONPATH": imports, "PYTHONDONTWRITEBYTECODE": "1"},
            capture_output=True,
            text=True,
        )

    def build(self):
        """Returns the chapters that were executed."""
        done = self.run()
        assert done.returncode == 0, done.stdout + done.stderr
        return re.findall(r"executed (\S+) in", done.stdout)

    def holding(self, text):
        found = [file for file in files_of(self.site) if text.encode() in file.read_bytes()]
        return {file.relative_to(self.site).as_posix() for file in found}

    @property
    def wheel(self):
        (wheel,) = self.site.glob("downloads/*.whl")
        return wheel


PAGE_AND_NOTEBOOK = {"chapters/01-one.html", "downloads/chapters/01-one.ipynb"}


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("book"))
    assert book.build() == ["01-one.md"]
    return book


def test_the_assignments_page_gives_points_and_due_dates(book):
    page = (book.site / "pages" / "assignments.html").read_text()
    assert (
        ">Kept work</a></td><td>5.5</td><td>Fri 5 February 2027, 23:59 (America/Vancouver)" in page
    )
    assert ">Quagga</a></td><td>1</td><td>To be announced" in page


def test_the_pdf_is_offered_until_an_edit_to_prose_which_reruns_nothing(book):
    assert book.holding("book.pdf") == set()
    printed_copy(book.site).parent.mkdir()
    printed_copy(book.site).write_bytes(b"%PDF of the first wording")
    book.build()
    assert book.holding("book.pdf") == {"index.html"}
    assert book.holding("%PDF of") == {"downloads/book.pdf"}

    built = book.wheel.stat().st_mtime_ns
    book.edit("chapters/01-one.md", "First wording", "Second wording")
    assert book.build() == []
    assert book.holding("Second wording") == PAGE_AND_NOTEBOOK | {"_static/book/bookSearch.js"}
    assert book.wheel.stat().st_mtime_ns == built
    assert book.holding("book.pdf") == book.holding("%PDF of") == set()


def test_a_withdrawn_assignment_and_an_old_address_leave_no_trace(book):
    assert book.holding("Quagga") and book.holding("first.example")
    book.configure({"kept": None}, "https://second.example/")
    book.edit("src/probbook/sampling.py", "import numpy", "# unused by the chapter\nimport numpy")
    assert book.build() == []
    for trace in ("okapi", "Quagga", "quagga", "first.example"):
        assert book.holding(trace) == set()
    assert [file.name for file in book.site.glob("downloads/assignments/*")] == ["kept.ipynb"]


@pytest.mark.parametrize(("file", "kind"), [("__init__.py", "code"), ("table.txt", "data")])
def test_a_change_to_the_package_reaches_the_page_the_notebook_and_the_wheel(book, file, kind):
    book.edit(f"src/probbook/toy/{file}", f"{kind}-A", f"{kind}-B")
    assert book.build() == ["01-one.md"]
    assert book.holding(f"{kind}-A") == set()
    assert book.holding(f"{kind}-B") >= PAGE_AND_NOTEBOOK
    assert f"{kind}-B" in zipfile.Path(book.wheel, f"probbook/toy/{file}").read_text()


def test_a_new_title_reaches_the_pages_that_link_to_it(book):
    book.edit("chapters/01-one.md", "# One", "# Uno")
    book.build()
    assert '<span class="std std-ref">Uno</span>' in (book.site / "pages/setup.html").read_text()


def test_markup_that_the_download_cannot_convert_fails_every_build(book):
    book.edit("chapters/01-one.md", " wording.", " wording. Press {kbd}`Enter`.")
    for _ in range(2):
        done = book.run()
        assert done.returncode != 0
        assert "cannot convert the role {kbd}" in done.stderr


def test_a_page_that_leaves_the_contents_leaves_the_site(book):
    book.edit("pages/setup.md", "For {ref}`one`:", "")
    book.edit("_toc.yml", ", {file: chapters/01-one}", "")
    book.build()
    assert [file for file in files_of(book.site) if "01-one" in file.name] == []
    assert book.holding("01-one") == set()


def test_an_assignment_with_more_files_is_one_zip_without_hidden_ones(tmp_path):
    release(tmp_path, "work", "Work", [1])
    (tmp_path / "work" / "data.csv").write_text("1,2")
    (tmp_path / "work" / ".ipynb_checkpoints").mkdir()
    (tmp_path / "work" / ".ipynb_checkpoints" / "work.ipynb").write_text("an answer")
    with zipfile.ZipFile(read_release(tmp_path, "work").copy_to(tmp_path / "site")) as archive:
        assert archive.namelist() == ["work/data.csv", "work/work.ipynb"]


@pytest.mark.parametrize("name", ["wrok", "../source/work", ""])
def test_only_a_release_can_be_published(tmp_path, name):
    release(tmp_path / "release", "work", "Work", [1])
    release(tmp_path / "source", "work", "Work", [1])
    with pytest.raises(ConfigError, match="Released so far: work"):
        read_release(tmp_path / "release", name)


@pytest.mark.parametrize("due", ["2027-02-05", "2027-02-30 10:00 UTC", "2027-02-05 10:00 Mars", 5])
def test_a_bad_due_date_is_refused(due):
    with pytest.raises(ConfigError, match="The due date of work"):
        due_in_words("work", due)


def test_without_chromium_there_is_no_pdf_and_only_ci_minds(book):
    def make_pdf(**variables):
        command = [sys.executable, "-m", "booktools.pdf"]
        environment = {"PATH": str(BIN)} | variables
        return subprocess.run(command, cwd=book.root, env=environment, capture_output=True)

    assert make_pdf().returncode == 0
    assert book.holding("book.pdf") == set()
    assert b"needs Chromium" in make_pdf(CI="true").stderr
