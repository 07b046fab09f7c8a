"""The one Sphinx extension that `_config.yml` loads."""

import gc
from typing import Any

from sphinx.application import Sphinx

from booktools import (
    api,
    assets,
    assignments,
    bundles,
    downloads,
    execution,
    freshness,
    left_out,
    listings,
    pdf_offer,
    polish,
    references,
    wheel,
)
from booktools.interactive import directive as interactive
from booktools.practice import directives as practice_directives
from booktools.practice import pages as practice_pages
from booktools.practice import runtime as practice_runtime
from booktools.search import index as search

PARTS = (
    api,
    assets,
    assignments,
    bundles,
    downloads,
    execution,
    freshness,
    interactive,
    left_out,
    listings,
    pdf_offer,
    polish,
    practice_directives,
    practice_pages,
    practice_runtime,
    references,
    search,
    wheel,
)


def setup(app: Sphinx) -> dict[str, Any]:
    # Sphinx unpickles every page to number the figures. Frequent collections made that 4× slower.
    gc.set_threshold(200_000)
    for part in PARTS:
        part.setup(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
