"""Make an incremental build give the same site as a clean one."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment

from autograder.files import digest, digest_files
from booktools.downloads import notebook_path
from booktools.wheel import wheel_path

TOOLS = Path(__file__).parent


def note_inputs(app: Sphinx, config: Config) -> None:
    """Have every page read again when these tools, the contents or a quoted setting change."""
    tools = {str(file.relative_to(TOOLS)): file for file in TOOLS.rglob("*.py")}
    contents = Path(app.srcdir, "_toc.yml").read_text("utf-8")
    settings = config.html_title, config.html_baseurl, wheel_path(), contents
    config.book_inputs = digest(digest_files(tools), settings)
    # Pages link to a style or a script by its checksum, so they need only be written again.
    static = [*Path(app.srcdir, "_static").rglob("*.*"), TOOLS.parent / "package-lock.json"]
    static += TOOLS.glob("**/scripts/*.*")
    config.book_static = digest_files({str(file): file for file in static})


def discard_page(app: Sphinx, env: BuildEnvironment, page: str) -> None:
    """A page that is read again must be written again, even if this build is interrupted."""
    Path(app.outdir, f"{page}.html").unlink(missing_ok=True)


def pages_with_stale_links(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Any page may quote the title or number of a section that has just changed."""
    labels = sorted(env.domaindata["std"]["labels"].items())
    now = digest([(name, *map(str, at)) for name, at in labels], sorted(env.toc_secnumbers.items()))
    before, vars(env)["book_labels"] = vars(env).get("book_labels"), now
    return [] if now == before else list(env.found_docs)


def repeat_warnings(app: Sphinx) -> None:
    """Sphinx skips unchanged pages, so a second build would pass where the first one failed."""
    written: list[str] = []

    def forget(app: Sphinx, error: Exception | None) -> None:
        for page in written if app._warncount else []:
            Path(app.doctreedir, f"{page}.doctree").unlink(missing_ok=True)

    app.connect("html-page-context", lambda app, page, *_: written.append(page))
    app.connect("build-finished", forget)


def remove_leftovers(app: Sphinx, error: Exception | None) -> None:
    """Sphinx never deletes the page, notebook or figure of something that has left the book."""
    if error is not None:
        return
    site, pages = Path(app.outdir), app.env.found_docs
    wanted = {"index.html", "search.html", *(f"{page}.html" for page in pages)}
    wanted |= {notebook_path(page) for page in pages}
    wanted |= {f"_images/{name}" for _, name in app.env.images.values()}
    for pattern in ("**/*.html", notebook_path("chapters/*"), "_images/*", "searchindex.js"):
        for file in site.glob(pattern):
            if file.relative_to(site).as_posix() not in wanted:
                file.unlink()


def setup(app: Sphinx) -> None:
    app.add_config_value("book_inputs", "", "env")
    app.add_config_value("book_static", "", "html")
    app.connect("config-inited", note_inputs)
    app.connect("builder-inited", repeat_warnings)
    app.connect("env-purge-doc", discard_page)
    app.connect("env-get-updated", pages_with_stale_links, priority=900)  # after the numbering
    app.connect("build-finished", remove_leftovers)
