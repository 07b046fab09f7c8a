"""Write each chapter's notebook whenever its page is written, and link to it from the page."""

import re
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from booktools.execution import executed
from booktools.notebooks import convert
from booktools.plain_markdown import UnknownConstructError
from booktools.references import Targets, address
from booktools.wheel import install_command

SETUP_PAGE = "pages/setup"
TORCH = re.compile(r"^\s*(from|import) .*\b(torch|neural)\b", re.MULTILINE)
PREFACE = """\
<div class="alert alert-info">

This is a chapter of [{title}]({page}). It needs [the book's package]({setup}).
On Colab, first run this in a new cell: `{install}`

Solutions to the exercises are folded at the end.

</div>"""
LINKS = """\
<p class="notebook-offer"><a href="{notebook}" download>Download this chapter as a notebook</a>
<a href="{setup}">How to run it</a></p>"""


def notebook_path(page: str) -> str:
    return f"downloads/{page}.ipynb"


def offer_notebook(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    if not (page.startswith("chapters/") and "kernelspec" in app.env.metadata[page]):
        return
    ran = executed(app.env, page)
    needs_torch = any(TORCH.search(cell.source) for cell in ran.cells if cell.cell_type == "code")
    preface = PREFACE.format(
        title=app.config.html_title,
        page=address(app.config, f"{page}.html"),
        setup=address(app.config, f"{SETUP_PAGE}.html"),
        install=install_command(app.config, "colab-torch" if needs_torch else "colab"),
    )
    target = Path(app.outdir, notebook_path(page))
    try:
        notebook = convert(ran, Targets(app.env, page), preface)
    except UnknownConstructError as error:
        target.unlink(missing_ok=True)
        getLogger(__name__).warning(str(error), location=page)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, target)
    pathto = context["pathto"]
    links = LINKS.format(notebook=pathto(notebook_path(page), 1), setup=pathto(SETUP_PAGE))
    context["body"] = context["body"].replace("</h1>", f"</h1>\n{links}", 1)


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", offer_notebook)
