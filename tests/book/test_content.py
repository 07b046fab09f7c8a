"""What can be checked from the built HTML alone."""

import importlib
import inspect
import pkgutil

import pytest

import probbook
from booktools.polish import polished
from tests.book.built import CHAPTERS, CONFIG, PAGES, RAW_MARKUP, SITE, broken, soup

pytestmark = pytest.mark.usefixtures("site")


def test_every_chapter_has_the_number_of_its_file():
    assert CHAPTERS
    for chapter in CHAPTERS:
        number = soup(chapter).select_one("article h1 .section-number").text
        assert number.strip() == f"{int(chapter.removeprefix('chapters/')[:2])}."


def test_the_site_has_no_page_beyond_the_contents():
    found = {path.relative_to(SITE).with_suffix("").as_posix() for path in SITE.rglob("*.html")}
    assert found == set(PAGES)


def test_the_title_comes_from_the_configuration():
    assert soup("index").select_one("article h1").text.rstrip("#") == CONFIG["title"]


def test_the_footer_gives_the_terms():
    assert {"CC BY 4.0", "BSD-3-Clause"} <= {a.text for a in soup("index").select("footer a")}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    tags = soup(page).find_all(["a", "link", "img", "script", "form"])
    links = {tag[key] for tag in tags for key in ("href", "src", "action") if key in tag.attrs}
    assert links
    assert {link: why for link in links if (why := broken(link, page))} == {}


@pytest.mark.parametrize("page", PAGES)
def test_no_markup_is_left_in_the_prose(page):
    texts = soup(page).main.strings
    raw = [text for text in texts if RAW_MARKUP.search(text) or "$$" in text or "{{" in text]
    assert [text for text in raw if not text.find_parent(class_=["highlight", "math"])] == []
    assert soup(page).find_all(class_=["problematic", "system-message", "stderr"]) == []


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_meets_the_standard(chapter):
    article = soup(chapter).article
    assert len(article.select("figure:has(img):has(figcaption)")) >= 5
    for image in article.select("img"):
        assert len(image.get("alt", "").split()) >= 6, f"{image['src']} needs real alt text"
    exercises = {f"#{exercise['id']}" for exercise in article.select(".exercise")}
    solved = {link["href"] for link in article.select(".solution.dropdown > p > a")}
    assert len(article.select(".exercise:has(.question, .checks[data-cell])")) >= 6
    assert len(article.select(".checks[data-cell]")) >= 2
    assert not any("selfcheck" in code.text for code in article.select(".exercise pre"))
    assert solved == exercises
    headings = [heading.contents[1] for heading in article.select("h2")]
    assert headings[-3:] == ["Practice", "Summary", "Further reading"]
    assert article.select_one(f"a[download][href$='{chapter}.ipynb']")


def test_the_reference_covers_the_package():
    """A module is covered by its own entry, or by its package's if that re-exports it."""
    documented = {
        entry["id"]
        for page in PAGES
        if page.startswith("pages/api/")
        for entry in soup(page).select("dt[id]")
    }
    expected = set()
    for found in pkgutil.walk_packages(probbook.__path__, "probbook."):
        if "._" in found.name:
            continue
        module = importlib.import_module(found.name)
        if found.ispkg:
            names = getattr(module, "__all__", [])
        elif found.name.count(".") == 1:
            names = [n for n, v in vars(module).items() if inspect.getmodule(v) is module]
        else:
            continue
        public = [n for n in names if callable(getattr(module, n)) and not n.startswith("_")]
        expected |= {f"{found.name}.{name}" for name in public}
    assert len(expected) > 50
    assert expected - documented == set()


def test_punctuation_is_held_to_its_formula():
    maths = '<span class="math">x</span>'
    assert polished(f"<p>so ({maths}), or {maths} alone</p>") == (
        f'<p>so <span class="unbroken">({maths}),</span> or {maths} alone</p>'
    )
