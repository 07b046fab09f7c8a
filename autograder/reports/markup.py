"""Render templates, Markdown, maths and code to HTML that needs no script and fetches nothing."""

import html
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import jinja2
import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

# Past these lengths text is shown plain: the parsers slow down, and nobody types so much.
LONGEST_FORMULA, LONGEST_TEXT = 2_000, 50_000
MATHML = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub
msubsup msup mtable mtd mtext mtr munder munderover"""
MATHML_ATTRIBUTES = """accent columnalign display displaystyle fence form linethickness mathvariant
maxsize minsize movablelimits notation stretchy"""
CODE_STYLE = HtmlFormatter(style="xcode", nowrap=True)
_LEXER = PythonLexer()


def _formula(latex: str, options: dict[str, Any]) -> str:
    try:
        if len(latex) <= LONGEST_FORMULA:
            # The converter lays out "aligned" only under its other name.
            latex = latex.replace("{aligned}", "{align*}")
            return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # it raises a dozen unrelated types for bad TeX
        pass
    return f"<code>{html.escape(latex)}</code>"


def _embedded_only(tag: str, attribute: str, value: str) -> str | None:
    is_picture = value.startswith(("data:image/png;", "data:image/jpeg;", "data:image/gif;"))
    if attribute == "src":
        return value if is_picture else None
    return None if value.lstrip().lower().startswith("data:") else value


_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_PARSER.use(dollarmath_plugin, double_inline=True, renderer=_formula)
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATHML.split()),
    attributes={
        "a": {"href"},
        "img": {"src", "alt"},
        "ol": {"start"},
        "*": set(MATHML_ATTRIBUTES.split()),
    },
    attribute_filter=_embedded_only,
    url_schemes={"http", "https", "mailto", "data"},
)


@lru_cache(maxsize=1024)  # most of a notebook is the same for the whole class
def _render(text: str) -> str:
    return _PARSER.render(text) if len(text) <= LONGEST_TEXT else f"<pre>{html.escape(text)}</pre>"


@lru_cache(maxsize=1024)
def _cleaned(page: str) -> Markup:
    return Markup(_CLEANER.clean(page))


def markdown(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """`pictures` maps the addresses in `text` to data URLs."""
    page = _render(text)
    for address, data in (pictures or {}).items():
        page = page.replace(f'src="{html.escape(_PARSER.normalizeLink(address))}"', f'src="{data}"')
    return _cleaned(page)


@lru_cache(maxsize=1024)
def inline(text: str) -> Markup:
    return _cleaned(_PARSER.renderInline(text))


@lru_cache(maxsize=1024)
def code(source: str) -> Markup:
    if len(source) > LONGEST_TEXT:
        return Markup.escape(source)
    return Markup(highlight(source, _LEXER, CODE_STYLE))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("autograder.reports"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.filters |= {
    "markdown": markdown,
    "inline": inline,
    "code": code,
    "points": lambda value: f"{round(value, 2):g}",
}
CODE_COLOURS = "\n".join(CODE_STYLE.get_token_style_defs(".code"))
