"""Render templates, Markdown, maths and code to HTML that needs no script and fetches nothing."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

import jinja2
import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

BlockRule = Callable[[rules_block.StateBlock, int, int, bool], bool]
# Past these lengths text is shown plain: the parsers slow down, and nobody types so much.
LONGEST_FORMULA, LONGEST_TEXT = 2_000, 50_000
MATHML = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub
msubsup msup mtable mtd mtext mtr munder munderover"""
MATHML_ATTRIBUTES = """accent alttext columnalign display displaystyle fence form linethickness
mathvariant maxsize minsize movablelimits notation stretchy"""
CODE_STYLE = HtmlFormatter(style="xcode", nowrap=True)
_LEXER = PythonLexer()
CHARACTER_CODE = re.compile(r"&#x[0-9A-Fa-f]+;")
# What Markdown would drop from typed text, where it is far more likely to be meant as it stands.
LITERAL = re.compile(
    r"""_+
    | \\(?![$*_])
    | \$(?=\d[^$]*\s\$)                                       # a price: $5 or $10
    | (?<=[^\s(\["'“‘*]) \*++ (?=[^\s.,;:!?)\]"'”’])          # stars inside a formula
    """,
    re.VERBOSE,
)
LITERAL_START = re.compile(r"[-+]|#(?!#)")  # of a line: "- 1 for the sign", "# of samples"
BAR = re.compile(r"(?<!\\)\|")
FORMULA = re.compile(r"(?<![\w\\])\$(?!\s)[^$`]+(?<!\s)\$(?!\d)")  # and not two prices
WEB_LINK = ("http://", "https://", "mailto:")
# Anything else in brackets, such as the end of p[i](x), is no link.
ADDRESS = re.compile(
    r"^(https?:|mailto:|attachment:|data:image/)|\.(html|png|jpe?g|gif)(#|$)", re.I
)


@lru_cache(maxsize=4096)
def _formula(latex: str, *, is_block: bool) -> str:
    try:
        if len(latex) <= LONGEST_FORMULA:
            # The converter lays out "aligned" only under its other name, and drops all after a %.
            source = re.sub(r"(?<!\\)%", r"\\%", latex.replace("{aligned}", "{align*}"))
            math = convert_to_element(source, display="block" if is_block else "inline")
            # Its own writer would turn the < in \text{a<b} into a tag.
            for part in math.iter():
                part.text = CHARACTER_CODE.sub(lambda code: html.unescape(code[0]), part.text or "")
            math.set("alttext", latex.strip())
            return tostring(math, encoding="unicode", short_empty_elements=False)
    except Exception:  # it raises a dozen unrelated types for bad TeX
        pass
    return f"<code>{html.escape(latex)}</code>"


def _embedded_only(tag: str, attribute: str, value: str) -> str | None:
    is_picture = value.startswith(("data:image/png;", "data:image/jpeg;", "data:image/gif;"))
    if attribute == "src":
        return value if is_picture else None
    return None if value.lstrip().lower().startswith("data:") else value


def _parser(**options: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        double_inline=True,
        renderer=lambda tex, options: _formula(tex, is_block=options["display_mode"]),
    )
    return parser.use(amsmath_plugin, renderer=lambda tex: _formula(tex, is_block=True))


def _literal(state: StateInline, silent: bool) -> bool:
    if found := LITERAL.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _unless_literal(rule: BlockRule) -> BlockRule:
    def guarded(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
        is_literal = LITERAL_START.match(state.src, state.bMarks[start] + state.tShift[start])
        return not is_literal and rule(state, start, end, silent)

    return guarded


def _with_named_bars(formula: re.Match[str]) -> str:
    return formula[0].replace(r"\|", r"\Vert ").replace("|", r"\vert ")


def _whole_table(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """A bar in a formula ends no cell. A row with too many others would lose its last cells."""

    def row(line: int) -> str:
        text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
        return FORMULA.sub(_with_named_bars, text)

    def apart(rows: list[str]) -> rules_block.StateBlock:
        block = rules_block.StateBlock("\n".join(rows), state.md, state.env, state.tokens)
        block.level = state.level
        return block

    lines = takewhile(
        lambda line: not state.isEmpty(line) and state.sCount[line] >= state.blkIndent,
        range(start, end),
    )
    rows = list(map(row, islice(lines, 2)))
    if len(rows) < 2 or "|" not in rows[0] or not rules_block.table(apart(rows), 0, 2, True):
        return False
    rows += map(row, lines)
    bars = [len(BAR.findall(text.strip("| "))) for text in rows]
    if max(bars) > bars[0]:
        return False
    if not silent:
        rules_block.table(table := apart(rows), 0, len(rows), False)
        state.line = start + table.line
    return True


def _picture(_: Any, tokens: Sequence[Token], place: int, options: Any, env: dict[str, Any]) -> str:
    address, caption = str(tokens[place].attrs["src"]), tokens[place].content
    name = unquote(address).removeprefix("./")
    data = env["pictures"].get(name, address)
    if not data.startswith("data:"):  # fetching it would report who opened the page
        return html.escape(f"![{caption}]({address})")
    env["unshown"].pop(name, None)
    return f'<img src="{html.escape(data)}" alt="{html.escape(caption or "A picture")}">'


def _link(_: Any, tokens: Sequence[Token], place: int, options: Any, env: dict[str, Any]) -> str:
    address = str(tokens[place].attrs["href"])
    address = address if address.startswith(WEB_LINK) else env["book"](address)
    return f'<a href="{html.escape(address)}">' if address else "<a>"


def _numbered(_: Any, tokens: Sequence[Token], place: int, options: Any, env: Any) -> str:
    """Parts 1, 2 and 4 must not be shown as 1, 2 and 3."""
    return f'<li value="{number}">' if (number := tokens[place].info) else "<li>"


_PARSER = _parser()
_TYPED = _parser(html=False, breaks=True)
_TYPED.disable(["blockquote", "entity", "lheading", "reference"])
_TYPED.inline.ruler.before("math_inline", "literal", _literal)
# "alt" lets these follow a paragraph with no empty line, as they usually can.
_TYPED.block.ruler.at("list", _unless_literal(rules_block.list_block), {"alt": ["paragraph"]})
_TYPED.block.ruler.at("heading", _unless_literal(rules_block.heading), {"alt": ["paragraph"]})
_TYPED.block.ruler.at("table", _whole_table, {"alt": ["paragraph"]})
_TYPED.validateLink = lambda url: bool(ADDRESS.search(url))  # type: ignore[method-assign]
_TYPED.add_render_rule("image", _picture)
_TYPED.add_render_rule("link_open", _link)
_TYPED.add_render_rule("list_item_open", _numbered)
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATHML.split()),
    attributes={
        "a": {"href"},
        "img": {"src", "alt"},
        "li": {"value"},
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


def typed(
    text: str,
    pictures: Mapping[str, str] | None = None,
    book: Callable[[str], str] = lambda section: "",
) -> Markup:
    """A student's or a marker's Markdown, in which HTML stays text and no symbol goes missing.

    Every one of `pictures` is shown. `book` gives the address of a link into the book.
    """
    unshown = dict(pictures or {})
    if len(text) <= LONGEST_TEXT:
        page = _TYPED.render(text, {"pictures": pictures or {}, "unshown": unshown, "book": book})
    else:
        page = f"<pre>{html.escape(text)}</pre>"
    page += "".join(
        f'<p><img src="{html.escape(d)}" alt="A picture"></p>' for d in unshown.values()
    )
    return Markup(_CLEANER.clean(page))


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
    "typed": typed,
    "inline": inline,
    "code": code,
    "points": lambda value: f"{round(value, 2):g}",
}
CODE_COLOURS = "\n".join(CODE_STYLE.get_token_style_defs(".code"))
