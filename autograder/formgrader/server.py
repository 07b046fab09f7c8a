"""Serve nbgrader's formgrader, and nothing else of Jupyter, on loopback behind a fresh token."""

import os
import secrets
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from jupyter_server.serverapp import ServerApp
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader import utils

from autograder.course import Course
from autograder.gradebook.database import connected
from autograder.gradebook.late.times import parse_stamp
from autograder.preparation.loading import load
from autograder.results import cell_key

Page = tuple[NotebookNode, dict[str, Any]]


def _rubric_adder(course: Course) -> Callable[[NotebookNode, dict[str, Any]], Page]:
    """Rubrics join a page as it is served, so that no file that goes to students holds one."""
    rubrics_of = cache(lambda name: load(course, name).rubrics())

    def add_rubrics(notebook: NotebookNode, resources: dict[str, Any]) -> Page:
        known, cells = rubrics_of(resources["assignment_id"]), []
        for cell in notebook.cells:
            cells.append(cell)
            grade_id = cell.metadata.get("nbgrader", {}).get("grade_id", "")
            if rubric := known.get(cell_key(resources["notebook_id"], grade_id)):
                quoted = f"**For staff only**\n\n{rubric}".replace("\n", "\n> ")
                cells.append(new_markdown_cell(f"> {quoted}"))
        notebook.cells = cells
        return notebook, resources

    return add_rubrics


def serve(course: Course, port: int, open_browser: bool) -> None:
    """Return when the server is stopped."""
    with connected(course):  # creates the gradebook if need be
        pass
    # nbgrader's buttons run commands by name, and the environment may not be activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    utils.parse_utc = parse_stamp  # or a due date typed into the formgrader would be hours out
    token = secrets.token_hex(24)
    # As arguments, these override the user's own Jupyter configuration.
    settings = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.allow_remote_access": False,
        "ServerApp.allow_root": True,
        "ServerApp.root_dir": course.root,
        "ServerApp.base_url": "/",
        "ServerApp.default_url": "/formgrader/gradebook",
        "ServerApp.open_browser": open_browser,
        "ServerApp.answer_yes": True,
        "ServerApp.log_level": "ERROR",
        "ServerApp.identity_provider_class": "jupyter_server.auth.identity.IdentityProvider",
        "IdentityProvider.token": token,
    }
    server = ServerApp.instance()
    server.initialize(
        [f"--{key}={value}" for key, value in settings.items()], find_extensions=False
    )
    from nbgrader.server_extensions.formgrader.formgrader import load_jupyter_server_extension

    load_jupyter_server_extension(server)
    # nbgrader complains on every page that it has no exchange, which marking does not need.
    server.log.addFilter(lambda entry: not entry.getMessage().startswith("Unwritable directory"))
    exporter = server.web_app.settings["nbgrader_exporter"]
    exporter.register_preprocessor(_rubric_adder(course), enabled=True)
    address = f"http://127.0.0.1:{server.port}{server.default_url}?token={token}"
    server.io_loop.add_callback(print, f"Mark at {address}\nPress Ctrl-C when done.", flush=True)
    server.start()
