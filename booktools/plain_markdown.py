"""Rewrite MyST Markdown as Markdown that plain Jupyter can show.

`DIRECTIVES`, `ROLES` and `PLAIN_MARKDOWN` list all the markup that a chapter may use. Anything
else raises `UnknownConstructError`, so it cannot reach a student as raw text.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol
from urllib.parse import urlsplit

from markdown_it.tree import SyntaxTreeNode
from nbformat import NotebookNode, v4

from booktools.interactive import model as interactive
from booktools.listings import listing
from booktools.myst import PARSER, Directive, as_directive
from booktools.practice.questions import read_question

PLAIN_MARKDOWN = frozenset(
    """amsmath blockquote bullet_list code_inline em fence hardbreak heading hr inline link
    list_item math_block math_block_label math_inline myst_role ordered_list paragraph softbreak
    strong table tbody td text th thead tr""".split()  # noqa: SIM905
)

ROLE = re.compile(r"\{([\w:+-]+)\}`([^`]+)`")
TITLED_LINK = re.compile(r"(.+?)\s*<([^<>]+)>", re.DOTALL)
EQUATION_LABEL = re.compile(r"\$\$ *\(([^)\s]+)\)$", re.MULTILINE)


class UnknownConstructError(ValueError):
    def __init__(self, construct: str) -> None:
        super().__init__(
            f"The notebook download cannot convert {construct}. Keep to the markup in "
            "docs/writing-chapters.md, or teach it to booktools/plain_markdown.py."
        )


class Targets(Protocol):
    def number(self, kind: str, label: str) -> str: ...

    def link(self, label: str) -> tuple[str, str]: ...

    def check_cell(self, label: str) -> str: ...


@dataclass
class Draft:
    """A notebook as it is being written."""

    targets: Targets
    quoted: dict[str, str]
    cells: list[NotebookNode] = field(default_factory=list)
    solutions: list[NotebookNode] = field(default_factory=list)
    in_solution: bool = False
    exercises: dict[str, str] = field(default_factory=dict)

    @property
    def exercise(self) -> str:
        """The label of the latest exercise."""
        return next(reversed(self.exercises))

    def add_code(self, source: str) -> NotebookNode:
        count = 1 + sum(earlier.cell_type == "code" for earlier in self.cells)
        self.cells.append(v4.new_code_cell(source, execution_count=count))
        return self.cells[-1]

    def start_cell(self, text: str) -> None:
        (self.solutions if self.in_solution else self.cells).append(v4.new_markdown_cell(text))

    def write(self, text: str) -> None:
        """Add a paragraph of plain Markdown."""
        cells = self.solutions if self.in_solution else self.cells
        if cells and cells[-1].cell_type == "markdown":
            cells[-1].source += f"\n\n{text}"
        else:
            self.start_cell(text)

    def number(self, kind: str, label: str) -> str:
        with explained(f"a reference to {label}, which is no {kind} of this chapter"):
            return self.targets.number(kind, label)


@contextmanager
def explained(construct: str) -> Iterator[None]:
    try:
        yield
    except KeyError:
        raise UnknownConstructError(construct) from None


def _aside(draft: Draft, directive: Directive) -> None:
    titled = directive.name == "admonition"
    title = directive.argument if titled else directive.name.capitalize()
    colour = "warning" if directive.name == "warning" else "info"
    draft.write(f'<div class="alert alert-{colour}">\n\n**{inline(draft, title)}**')
    add_markdown(draft, directive.body if titled else f"{directive.argument}\n{directive.body}")
    draft.write("</div>")


def _package_source(draft: Draft, directive: Directive) -> None:
    name = directive.argument
    draft.write(f"From the package, `{name}`:\n\n```python\n{listing(name)}\n```")


def _interactive(draft: Draft, directive: Directive) -> None:
    if directive.argument not in interactive.names():
        raise UnknownConstructError(f"the unknown figure {directive.argument}")
    figure = interactive.load(directive.argument)
    _, url = draft.targets.link(interactive.label(directive.argument))
    draft.write(f"The figure [{figure.title}]({url}) is live on the book's site.")
    draft.write(f"**Predict first.** {figure.question}")


def _exercise(draft: Draft, directive: Directive) -> None:
    with explained("an exercise without a label"):
        label = directive.options["label"]
    draft.exercises[label] = name = f"Exercise {draft.number('exercise', label)}"
    title = f": {inline(draft, directive.argument)}" if directive.argument else ""
    draft.start_cell(f"### {name}{title}")
    add_markdown(draft, directive.body)


def _checks(draft: Draft, directive: Directive) -> None:
    cell = draft.add_code(draft.targets.check_cell(draft.exercise))
    cell.metadata.update(tags=["self-check"], jupyter={"source_hidden": True})


def _question(draft: Draft, directive: Directive) -> None:
    question = read_question(directive.name, directive.argument, directive.options, directive.body)
    _, url = draft.targets.link(draft.exercise)
    draft.write(f"{inline(draft, question.prompt)} ([Check your answer]({url}))")
    if question.kind == "choice":
        draft.write("\n".join(f"- {inline(draft, answer.text)}" for answer in question.answers))


def _solution(draft: Draft, directive: Directive) -> None:
    with explained(f"a solution to {directive.argument}, which is no earlier exercise"):
        name = draft.exercises[directive.argument]
    draft.in_solution = True
    draft.start_cell(f"<details>\n<summary><b>Solution to {name}</b></summary>")
    add_markdown(draft, directive.body)


def _solution_end(draft: Draft, directive: Directive) -> None:
    draft.write("</details>")
    draft.in_solution = False


DIRECTIVES: dict[str, Callable[[Draft, Directive], None]] = {
    "admonition": _aside,
    "note": _aside,
    "tip": _aside,
    "warning": _aside,
    "package-source": _package_source,
    "interactive": _interactive,
    "exercise-start": _exercise,
    "checks": _checks,
    "number": _question,
    "choice": _question,
    "exercise-end": lambda draft, directive: None,
    "solution-start": _solution,
    "solution-end": _solution_end,
}


def _link(draft: Draft, content: str) -> str:
    titled = TITLED_LINK.fullmatch(content)
    words, url = draft.targets.link(titled[2] if titled else content)
    words = titled[1] if titled else words
    return f"[{words}]({url})" if url else words


def _quoted(draft: Draft, name: str) -> str:
    with explained(f"the number {name}, which no cell quotes"):
        return draft.quoted[name]


ROLES: dict[str, Callable[[Draft, str], str]] = {
    "ref": _link,
    "numref": lambda draft, label: f"Fig. {draft.number('figure', label)}",
    "eq": lambda draft, label: f"({draft.number('displaymath', label)})",
    "glue:text": _quoted,
}


def inline(draft: Draft, text: str) -> str:
    def role(match: re.Match[str]) -> str:
        with explained(f"the role {{{match[1]}}}"):
            convert_role = ROLES[match[1]]
        return convert_role(draft, match[2])

    def tag(match: re.Match[str]) -> str:
        return f"\\tag{{{draft.number('displaymath', match[1])}}}\n$$"

    return EQUATION_LABEL.sub(tag, ROLE.sub(role, text))


def _directive(block: SyntaxTreeNode) -> Directive | None:
    directive = as_directive(block)
    if directive and directive.body.startswith("---"):
        raise UnknownConstructError(f"the YAML options of {{{directive.name}}}")
    return directive


def _require_plain(block: SyntaxTreeNode) -> None:
    for node in block.walk():
        if nested := _directive(node):
            raise UnknownConstructError(f"{{{nested.name}}} inside a list or quotation")
        if node.type not in PLAIN_MARKDOWN:
            raise UnknownConstructError(f"the Markdown element {node.type}")
        if node.type == "link" and not urlsplit(str(node.attrs["href"])).scheme:
            raise UnknownConstructError(f"the relative link {node.attrs['href']}")


def add_markdown(draft: Draft, source: str) -> None:
    """Add MyST Markdown to the draft."""
    lines = source.splitlines()
    found: dict[str, object] = {}
    blocks = SyntaxTreeNode(PARSER.parse(source, found)).children
    if found.get("references"):
        raise UnknownConstructError("a link definition, `[name]: URL`")
    for block in blocks:
        if directive := _directive(block):
            with explained(f"the directive {{{directive.name}}}"):
                convert_directive = DIRECTIVES[directive.name]
            convert_directive(draft, directive)
        elif block.type not in ("myst_target", "myst_line_comment"):
            _require_plain(block)
            assert block.map is not None
            text = "\n".join(lines[slice(*block.map)]).rstrip()
            if any(node.type == "text" and "$" in node.content for node in block.walk()):
                # Jupyter would pair a dollar sign with the next formula's, but not across a tag.
                text = text.replace(r"\$", r"<span>\$</span>")
            add = draft.start_cell if block.type == "heading" else draft.write
            add(text if block.type == "fence" else inline(draft, text))
