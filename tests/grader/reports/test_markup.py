import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from autograder.reports.markup import typed

PICTURE = "data:image/png;base64,AAAA"


def page(text, *more, **options):
    return BeautifulSoup(typed(text, *more, **options), "html.parser")


@pytest.mark.parametrize(
    "text",
    [
        "when n<k or x>y, use 2*f*T",
        "x**2 + y**2, (1-p)*q*(1-r) and a * b * c",
        "call __init__ with *args, then _x and y_",
        "<script>alert(1)</script><b onmouseover=x>hi</b> <!-- not hidden -->",
        "it costs $5 and $10 &amp; more &lt;",
        r"the set \{a\} and \(x\) in C:\\work",
        "p[i](x) and [click](javascript:alert(1))",
        "[1]: Bishop",
        "# of samples",
        "> 0 is good",
        "![me](https://x.test/me.png)",
    ],
)
def test_typed_text_reaches_the_reader_whole(text):
    shown = page(text)
    assert shown.text.strip() == text
    assert {tag.name for tag in shown.find_all()} == {"p"}


@given(st.text("ab1<>&*_^\\/=(){};!", min_size=1, max_size=25))
def test_no_symbol_of_a_formula_in_plain_text_goes_missing(formula):
    text = f"so x{formula}y"
    if not any(meant in text for meant in ("\\*", "\\_", "(*")):  # an escape, or emphasis
        assert page(text).text.strip() == text


def test_markdown_and_maths_still_work():
    shown = page("**Good**, but *why*?\n`a*b` $n<k$, $50% \\text{if a<b}$ [more](https://x.test)")
    assert [shown.select_one(tag).text for tag in ("strong", "em", "code")] == [
        "Good",
        "why",
        "a*b",
    ]
    assert [math.text for math in shown.select("math")] == ["n<k", "50%if\xa0a<b"]
    assert shown.math["alttext"] == "n<k"
    assert shown.br
    assert shown.a["href"] == "https://x.test"
    assert page("\\begin{align*}\na&=b\n\\end{align*}").mtable


@pytest.mark.parametrize(
    "text", ["x = a\n+ b\n- c", "- 1 for the sign", "x\n=\ny", "| a | b |\n|-|-|\n| P(a|b) | 0.3 |"]
)
def test_lines_keep_their_signs(text):
    assert page(text).text.strip() == text


def test_structure_that_loses_nothing_is_kept():
    shown = page("## Part a\n* within 2$\\sigma$\n\nSo\n| a | b |\n|-|-|\n| $1$ | 2 |")
    assert [tag.text for tag in shown.select("h2, li math, td")] == ["Part a", "σ", "1", "2"]


def test_a_list_keeps_its_numbers():
    assert [line["value"] for line in page("1. a\n2. b\n\n4. d").select("li")] == ["1", "2", "4"]


def test_every_attached_picture_is_shown_once():
    pictures = {"attachment:a b.png": PICTURE, "attachment:c.png": PICTURE + "BBBB"}
    shown = page('![](attachment:a%20b.png) <img src="attachment:c.png" width=9>', pictures)
    assert [image["src"] for image in shown.select("img")] == list(pictures.values())


def test_a_link_into_the_book_needs_its_address():
    text = "[MLE](chapters/03.html#mle)"
    assert page(text, book="https://b.test/{}".format).a["href"].endswith("t/chapters/03.html#mle")
    assert not page(text).a.get("href")


def test_bars_in_a_formula_neither_break_a_table_nor_change():
    rows = ["| $P(a|b)$ | norm |", "|---|---|", r"| $P(b|a)$ | $\|x\|$ |", "| $5 | $10 |"]
    shown = page("\n".join(["Before", *rows, "", "After"]))
    cells = [cell.text for cell in shown.select("th, td")]
    assert cells == ["P(a|b)", "norm", "P(b|a)", "‖x‖", "$5", "$10"]
    assert [part.text for part in shown.select("p")] == ["Before", "After"]
