"""The PDF that `make pdf` printed."""

import re
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from booktools.pdf_offer import PDF
from tests.book.built import BASE_URL, CHAPTERS, require, require_chromium, soup

MARGIN = 12 / 25.4 * 72  # points


@pytest.fixture(scope="module")
def pdf(site):
    require_chromium()
    require((site / PDF).exists(), "the site has no PDF: run `make pdf`")
    require(shutil.which("pdftotext"), "pdftotext, from Poppler, is not on PATH")
    return site / PDF


def text_of(pdf, *options):
    command = ["pdftotext", *options, pdf, "-"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def letters(text):
    return re.sub(r"[^A-Za-z0-9]", "", text)


def test_the_front_page_offers_it(pdf):
    assert soup("index").select(f"a[href='{PDF}']")


def test_nothing_reaches_into_the_margins(pdf):
    boxes = text_of(pdf, "-bbox")
    width = float(re.search(r'<page width="([\d.]+)"', boxes)[1])
    words = re.findall(r'xMin="([\d.]+)" \S+ xMax="([\d.]+)" \S+>(.*)</word>', boxes)
    assert len(words) > 50_000
    assert [w for w in words if float(w[0]) < MARGIN - 1 or float(w[1]) > width - MARGIN + 1] == []


def test_its_formulas_are_typeset(pdf):
    assert re.findall(r"\\(?:frac|begin|sigma|mid)\b.*", text_of(pdf)) == []


def test_it_has_every_figure_solution_and_line_of_code(pdf):
    text = letters(text_of(pdf, "-raw"))
    for chapter in CHAPTERS:
        article = soup(chapter).article
        titles = article.select(".cell figcaption .caption-number, .solution .admonition-title")
        lines = [title.text.partition("(")[0] for title in titles]
        for code in article.select(".cell pre, .package-source pre"):
            lines += [] if code.find_parent("details") else code.text.splitlines()
        assert [line for line in lines if letters(line) not in text] == [], chapter


def test_the_bookmarks_and_the_contents_give_the_right_pages(pdf):
    reader, pages = PdfReader(pdf), text_of(pdf, "-raw").split("\f")
    marks = {mark.title: mark for mark in reader.outline if not isinstance(mark, list)}
    for chapter in CHAPTERS:
        title = soup(chapter).select_one("article h1").text.rstrip("#")
        index = reader.get_destination_page_number(marks[title])
        assert letters(f"{title}{index + 1}") in letters("".join(pages[1:6]))
        assert letters(soup(chapter).select("article p")[1].text)[:20] in letters(pages[index])


def test_each_section_starts_on_the_page_that_the_contents_give(pdf):
    reader, pages = PdfReader(pdf), [letters(page) for page in text_of(pdf, "-raw").split("\f")]
    marks = [mark for group in reader.outline if isinstance(group, list) for mark in group]
    assert len(marks) > 6 * len(CHAPTERS)
    for mark in marks:
        index = reader.get_destination_page_number(mark)
        assert letters(mark.title) in pages[index]
        assert letters(f"{mark.title}{index + 1}") in "".join(pages[1:7])


def test_it_has_each_question_with_its_choices_and_no_reply(pdf):
    text = letters(text_of(pdf, "-raw"))
    for chapter in CHAPTERS:
        for words in soup(chapter).select(".question :is(.prompt, .option):not(:has(.math))"):
            assert letters(words.text) in text
    replies = [reply.text for chapter in CHAPTERS for reply in soup(chapter).select(".reply")]
    long = [letters(reply) for reply in replies if len(reply) > 80]
    assert sum(reply in text for reply in long) <= len(long) / 10  # a solution may repeat one


def test_no_link_points_at_the_machine_that_printed_it(pdf):
    notes = [note.get_object() for page in PdfReader(pdf).pages for note in page.get("/Annots", [])]
    links = {note["/A"]["/URI"] for note in notes if "/A" in note}
    assert BASE_URL in links
    assert [link for link in links if "127.0.0.1" in link or link.startswith("file:")] == []
