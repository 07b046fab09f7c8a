"""Open every page in Chromium: in light and in dark, on a desktop and on a phone."""

import gzip
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import Page, expect

from booktools.browser import open_typeset
from booktools.phone import cut_on_a_phone
from tests.book.built import CHAPTERS, PAGES, SITE

DESKTOP, PHONE = {"width": 1400, "height": 900}, {"width": 360, "height": 740}
BUDGET = 1_500_000
# Most of a page's elements are the insides of formulas, which hold no text and would double
# axe's time. They are taken out while it runs, and leave boxes of the same size.
RUN_AXE = """async rules => {
  const options = {resultTypes: ["violations"], preload: false, ...(rules && {runOnly: rules})};
  const formulas = [...document.querySelectorAll("mjx-math, mjx-assistive-mml")]
    .map(box => [box, [...box.childNodes], box.offsetWidth, box.offsetHeight]);
  for (const [box, , width, height] of formulas) {
    Object.assign(box.style, {width: `${width}px`, height: `${height}px`});
    box.replaceChildren();
  }
  const found = await axe.run(document, options);
  for (const [box, insides] of formulas) {
    box.style.width = box.style.height = "";
    box.append(...insides);
  }
  return found.violations
    .filter(fault => ["serious", "critical"].includes(fault.impact))
    .flatMap(fault => fault.nodes.slice(0, 3).map(
      node => `${fault.id}: ${node.html.slice(0, 150)} ${node.failureSummary}`));
}"""
# Opens every fold. Of the many tokens that are coloured alike, axe needs to see only one.
UNFOLD = """() => {
  document.querySelectorAll("article details").forEach(fold => { fold.open = true; });
  document.querySelectorAll(".toggle-hidden").forEach(box => box.classList.remove("toggle-hidden"));
  const seen = new Set();
  for (const token of document.querySelectorAll("pre > span")) {
    const kind = token.className + token.closest("div[class*=highlight-]").className;
    if (seen.has(kind)) token.replaceWith(token.textContent);
    seen.add(kind);
  }
  document.body.normalize();
  const still = "* {transition: none !important; animation: none !important}";
  document.head.insertAdjacentHTML("beforeend", `<style>${still}</style>`);
}"""
SETTLE = "async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); }"


@dataclass
class Visit:
    name: str
    page: Page
    requests: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    first_load: list[str] = field(default_factory=list)

    def show(self, theme, size):
        self.page.set_viewport_size(size)
        self.page.evaluate("theme => { document.documentElement.dataset.theme = theme; }", theme)
        self.page.evaluate(SETTLE)
        return self.page


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for all the visits, so that the scripts are compiled once."""
    page = browser.new_page()
    page.set_default_timeout(120_000)
    return page


@pytest.fixture(scope="module", params=PAGES)
def visit(request, tab, site_url):
    visit = Visit(request.param, tab)
    listeners = {
        "request": lambda sent: visit.requests.append(sent.url),
        "response": lambda reply: reply.status < 400 or visit.errors.append(reply.url),
        "pageerror": lambda error: visit.errors.append(str(error)),
        "console": lambda line: line.type == "error" and visit.errors.append(line.text),
    }
    tab.goto("about:blank")
    tab.set_viewport_size(DESKTOP)
    for event, listener in listeners.items():
        tab.on(event, listener)
    open_typeset(tab, f"{site_url}{visit.name}.html")
    tab.evaluate("async () => { await document.fonts.ready; }")
    visit.first_load = list(visit.requests)
    tab.evaluate(UNFOLD)
    tab.evaluate(AXE_SCRIPT)
    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)


@cache
def compressed_size(path):
    return len(gzip.compress((SITE / path).read_bytes(), 6))


def test_first_load_is_within_budget(visit, site_url):
    asked = [url.removeprefix(site_url) for url in visit.first_load if url.startswith(site_url)]
    paths = {urlsplit(url).path for url in asked}
    assert not any(path.startswith("_static/python/") for path in paths)
    assert "_static/book.css" in paths  # what the browser had cached counts too
    size = sum(map(compressed_size, paths))
    print(f"first load of {visit.name}: {size / 1e6:.2f} MB")
    assert size < BUDGET


def test_every_formula_is_typeset(visit):
    faults = visit.page.evaluate(
        """() => [...document.querySelectorAll("main .math")]
          .filter(m => !m.querySelector("mjx-math") || m.querySelector("merror, [mathcolor=red]"))
          .map(m => m.textContent)"""
    )
    assert faults == []
    assert visit.name not in CHAPTERS or visit.page.locator("mjx-math").count() > 20


def test_every_figure_loads(visit):
    failed = visit.page.evaluate(
        """async () => {
          const images = [...document.images];
          images.forEach(image => { image.loading = "eager"; });
          await Promise.allSettled(images.map(image => image.decode()));
          return images.filter(image => !image.naturalWidth).map(image => image.src);
        }"""
    )
    assert failed == []


def test_accessible_in_light_on_a_desktop(visit):
    assert visit.show("light", DESKTOP).evaluate(RUN_AXE, None) == []


def test_accessible_in_dark_on_a_phone(visit):
    rules = ["color-contrast", "link-in-text-block", "scrollable-region-focusable", "button-name"]
    assert visit.show("dark", PHONE).evaluate(RUN_AXE, rules) == []


def test_maths_and_figures_are_legible_in_dark(visit):
    """Formulas take the colour of the text, and a figure's black ink has white behind it."""
    faults = visit.show("dark", PHONE).evaluate(
        """() => {
          const colour = element => getComputedStyle(element).color;
          const ink = [...document.querySelectorAll("mjx-math")]
            .filter(m => colour(m) !== colour(m.closest(".math")?.parentElement ?? m));
          const corner = image => {
            const canvas = new OffscreenCanvas(1, 1).getContext("2d");
            canvas.fillStyle = getComputedStyle(image).backgroundColor;
            canvas.fillRect(0, 0, 1, 1);
            canvas.drawImage(image, 0, 0);
            return canvas.getImageData(0, 0, 1, 1).data[3];
          };
          const clear = [...document.querySelectorAll("article img")].filter(i => corner(i) < 255);
          return [...ink, ...clear].map(element => element.outerHTML.slice(0, 100));
        }"""
    )
    assert faults == []


def test_fits_a_phone(visit):
    """Only code, tables and displayed formulas may be wider, and they scroll by themselves."""
    page = visit.show("dark", PHONE)
    spilt = page.evaluate(
        """() => [...document.querySelectorAll("main :is(p, li, dt, h1, h2, h3, img, span.math)")]
          .filter(e => !e.closest("table, .bd-toc") && e.getBoundingClientRect().right > innerWidth)
          .map(e => e.textContent.slice(0, 60) || e.src)"""
    )
    assert spilt == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    scales = page.evaluate(
        """[...document.querySelectorAll("article img[width]")].filter(image => image.width)
          .map(image => image.width / image.getAttribute("width"))"""
    )
    assert min(scales, default=1) >= 0.4  # 12-point text in a figure is then 7 pixels high


def test_no_formula_or_table_is_cut_on_a_phone(visit):
    assert cut_on_a_phone(visit.page) == []


def test_no_formula_is_a_tab_stop(visit):
    assert visit.show("light", DESKTOP).locator("mjx-container[tabindex='0']").count() == 0


def test_nothing_failed_or_left_the_site(visit, site_url):
    assert visit.errors == []
    assert [url for url in visit.requests if not url.startswith((site_url, "data:", "blob:"))] == []


def test_the_menus_open_on_a_phone_and_close_after_a_choice(page, site_url):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}pages/setup.html")
    page.locator("button.secondary-toggle").click()
    page.locator("dialog[open]").get_by_role("link", name="On Google Colab").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#on-google-colab > h2")).to_be_in_viewport()
    page.locator("button.primary-toggle").click()
    page.locator("dialog[open]").get_by_role("link", name="Glossary").click()
    expect(page).to_have_url(f"{site_url}pages/glossary.html")


def test_a_link_to_a_section_lands_on_it_and_a_solution_opens_by_keyboard(page, site_url):
    open_typeset(page, f"{site_url}chapters/09-gaussian.html#ch09-practice")
    expect(page.locator("#practice > h2")).to_be_in_viewport()
    solution = page.locator(".solution").first
    folded = solution.bounding_box()["height"]
    solution.get_by_role("button").press("Enter")
    expect(solution).not_to_contain_class("toggle-hidden")
    assert solution.bounding_box()["height"] > 2 * folded
