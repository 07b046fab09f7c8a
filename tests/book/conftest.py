import pytest
from playwright.sync_api import expect

from booktools.browser import chromium, serving
from tests.book.built import SITE, require_chromium

expect.set_options(timeout=60_000)  # Python starts slowly in a browser that shares its core


@pytest.fixture(scope="session")
def site():
    if not (SITE / "index.html").exists():
        pytest.fail("There is no site to test. Run `make site` first.")
    return SITE


@pytest.fixture(scope="module")
def site_url(site, tmp_path_factory):
    """The site under a sub-path, as GitHub Pages serves it, with nothing else on the host."""
    host = tmp_path_factory.mktemp("host")
    (host / "course").symlink_to(site)
    with serving(host) as url:
        yield f"{url}/course/"


@pytest.fixture(scope="module")
def browser():
    require_chromium()
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A laptop's window, with nothing stored."""
    with browser.new_page(viewport={"width": 1400, "height": 900}) as page:
        page.set_default_timeout(120_000)
        yield page
