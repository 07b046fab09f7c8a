"""Serve MathJax from the site itself, and drop the scripts that no page uses."""

import re
import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

TEMPLATES = Path(__file__).with_name("templates")
MATHJAX_BUNDLE = "tex-chtml-full.js"
MATHJAX_FONTS = "output/chtml/fonts/woff-v2"


def configure(app: Sphinx, config: Config) -> None:
    config.mathjax_path = f"mathjax/{MATHJAX_BUNDLE}"
    config.mathjax3_config = {"options": {"menuOptions": {"settings": {"inTabOrder": False}}}}
    config.templates_path = [str(TEMPLATES), *config.templates_path]
    config.project = config.html_title


def without_scripts(html: str, *names: str) -> str:
    return re.sub(f"<script [^>]*(?:{'|'.join(map(re.escape, names))})[^>]*></script>", "", html)


def add_template_filter(app: Sphinx) -> None:
    templates: Any = app.builder.templates
    templates.environment.filters["without_scripts"] = without_scripts


def copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    package = distribution("sphinx-mathjax-offline")
    source = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
    target = Path(app.outdir, "_static", "mathjax")
    shutil.copytree(source / MATHJAX_FONTS, target / MATHJAX_FONTS, dirs_exist_ok=True)
    shutil.copy(source / MATHJAX_BUNDLE, target)


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Jupyter Book always loads thebe, whose script is declared twice and throws."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if "thebe" not in f"{asset.filename}{asset.attributes.get('body', '')}".lower()
        ]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", configure)
    app.connect("builder-inited", add_template_filter)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("build-finished", copy_mathjax)
