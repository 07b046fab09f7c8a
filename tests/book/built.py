"""The site that `make site` built, and what the tests need to know about it."""

import os
import re
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup
from sphinx_external_toc.parsing import parse_toc_yaml

from booktools.browser import find_chromium

ROOT = Path(__file__).parents[2]
SITE = ROOT / "_build" / "html"
BIN = Path(sys.executable).parent
CONFIG = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
BASE_URL = CONFIG["html"]["baseurl"].rstrip("/") + "/"
PUBLISHED = CONFIG["sphinx"]["config"]["published_assignments"] or {}
PAGES = [*parse_toc_yaml(ROOT / "_toc.yml"), "search"]
CHAPTERS = [page for page in PAGES if re.match(r"chapters/\d", page)]
# A role, a directive or a label that nothing has replaced.
RAW_MARKUP = re.compile(r"\{[a-z:-]+\}`|(?:```|:::)\{|\(ch\d\d[\w-]*\)=|\(eq-[\w-]+\)")


def require(present, reason):
    """Skip for want of a tool, except in CI, which must have them all."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_chromium():
    require(find_chromium(), "Chromium is not on PATH")


@cache
def soup(page):
    return BeautifulSoup((SITE / f"{page}.html").read_text("utf-8"), "html.parser")


def files_of(site):
    return sorted(path for path in site.rglob("*") if path.is_file())


@cache
def anchors(page):
    return {element["id"] for element in soup(page).find_all(id=True)}


def broken(link, page):
    """Why a link from this page does not work, if it does not. Other sites are not tried."""
    url, fragment = urldefrag(urljoin(f"{BASE_URL}{page}.html", link))
    if urlsplit(link).scheme and not url.startswith(BASE_URL):
        return None
    if link.startswith("/") or f"{page}/".count("/") <= link.count("../"):
        return "leaves the site's folder"
    path = unquote(urlsplit(url.removeprefix(BASE_URL)).path) or "index.html"
    if not (SITE / path).is_file():
        return "has no file"
    if fragment and unquote(fragment) not in anchors(path.removesuffix(".html")):
        return "has no anchor"
    return None
