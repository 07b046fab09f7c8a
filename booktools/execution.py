"""Execute chapters side by side before Sphinx reads them, and never reuse a stale output.

MyST-NB's cache is keyed on a notebook's own code. Each entry here also records the package
files and library versions that the run used, and is dropped when one of them changes.
"""

import ast
import hashlib
import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from myst_nb.core.read import is_myst_markdown_notebook, read_myst_markdown_notebook
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError
from sphinx.util.logging import getLogger
from traitlets.config import Config

import probbook

PACKAGE = Path(probbook.__file__).parent
LIBRARIES = ("numpy", "scipy", "matplotlib", "torch")
# One thread a kernel: chapters run side by side, and results do not depend on the core count.
KERNEL_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# Figures at twice the resolution stay sharp on a phone and in print.
KERNEL_ARGUMENTS = ["--InlineBackend.figure_formats=retina"]
LIST_MODULES = """\
import sys
print([m.__file__ for n, m in sys.modules.items() if n.split(".")[0] == "probbook"])
"""
REMEMBER = f"""\
_undrawing = __import__("runpy").run_path({str(Path(__file__).with_name("undrawing.py"))!r})
_restore_generators = _undrawing["remember_generators"](globals())
"""
RESTORE = "_restore_generators()"

State = dict[str, str]


def read_notebook(path: Path) -> NotebookNode:
    return read_myst_markdown_notebook(path.read_text(encoding="utf-8"), add_source_map=True)


def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:  # a book without its last part needs no torch
        return "absent"


def current_state() -> State:
    """The version of each library, and a fingerprint of each file in the package."""
    files = (f for f in PACKAGE.rglob("*.*") if f.is_file() and f.suffix not in (".pyc", ".md"))
    return {name: _version(name) for name in LIBRARIES} | {
        file.relative_to(PACKAGE).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in files
    }


def _inputs(module_files: list[str], state: State) -> State:
    """The modules that were imported, and the data files that lie under their packages."""
    modules = {Path(file).relative_to(PACKAGE) for file in module_files}
    packages = tuple(f"{module.parent.as_posix()}/" for module in modules)
    data = [name for name in state if name.startswith(packages) and not name.endswith(".py")]
    names = [*LIBRARIES, *data, *(module.as_posix() for module in modules)]
    return {name: state.get(name, "added during the run") for name in names}


def run_in_kernel(notebook: NotebookNode, name: str) -> None:
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with TemporaryDirectory() as folder:
        # Kernels that start side by side race for ports. Windows has nothing else.
        by_file = {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}
        sockets = Config(KernelManager=by_file)
        client = NotebookClient(
            notebook,
            config=sockets,
            extra_arguments=KERNEL_ARGUMENTS,
            timeout=900,
            record_timing=False,
        )
        try:
            client.execute(cwd=folder, env=os.environ | KERNEL_ENVIRONMENT | {"PATH": search_path})
        except CellExecutionError as error:
            raise ExtensionError(f"{name} failed:\n{error}") from None


def _undrawn(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    for cell in cells:
        if "remove-cell" in cell.metadata.get("tags", []):
            yield from (
                nbformat.v4.new_code_cell(REMEMBER),
                cell,
                nbformat.v4.new_code_cell(RESTORE),
            )
        else:
            yield cell


def execute(path: Path, state: State) -> CacheBundleIn:
    notebook = read_notebook(path)
    cells, listing = notebook.cells, nbformat.v4.new_code_cell(LIST_MODULES)
    notebook.cells = [*_undrawn(cells), listing]
    started = time.perf_counter()
    run_in_kernel(notebook, path.name)
    seconds = time.perf_counter() - started
    notebook.cells = cells
    modules = ast.literal_eval("".join(out.text for out in listing.outputs))
    getLogger(__name__).info(f"executed {path.name} in {seconds:.1f} s")
    data = {"execution_seconds": seconds, "inputs": _inputs(modules, state)}
    return CacheBundleIn(notebook, str(path), data=data)


def _store(env: BuildEnvironment) -> Any:
    return get_cache(env.mystnb_config.execution_cache_path)  # type: ignore[attr-defined]


def executed(env: BuildEnvironment, page: str) -> NotebookNode:
    """The page's present text, with the outputs of its code."""
    return _store(env).merge_match_into_notebook(read_notebook(Path(env.doc2path(page))))[1]


def _is_current(store: Any, path: Path, state: State) -> bool:
    with suppress(KeyError):
        inputs = store.match_cache_notebook(read_notebook(path)).data["inputs"]
        return inputs.items() <= state.items()
    return False


def execute_stale(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    """Run what is out of date, and return those pages for Sphinx to read again."""
    # Taken before any run, so that a file edited during one counts as changed next time.
    store, state = _store(env), current_state()
    # Last first: the long training chapters end the book, and should not end the queue.
    paths = {name: Path(env.doc2path(name)) for name in sorted(env.found_docs, reverse=True)}
    stale = {
        name: path
        for name, path in paths.items()
        if is_myst_markdown_notebook(path.read_text(encoding="utf-8"))
        and not _is_current(store, path, state)
    }
    for name in stale:
        # If this build stops early, the next one must still read the page again.
        Path(env.doctreedir, f"{name}.doctree").unlink(missing_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [pool.submit(execute, path, state) for path in stale.values()]
        for run in runs:
            if run.exception() is None:
                store.cache_notebook_bundle(run.result(), check_validity=False, overwrite=True)
    for run in runs:
        run.result()
    return list(stale)


def setup(app: Sphinx) -> None:
    app.connect("env-get-outdated", execute_stale)
