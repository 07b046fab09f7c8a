"""Check that the section which an exercise says it teaches exists in the book."""

import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from docutils.nodes import make_id

from autograder.authoring.markdown_master import HEADING

# MyST's `(label)=` and `:name: label`, and reStructuredText's `.. _label:`.
LABEL = re.compile(r"^ *(?:\((.+)\)=|:(?:name|label): *(.+)|\.\. _(.+):) *$", re.MULTILINE)


def _text(source: Path) -> str:
    text = source.read_text(encoding="utf-8-sig")
    if source.suffix != ".ipynb":
        return text
    return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])


def why_dead(home: Path, link: str) -> str | None:
    """Only a link into a Jupyter Book in the course's own folder can be checked."""
    address = urlsplit(link)
    if not address.path or address.scheme or not (home / "_toc.yml").is_file():
        return None
    page = unquote(address.path).removesuffix(".html")
    sources = (home / f"{page}{suffix}" for suffix in (".md", ".ipynb", ".rst"))
    if (source := next((path for path in sources if path.is_file()), None)) is None:
        return f"the book has no page {address.path}"
    text = _text(source)
    names = [*map("".join, LABEL.findall(text)), *HEADING.findall(text)]
    if address.fragment and address.fragment not in map(make_id, names):
        return f"{source.relative_to(home)} has no label or heading #{address.fragment}"
    return None
