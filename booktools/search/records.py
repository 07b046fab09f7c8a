"""Cut a page's HTML into the pieces that a search can land on."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag

Record = dict[str, Any]
# Solutions and replies would give answers away, and the rest is not prose.
UNSEARCHED = """.solution, .answers, .question-hint, .checks, .notebook-offer, .headerlink, script,
.cell_output pre, details.hide, div.math, .interactive :is(.plot, .control, .readout, details),
.toctree-wrapper, :not(.admonition-title) > .caption-number, .package-source > p"""
PROSE = "p, dt, tr"
ALSO = re.compile(r"\s*Also: (.+?)\.(?=\s|$)")
ABBREVIATED = re.compile(r"(.+) \((.+)\)")
# These sections repeat the words of the ones that teach.
AFTERWORDS = {"Practice", "Summary", "Further reading"}


def _text(element: Tag) -> str:
    return " ".join(element.get_text().split())


def _content(piece: Tag) -> Record:
    code = " ".join(block.extract().get_text() for block in piece.select("pre"))
    defined = [_text(term) for term in piece.select("p strong")]
    for row in piece.select("tr"):
        row.string = " · ".join(map(_text, row.select("th, td")))
    return {
        "prose": [text for block in piece.select(PROSE) if (text := _text(block))],
        "defined": defined,
        "code": " ".join(dict.fromkeys(re.findall(r"[A-Za-z_]\w{2,}", code))),
    }


def _glossary(soup: BeautifulSoup, path: str) -> Iterator[Record]:
    for term in soup.select("dl.glossary > dt"):
        definition = term.find_next_sibling("dd")
        assert definition is not None
        name, text = _text(term), _text(definition).partition(" See ")[0]
        names = list(both.groups()) if (both := ABBREVIATED.fullmatch(name)) else [name]
        names += also[1].split(", ") if (also := ALSO.search(_text(definition))) else []
        links = [urljoin(path, str(link["href"])) for link in definition.select("a[href]")]
        yield {"term": name, "names": names, "definition": ALSO.sub("", text), "links": links}


def _reference(soup: BeautifulSoup) -> Iterator[Record]:
    """Methods first, so that a class is left with its own words."""
    for entry in reversed(soup.select("dl.py:has(> dt[id])")):
        name = str(entry.select("dt[id]")[0].extract()["id"])
        title = ".".join(name.split(".")[-2 if entry.find_parent("dl") else -1 :])
        yield {"kind": "reference", "anchors": [name], "title": title, **_content(entry.extract())}


def _sections(soup: BeautifulSoup, in_chapter: bool) -> Iterator[Record]:
    for exercise in soup.select(".exercise"):
        title = _text(exercise.select(".admonition-title")[0].extract())
        record = {"kind": "aside", "anchors": [exercise["id"]], "title": title}
        yield record | _content(exercise.extract())
    for section in reversed(soup.select("section[id]")):
        labels = [label["id"] for label in section.select(":scope > span[id]")]
        heading = section.select("h1, h2, h3, h4")[0].extract()
        number = "".join(part.extract().get_text() for part in heading.select(".section-number"))
        title = _text(heading)
        yield {
            "kind": "section" if in_chapter and title not in AFTERWORDS else "aside",
            "anchors": [section["id"], *labels],
            "number": number.strip(),
            "title": title,
            **_content(section.extract()),
        }


def read_page(page: str, body: str) -> dict[str, list[Record]]:
    """The page's places, each with its words, and the glossary's terms if it has them."""
    soup, path = BeautifulSoup(body, "html.parser"), f"{page}.html"
    for element in soup.select(UNSEARCHED):
        element.extract()
    title = "".join(map(_text, soup.select("h1")[:1]))
    terms = list(_glossary(soup, path))
    for glossary in soup.select("dl.glossary"):
        glossary.extract()
    places = [*_reference(soup), *_sections(soup, in_chapter=bool(re.match(r"chapters/\d", page)))]
    return {"terms": terms, "places": [{"path": path, "page": title, **place} for place in places]}
