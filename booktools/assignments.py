"""Offer the students' copies of the assignments that `_config.yml` publishes, and no others."""

import json
import re
import shutil
import zipfile
from dataclasses import dataclass
from html import escape
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import ConfigError
from sphinx.util.docutils import SphinxDirective
from sphinx.util.osutil import relative_uri
from sphinx.writers.html5 import HTML5Translator

from autograder.errors import CourseError

RELEASES = "classroom/release"
FOLDER = "downloads/assignments"
TITLE = re.compile(r"^# +(.+)$", re.MULTILINE)
TABLE = """\
<table class="table assignments">
<thead><tr><th>Download</th><th>Points</th><th>Due</th></tr></thead>
<tbody>{rows}</tbody>
</table>"""
ROW = """
<tr><td><a href="{url}" download>{title}</a></td><td>{points:g}</td><td>{due}</td></tr>"""


@dataclass(frozen=True)
class Released:
    """What `probbook release` made of one assignment."""

    folder: Path
    files: list[Path]
    title: str
    points: float

    def copy_to(self, target: Path) -> Path:
        """Write one file to download: the notebook, or a zip if more goes with it."""
        target.mkdir(parents=True, exist_ok=True)
        if len(self.files) == 1:
            # Not the notebook's own name alone: two assignments may both hold problem1.ipynb.
            own = self.files[0].stem == self.folder.name
            folder = target if own else target / self.folder.name
            folder.mkdir(exist_ok=True)
            return Path(shutil.copyfile(self.files[0], folder / self.files[0].name))
        path = target / f"{self.folder.name}.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in self.files:
                archive.write(file, file.relative_to(self.folder.parent))
        return path


def read_release(releases: Path, name: str) -> Released:
    known = sorted({path.parent.name for path in releases.glob("[!.]*/*.ipynb")})
    if name not in known:
        raise ConfigError(
            f"_config.yml publishes {name!r}, which has not been released. Check its spelling and "
            f"run `make release`. Released so far: {', '.join(known) or 'nothing'}."
        )
    folder = releases / name
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(
            part.startswith((".", "__pycache__")) for part in file.relative_to(folder).parts
        )
    ]
    notebooks = sorted(folder.glob("*.ipynb"))
    cells = [cell for file in notebooks for cell in json.loads(file.read_bytes())["cells"]]
    prose = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    title = TITLE.search(prose)
    points = sum(cell["metadata"].get("nbgrader", {}).get("points", 0) for cell in cells)
    return Released(folder, files, title[1] if title else name, points)


def due_in_words(name: str, due: object) -> str:
    if due is None:
        return "To be announced"
    from autograder.gradebook.late.times import parse_local  # loads nbgrader, which is slow

    try:
        when = parse_local(str(due), None, f"The due date of {name} in _config.yml")
    except CourseError as error:
        raise ConfigError(str(error)) from None
    zone = getattr(when.tzinfo, "key", f"UTC{when:%z}").replace("_", " ")
    return f"{when:%a} {when.day} {when:%B %Y, %H:%M} ({zone})"


class UnindexedHTML(nodes.General, nodes.Element):
    """HTML that search does not see. Its index would keep a withdrawn title's words."""


def write_unindexed(writer: HTML5Translator, node: UnindexedHTML) -> None:
    writer.body.append(node["html"])
    raise nodes.SkipNode


class PublishedAssignments(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        self.env.note_reread()  # Sphinx does not watch the releases
        published, site = self.config.published_assignments or {}, Path(self.env.app.outdir)
        if not isinstance(published, dict):
            raise ConfigError("published_assignments must have one line `NAME: DUE DATE` for each.")
        if not published:
            return [nodes.paragraph(text="No assignment has been published yet.")]
        rows = []
        for name, due in published.items():
            released = read_release(Path(self.env.srcdir, RELEASES), name)
            download = released.copy_to(site / FOLDER)
            row = ROW.format(
                title=escape(released.title),
                points=released.points,
                due=escape(due_in_words(name, due)),
                url=escape(relative_uri(self.env.docname, download.relative_to(site).as_posix())),
            )
            rows.append(row)
        return [UnindexedHTML(html=TABLE.format(rows="".join(rows)))]


def withdraw_all(app: Sphinx) -> None:
    shutil.rmtree(Path(app.outdir, FOLDER), ignore_errors=True)


def setup(app: Sphinx) -> None:
    app.add_config_value("published_assignments", None, "", types=(dict, list, type(None)))
    app.add_node(UnindexedHTML, html=(write_unindexed, None))
    app.add_directive("published-assignments", PublishedAssignments)
    app.connect("builder-inited", withdraw_all)
