"""The notebooks and the wheel that the site serves."""

import ast
import json
import os
import re
import shlex
import subprocess
import sys
from urllib.parse import urljoin
from urllib.request import urlretrieve

import nbformat
import pytest

from booktools.execution import current_state, execute, read_notebook
from booktools.replay import printed
from tests.book.built import (
    BASE_URL,
    BIN,
    CHAPTERS,
    PUBLISHED,
    RAW_MARKUP,
    ROOT,
    SITE,
    broken,
    soup,
)

pytestmark = pytest.mark.usefixtures("site")
DRAWS = """\
---
file_format: mystnb
kernelspec: {name: python3, display_name: Python 3}
---
```{code-cell}
import numpy as np, torch
rng, _, _ = np.random.default_rng(0), np.random.seed(0), torch.manual_seed(0)
```
```{code-cell}
:tags: [remove-cell]
HIDDEN
```
```{code-cell}
print(rng.random(), np.random.rand(), torch.rand(1))
```
"""


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_download_has_all_of_its_page_and_no_raw_markup(chapter):
    notebook = nbformat.read(SITE / "downloads" / f"{chapter}.ipynb", 4)
    nbformat.validate(notebook)
    text = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    article = soup(chapter).article

    assert RAW_MARKUP.findall(text) == []
    links = re.findall(r"\]\((?!attachment:)(\S+?)\)", re.sub(r"(?s)```.*?```|\$.*?\$", "", text))
    assert all(link.startswith("http") for link in links)
    assert {link: why for link in links if (why := broken(link, chapter))} == {}
    for quoted in article.select(".pasted-text"):
        assert quoted.text in text
    for listing in article.select(".package-source pre"):
        assert listing.text.strip() in text
    for number in article.select(".cell figcaption .caption-number"):
        assert f"**{number.text.strip()}.**" in text
    for number in article.select(".exercise > p > .caption-number"):
        assert f"### {number.text.strip()}" in text
        assert f"Solution to {number.text.strip()}<" in text
    tags = [number.contents[0].strip("()") for number in article.select(".eqno")]
    assert sorted(re.findall(r"\\tag\{(.+?)\}", text)) == sorted(tags)

    shown = [
        pre for pre in article.select(".cell_input pre") if not pre.find_parent(class_="solution")
    ]
    cells = [
        cell for cell in code_cells(notebook) if "self-check" not in cell.metadata.get("tags", [])
    ]
    assert [cell.source.strip() for cell in cells] == [pre.text.strip() for pre in shown]


def test_no_download_needs_a_name_from_a_cell_that_it_dropped():
    notebooks = [SITE / "downloads" / f"{chapter}.ipynb" for chapter in CHAPTERS]
    command = [BIN / "ruff", "check", "--isolated", "--no-cache", "--select", "F821", *notebooks]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def outer_names(node):
    """In order of evaluation, leaving out a function's or a comprehension's own."""
    if isinstance(node, ast.Name):
        yield node.id, isinstance(node.ctx, ast.Store)
    elif isinstance(node, ast.FunctionDef | ast.Lambda | ast.ClassDef) or hasattr(
        node, "generators"
    ):
        own = {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
        names = [n for n in ast.walk(node) if isinstance(n, ast.Name)]
        own |= {n.id for n in names if isinstance(n.ctx, ast.Store)}
        yield from ((n.id, False) for n in names if n.id not in own)
        if hasattr(node, "name"):
            yield node.name, True
    elif isinstance(node, ast.AugAssign):
        yield from ((name, False) for name, _ in outer_names(node.target))
        yield from outer_names(node.value)
        yield from outer_names(node.target)
    else:
        children = list(ast.iter_child_nodes(node))
        for child in children[::-1] if isinstance(node, ast.Assign) else children:
            yield from outer_names(child)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_no_cell_reads_a_name_that_a_dropped_cell_last_set(chapter):
    last_set_unseen, read = {}, set()
    for cell in code_cells(read_notebook(ROOT / f"{chapter}.md")):
        dropped = "remove-cell" in cell.metadata.get("tags", [])
        for name, is_set in outer_names(ast.parse(cell.source)):
            if is_set:
                last_set_unseen[name] = dropped
            elif last_set_unseen.get(name) and not dropped:
                read.add(name)
    assert read == set()


def test_a_dropped_cell_leaves_the_generators_as_they_were(tmp_path):
    def draws(hidden):
        (tmp_path / "chapter.md").write_text(DRAWS.replace("HIDDEN", hidden))
        return printed(execute(tmp_path / "chapter.md", current_state()).nb)

    assert draws("rng.random(); np.random.rand(); torch.rand(1);") == draws("pass") != []


@pytest.fixture(scope="module")
def student(site_url, tmp_path_factory):
    """Follow the setup page in a new environment. Returns a function that runs a download."""
    home = tmp_path_factory.mktemp("student")
    assert not home.is_relative_to(ROOT)
    python = home / "course" / "bin" / "python"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PATH"] = f"{python.parent}{os.pathsep}{environment['PATH']}"

    def run(*command):
        done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    *words, jupyter, package = shlex.split(soup("pages/setup").select_one(".command pre").text)
    assert [*words, jupyter] == ["python", "-m", "pip", "install", "jupyterlab"]
    # JupyterLab's kernel without its interface.
    package = package.replace(BASE_URL, site_url)
    run(sys.executable, "-m", "venv", "--without-pip", "course")
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    run(*pip, "--constraint", ROOT / "constraints.txt", "ipykernel", "nbclient", package)
    assert run(python, "-c", "import probbook; print(probbook.__file__)").startswith(str(home))

    def rerun(page, *options):
        link = soup(page).select_one("article a[download][href$='.ipynb']")["href"]
        path, _ = urlretrieve(urljoin(f"{site_url}{page}.html", link), home / "work.ipynb")
        before = nbformat.read(path, 4)
        run(python, "-m", "jupyter", "execute", "--inplace", *options, path)
        return before, nbformat.read(path, 4)

    return rerun


def test_only_the_notebooks_that_use_torch_install_it_and_for_the_cpu():
    for path in (SITE / "downloads/chapters").glob("*.ipynb"):
        preface = "".join(cell.source for cell in nbformat.read(path, 4).cells[:2])
        assert "%pip install" in preface
        assert ("[neural]" in preface) == ("/whl/cpu" in preface) == (path.name >= "18")


def test_a_downloaded_chapter_runs_and_prints_what_the_page_shows(student):
    downloaded, rerun = student("chapters/09-gaussian")
    assert printed(rerun) == printed(downloaded)
    assert json.dumps(rerun).count('"image/png": "') >= 5
    assert "Not attempted yet." in json.dumps([cell.outputs for cell in code_cells(rerun)])


@pytest.mark.parametrize("name", list(PUBLISHED)[:1])
def test_a_released_assignment_runs_as_far_as_its_blank_answers(student, name):
    _, rerun = student("pages/assignments", "--allow-errors")
    errors = [out for cell in code_cells(rerun) for out in cell.outputs if "ename" in out]
    assert {error.ename for error in errors} <= {"SelfCheckError", "NotImplementedError"}
    checks = [cell for cell in code_cells(rerun) if cell.metadata.get("nbgrader", {}).get("grade")]
    assert checks
    assert all("Not attempted yet." in json.dumps(cell.outputs) for cell in checks)
