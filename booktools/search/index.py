"""Write the search page, and the data that it searches."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from booktools import bundles
from booktools.search.records import Record, read_page

PAGE, DATA = "search", "bookSearch"


def _kept(app: Sphinx, page: str) -> Path:
    """A page's records outlive the build, so that the next one reads only what has changed."""
    return Path(app.doctreedir, "search", f"{page}.json")


def replace_sphinx_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def read_or_link(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if page == PAGE:
        app.add_js_file(app.config.mathjax_path, loading_method="defer")
        bundles.link_data(app, DATA)
        bundles.link(app, "search")
    elif page in app.env.found_docs:
        _kept(app, page).parent.mkdir(parents=True, exist_ok=True)
        _kept(app, page).write_text(json.dumps(read_page(page, context["body"])), "utf-8")


def add_search_page(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Every other page has now been written, and this one links to the data by its checksum."""
    book: dict[str, list[Record]] = {"terms": [], "places": []}
    for page in sorted(app.env.found_docs):
        for kind, records in json.loads(_kept(app, page).read_text("utf-8")).items():
            book[kind] += records
    bundles.write_data(app, DATA, book)
    yield PAGE, {"title": "Search", "mathjax": app.config.mathjax3_config}, "search.html"


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", replace_sphinx_search)
    app.connect("html-collect-pages", add_search_page)
    app.connect("html-page-context", read_or_link)
