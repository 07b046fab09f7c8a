"""Find the directives in MyST Markdown, outside a Sphinx build."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it.renderer import RendererHTML
from markdown_it.tree import SyntaxTreeNode
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

PARSER = create_md_parser(
    MdParserConfig(enable_extensions={"amsmath", "colon_fence", "deflist", "dollarmath"}),
    RendererHTML,
)
DIRECTIVE = re.compile(r"\{([^}]+)\}\s*(.*)")
OPTION = re.compile(r":([\w-]+):(.*(?:\n +\S.*)*)\n?")


@dataclass(frozen=True)
class Directive:
    name: str
    argument: str
    options: dict[str, str]
    body: str


def split_options(body: str) -> tuple[dict[str, str], str]:
    options = {}
    while option := OPTION.match(body):
        options[option[1]], body = " ".join(option[2].split()), body[option.end() :]
    return options, body


def as_directive(block: SyntaxTreeNode) -> Directive | None:
    if block.type not in ("fence", "colon_fence") or not (head := DIRECTIVE.match(block.info)):
        return None
    return Directive(head[1], head[2].strip(), *split_options(block.content))


def directives_in(source: str) -> Iterator[Directive]:
    """Those at the top level, in order."""
    return filter(None, map(as_directive, SyntaxTreeNode(PARSER.parse(source)).children))
