"""What the book's cross-references say, on the page and in a downloaded notebook."""

import re
from dataclasses import dataclass
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

CHAPTER_LABEL = re.compile(r"ch0*(\d+)")
SECTION_LABEL = re.compile(r"ch\d+-.+")
NUMBERED_LABEL = re.compile(r"(?:ch|ex-|fig-)(\d+)(?:-.+)?")
CHAPTER_PAGE = re.compile(r"chapters/(\d+)-.+")


def address(config: Config, path: str) -> str:
    """The public URL of a file of the site."""
    return f"{config.html_baseurl.rstrip('/')}/{path}"


def chapter_name(label: str) -> str | None:
    """A sentence such as "{ref}`ch04` shows" wants the chapter's number, not its title."""
    match = CHAPTER_LABEL.fullmatch(label)
    return match and f"Chapter {match[1]}"


def chapter_number(label: str) -> int:
    """The chapter that a label belongs to, or 0."""
    return int(match[1]) if (match := NUMBERED_LABEL.fullmatch(label)) else 0


def chapter_numbers(env: BuildEnvironment) -> dict[str, int]:
    """The chapters in the contents, by page."""
    return {
        match[0]: int(match[1]) for match in map(CHAPTER_PAGE.fullmatch, env.found_docs) if match
    }


def left_out_title(book: Path, label: str) -> str:
    """What to call a place in a chapter that is not in the contents. Its file may be gone too."""
    number = chapter_number(label)
    for file in book.glob(f"chapters/{number:02}-*.md") if SECTION_LABEL.fullmatch(label) else ():
        if heading := re.search(
            rf"^\({re.escape(label)}\)=\n#+ (.+)", file.read_text("utf-8"), re.M
        ):
            return f"“{heading[1]}”"
    return f"Chapter {number}"


@dataclass(frozen=True)
class Targets:
    """The labels of a book that Sphinx has read, as seen from one page."""

    env: BuildEnvironment
    page: str

    def number(self, kind: str, label: str) -> str:
        """The number, such as 9.2, of a figure, exercise or equation on this page."""
        anchor = nodes.make_id(f"equation-{label}" if kind == "displaymath" else label)
        return ".".join(map(str, self.env.toc_fignumbers[self.page][kind][anchor]))

    def link(self, label: str) -> tuple[str, str]:
        """A label's wording, and its URL if it is in the book. Sphinx reports an unknown one."""
        if chapter_number(label) not in (0, *chapter_numbers(self.env).values()):
            return left_out_title(Path(self.env.srcdir), label), ""
        labels = self.env.domaindata["std"]["labels"]
        page, anchor, title = labels.get(label, (self.env.config.root_doc, "", label))
        if exercise := self.env.toc_fignumbers.get(page, {}).get("exercise", {}).get(anchor):
            title = f"Exercise {'.'.join(map(str, exercise))}"
        return chapter_name(label) or title, address(self.env.config, f"{page}.html#{anchor}")

    def check_cell(self, label: str) -> str:
        return self.env.metadata[self.page]["practice"][label].cell


def name_chapters(app: Sphinx, doctree: nodes.document) -> None:
    for reference in doctree.findall(pending_xref):
        name = chapter_name(reference["reftarget"])
        if name and reference["reftype"] == "ref" and not reference["refexplicit"]:
            reference[:] = [nodes.inline(name, name)]
            reference["refexplicit"] = True


def number_sections(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Outside the chapters, a link to a section also says where in the book it lies."""
    if page.startswith("chapters/"):
        return
    for reference in doctree.findall(nodes.reference):
        label = reference.get("refuri", "").partition("#")[2]
        if SECTION_LABEL.fullmatch(label):
            chapter, _, title = app.env.domaindata["std"]["labels"][label]
            number = app.env.toc_secnumbers[chapter].get(f"#{nodes.make_id(title)}")
            if number and reference.astext() == title:
                reference.insert(0, nodes.Text(f"{'.'.join(map(str, number))}\N{NBSP}"))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", name_chapters)
    app.connect("doctree-resolved", number_sections)
