"""Search, as a reader uses it."""

import re
from urllib.parse import quote, urljoin

import pytest
from playwright.sync_api import expect

from booktools.browser import open_typeset
from tests.book.built import PAGES, anchors, soup

SEARCH = """query => {
  const form = document.querySelector(".search-form");
  form.q.value = query;
  form.requestSubmit();
  return [...document.querySelectorAll("#search-results li > a")].map(link => link.href);
}"""


@pytest.fixture(scope="module")
def tab(browser, site_url):
    with browser.new_page() as page:
        page.route("**/mathjax/**", lambda route: route.abort())  # the order needs no typesetting
        page.goto(f"{site_url}search.html", timeout=120_000)
        yield page


def section_of(site_url, label):
    """The address of the section that has this label."""
    for page in PAGES:
        if label in anchors(page):
            return f"{site_url}{page}.html#{soup(page).find(id=label).find_parent('section')['id']}"
    raise KeyError(label)


def spellings(name):
    american = re.sub(r"(?<=[iy])s(?=e\b|ed\b|ation)", "z", name)
    apart, joined = (re.sub("[-–]", gap, name) for gap in (" ", ""))
    return {name, name.lower(), american, apart, joined, name.replace("’", ""), f"what is {name}?"}


def test_every_glossary_term_and_synonym_leads_to_its_section(tab, site_url):
    missed, terms = [], soup("pages/glossary").select("dl.glossary > dt")
    assert len(terms) > 50
    for term in terms:
        entry = term.find_next_sibling("dd")
        links = [urljoin(f"{site_url}pages/", link["href"]) for link in entry.select("a[href]")]
        wanted = {section_of(site_url, link.partition("#")[2]) for link in links}
        names = re.split(r" \(|\)", term.text.rstrip("#"))
        names += "".join(re.findall(r"Also: (.+?)\.\s", " ".join(entry.text.split()))).split(", ")
        queries = sorted({form for name in names if name for form in spellings(name)})
        results = tab.evaluate(f"queries => queries.map({SEARCH})", queries)
        missed += [
            q for q, links in zip(queries, results, strict=True) if not wanted & {*links[:3]}
        ]
    assert missed == []


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("MLE", "ch03-mle"),
        ("Mahalanobis", "ch12-shape"),
        ("mahalonobis", "ch12-shape"),
        ("gausian distribution", "ch09-formula"),
        ("Cholesky", "ch13-sampling"),
        ("conjugate priors", "ch06-beta"),
        ("hyperparameters", "ch06-beta"),
        ("normal distribution", "ch09-formula"),
        ("Bayes's theorem", "ch02-bayes"),
        ("naïve bayes", "ch17-bernoulli"),
        ("over-fitting", "ch03-zero-counts"),
        ("logsumexp", "ch16-log-sum-exp"),
        ("backprop", "ch18-backpropagation"),
        ("maximum likelihood", "ch03-mle"),
    ],
)
def test_a_loose_query_finds_the_section_too(tab, site_url, query, label):
    assert section_of(site_url, label) in tab.evaluate(SEARCH, query)[:3]


@pytest.mark.parametrize("query", ["exercise 10.4", "Ex. 10.4"])
def test_an_exercise_is_found_by_its_number(tab, query):
    assert tab.evaluate(SEARCH, query)[0].endswith("#ex-10-gap")


@pytest.mark.parametrize("name", ["MixtureOfRegressions", "Gaussian.log_prob"])
def test_a_name_in_the_package_finds_its_entry(tab, name):
    assert tab.evaluate(SEARCH, name)[0].endswith(f".{name}")


@pytest.mark.parametrize("query", ["MLE", "Mahalanobis", "conjugate prior", "variance"])
def test_excerpts_are_readable(page, site_url, query):
    open_typeset(page, f"{site_url}search.html?q={quote(query)}")
    results = page.locator("#search-results")
    expect(results.locator(".math:not(:has(mjx-math))")).to_have_count(0)
    assert results.locator(".excerpt mark").count() >= 3
    assert re.findall(r"\\\S+|\$", results.inner_text()) == []


@pytest.mark.parametrize("query", ["<img src=x>", "", "the", "constructor", "(((", "q" * 200])
def test_an_odd_query_stays_text(tab, query):
    errors = []
    tab.once("pageerror", lambda error: errors.append(error))
    tab.evaluate(SEARCH, query)
    assert query in tab.locator("#search-status").text_content()
    assert tab.locator("article img").count() == 0
    assert errors == []


def test_search_from_a_chapter_by_keyboard(page, site_url):
    page.goto(f"{site_url}chapters/notation.html")
    page.keyboard.press("Control+k")
    page.keyboard.type("Mahalanobis")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results li").first).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page).to_have_url(section_of(site_url, "ch12-shape"))
    expect(page.locator(":target > :is(h2, h3)")).to_be_in_viewport()
