"""Let an instructor leave chapters out of `_toc.yml`.

The others keep the numbers in their file names, by which the assignments cite them.
"""

import copy
import re
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx.addnodes import glossary, pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from booktools.references import chapter_number, chapter_numbers, left_out_title

LECTURE_MAP = "pages/lectures"
SEPARATOR = re.compile(r"[;,]\s*")


def _links(node: nodes.Element) -> list[pending_xref]:
    """Those that lead into a chapter."""
    return [link for link in node.findall(pending_xref) if chapter_number(link["reftarget"])]


def _is_dead(link: pending_xref, kept: set[int]) -> bool:
    return chapter_number(link["reftarget"]) not in kept


def _remove(node: nodes.Element) -> None:
    """With it goes a table or section that has nothing else, and the words that led up to it."""
    parent = node.parent
    parent.remove(node)
    if isinstance(parent, nodes.tbody) and not parent.children:
        _remove(parent.parent.parent)
    elif isinstance(parent, nodes.bullet_list) and not parent.children:
        _remove(parent)
    elif isinstance(parent, nodes.section) and not isinstance(parent.parent, nodes.document):
        lists = nodes.table | nodes.bullet_list | nodes.section
        if not any(isinstance(child, lists) for child in parent.children):
            _remove(parent)


def _remove_from_list(link: pending_xref) -> None:
    siblings, place = link.parent.children, link.parent.index(link)
    for neighbour in (*siblings[place + 1 : place + 2], *siblings[max(place - 1, 0) : place]):
        if isinstance(neighbour, nodes.Text) and SEPARATOR.fullmatch(neighbour):
            # By identity: `remove` would take the first separator that reads the same.
            siblings[:] = [node for node in siblings if node is not neighbour and node is not link]
            return


def _signposts(doctree: nodes.document, page: str) -> Iterator[nodes.Element]:
    """The entries that are there only to point at a section."""
    for terms in doctree.findall(glossary):
        yield from terms.findall(nodes.definition_list_item)
    if page == LECTURE_MAP:
        yield from doctree.findall(nodes.row)
        yield from doctree.findall(nodes.list_item)


def _follow_on_front_page(doctree: nodes.document, kept: set[int]) -> None:
    """A link to the start of a part moves to the part's first chapter that is left."""
    links = _links(doctree)
    starts = sorted({chapter_number(link["reftarget"]) for link in links})
    for link in links:
        start = chapter_number(link["reftarget"])
        card = link.parent
        while card is not None and "sd-col" not in card["classes"]:
            card = card.parent
        end = next((later for later in starts if later > start and card is not None), None)
        if left := [n for n in kept if n >= start and (end is None or n < end)]:
            if start not in kept:
                link["reftarget"] = f"ch{min(left):02}"
        elif card is not None:
            card.parent.remove(card)


def follow_contents(app: Sphinx, doctree: nodes.document) -> None:
    kept = set(chapter_numbers(app.env).values())
    if app.env.docname == app.config.root_doc == "index":
        _follow_on_front_page(doctree, kept)
    for entry in list(_signposts(doctree, app.env.docname)):
        dead = [link for link in _links(entry) if _is_dead(link, kept)]
        if dead and len(dead) == len(_links(entry)):
            _remove(entry)
        else:
            for link in dead:
                _remove_from_list(link)
    for link in _links(doctree):
        if _is_dead(link, kept):
            title = nodes.Text(left_out_title(Path(app.srcdir), link["reftarget"]))
            words = link[0].children if link["refexplicit"] else [title]
            link.replace_self(nodes.inline("", "", *words))


def restore_counted_numbers(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Sphinx writes a page again whenever its numbers differ from those that it last counted."""
    if counted := vars(env).get("book_counted_numbers"):
        env.toc_secnumbers, env.toc_fignumbers = counted
    return []


def keep_numbers(app: Sphinx, env: BuildEnvironment) -> list[str]:
    vars(env)["book_counted_numbers"] = copy.deepcopy((env.toc_secnumbers, env.toc_fignumbers))
    for page, chapter in chapter_numbers(env).items():
        if page not in env.toc_secnumbers:
            continue
        for numbers in (env.toc_secnumbers[page], *env.toc_fignumbers.get(page, {}).values()):
            numbers.update({at: (chapter, *old[1:]) for at, old in numbers.items() if old})
        for node in (env.titles[page], *env.tocs[page].findall(nodes.reference)):
            if node.get("secnumber"):
                node["secnumber"] = [chapter, *node["secnumber"][1:]]
    return []


def setup(app: Sphinx) -> None:
    # Sphinx collects a page's headings, and numbers them, at priority 500.
    app.connect("doctree-read", follow_contents, priority=400)
    app.connect("env-get-updated", restore_counted_numbers, priority=400)
    app.connect("env-get-updated", keep_numbers, priority=600)
