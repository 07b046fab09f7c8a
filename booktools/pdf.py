"""Print the built site as one PDF, and offer it there: `python -m booktools.pdf`."""

import io
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin

import yaml
from bs4 import BeautifulSoup, Tag
from jinja2 import Environment, FileSystemLoader
from pypdf import PdfReader, PdfWriter
from pypdf.generic import NameObject

from autograder.files import write_atomically
from booktools.assets import MATHJAX_BUNDLE, TEMPLATES
from booktools.browser import chromium, find_chromium, open_typeset, serving
from booktools.pdf_offer import UNPRINTED, printed_copy, update_offer

TEXT_WIDTH = 703  # CSS pixels between the margins in print.css
SCREEN_ONLY = (
    ".headerlink, .notebook-offer, .toctree-wrapper, details.hide, script, [hidden], div.checks"
)


@dataclass(frozen=True)
class Article:
    part: str
    anchor: str
    title: str
    sections: list[tuple[str, str]]
    html: str
    styles: list[str]


def _anchor(page: str, fragment: str = "") -> str:
    """Pages share ids such as "summary", so each gets its page's name in front."""
    return "--".join(filter(None, [page.removesuffix(".html"), fragment])).replace("/", "-")


def _pages(entries: list[dict[str, Any]]) -> Iterator[str]:
    for entry in entries:
        if (page := f"{entry['file']}.html") not in UNPRINTED:
            yield page
        yield from _pages(entry.get("sections", []))


def _relink(article: Tag, page: str, printed: set[str], site_url: str) -> None:
    for element in article.select("[id]"):
        element["id"] = _anchor(page, str(element["id"]))
    for image in article.select("img"):
        image["src"], image["loading"] = urljoin(page, str(image["src"])), "eager"
    for link in article.select("a[href]"):
        path = urljoin(page, str(link["href"]))
        target, fragment = urldefrag(path)
        inside = target in printed
        link["href"] = (
            f"#{_anchor(target, unquote(fragment))}" if inside else urljoin(site_url, path)
        )


def _anchor_headings(article: Tag) -> None:
    """A section's box can begin at the foot of the page before the one that has its heading."""
    for section in article.select("section[id]"):
        heading = section.select("h1, h2, h3, h4")[0]
        heading["id"] = section.attrs.pop("id")
        for label in section.select(":scope > span[id]"):
            heading.insert(0, label.extract())


def read_article(site: Path, part: str, page: str, printed: set[str], site_url: str) -> Article:
    soup = BeautifulSoup((site / page).read_text("utf-8"), "html.parser")
    (article,) = soup.select("article.bd-article")
    for element in article.select(SCREEN_ONLY):
        element.decompose()
    _relink(article, page, printed, site_url)
    article["id"] = _anchor(page)
    _anchor_headings(article)
    sections = [(str(heading["id"]), heading.get_text()) for heading in article.select("h2[id]")]
    styles = [urljoin(page, str(link["href"])) for link in soup.select("link[rel=stylesheet]")]
    title = article.select("h1")[0].get_text()
    return Article(part, _anchor(page), title, sections, str(article), styles)


def read_book(root: Path, site: Path) -> tuple[str, list[Article]]:
    """The whole book as one HTML page, to be served from the site's root, and its articles."""
    config = yaml.safe_load((root / "_config.yml").read_text("utf-8"))
    parts = yaml.safe_load((root / "_toc.yml").read_text("utf-8"))["parts"]
    pages = {page: part["caption"] for part in parts for page in _pages(part["chapters"])}
    url = config["html"]["baseurl"].rstrip("/") + "/"
    articles = [read_article(site, part, page, set(pages), url) for page, part in pages.items()]
    template = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)
    html = template.get_template("print.html").render(
        title=config["title"],
        author=config["author"],
        terms=config["html"].get("extra_footer", ""),
        url=url,
        articles=articles,
        styles=dict.fromkeys(style for article in articles for style in article.styles),
        mathjax=MATHJAX_BUNDLE,
    )
    return html, articles


def _page_numbers(pdf: PdfReader) -> dict[str, int]:
    """Chromium names a destination after each id that something links to."""
    return {
        name.removeprefix("/"): (pdf.get_destination_page_number(destination) or 0) + 1
        for name, destination in pdf.named_destinations.items()
    }


def _bound(
    book: PdfReader, front: PdfReader, articles: list[Article], numbers: dict[str, int]
) -> bytes:
    """The book with bookmarks, and with the ink of `front` under its first pages' links."""
    writer, written = PdfWriter(book, incremental=True), io.BytesIO()
    for old, new in zip(writer.pages, front.pages, strict=False):
        for key in map(NameObject, ("/Contents", "/Resources")):
            old[key] = new.raw_get(key).clone(writer)
    for article in articles:
        parent = writer.add_outline_item(
            title=article.title, page_number=numbers[article.anchor] - 1, is_open=False
        )
        for anchor, title in article.sections:
            writer.add_outline_item(title=title, page_number=numbers[anchor] - 1, parent=parent)
    writer.write(written)
    return written.getvalue()


def print_book(root: Path, site: Path) -> bytes:
    with serving(site) as url, chromium() as browser:
        html, articles = read_book(root, site)
        page = browser.new_page(viewport={"width": TEXT_WIDTH, "height": 1000})
        page.emulate_media(media="print")
        page.route(f"{url}/print", lambda route: route.fulfill(body=html, content_type="text/html"))
        open_typeset(page, f"{url}/print")
        if clipped := page.evaluate("fitToPage()"):
            raise SystemExit("These are too wide for the PDF's page:\n  " + "\n  ".join(clipped))

        def printed() -> PdfReader:
            return PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True, print_background=True)))

        # Chromium breaks pages differently on each printing, so only the contents is done again.
        book = printed()
        numbers = _page_numbers(book)
        page.evaluate("numbers => showOnlyContents(numbers)", numbers)
        return _bound(book, printed(), articles, numbers)


def main() -> None:
    root = Path.cwd()
    site = root / "_build" / "html"
    if not (site / "index.html").exists():
        raise SystemExit("There is no site to print here. Run `make pdf` in the book's folder.")
    copy = printed_copy(site)
    if not copy.exists():
        if find_chromium() is None and not os.environ.get("CI"):
            print("The site has no PDF, because Chromium is not installed.")
            return
        print("Printing the PDF.", flush=True)
        pdf = print_book(root, site)
        shutil.rmtree(copy.parent, ignore_errors=True)
        write_atomically(copy, pdf)
    update_offer(site)


if __name__ == "__main__":
    main()
