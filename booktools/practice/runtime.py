"""Serve the Python that readers' browsers run: Pyodide, NumPy and the self-check."""

import io
import re
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

from sphinx.application import Sphinx

from booktools.bundles import node_modules
from booktools.execution import PACKAGE

FOLDER = "_static/python"
PYODIDE = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
# Half of NumPy's wheel is there for its own tests, for type checkers and for compilers.
NOT_RUN = re.compile(r"/(tests|f2py|include|_examples)/|\.(pyi|a|pxd)$|_tests\.cpython.*\.so$|/$")


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """With no dates, so that the same files give the same archive."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _numpy(wheel: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not NOT_RUN.search(name)}


def _selfcheck() -> dict[str, bytes]:
    modules = [PACKAGE / "__init__.py", *PACKAGE.glob("_*.py"), *PACKAGE.glob("selfcheck/*.py")]
    files = {file.relative_to(PACKAGE.parent).as_posix(): file for file in modules}
    files["answering.py"] = Path(__file__).with_name("answering.py")
    return {name: file.read_bytes() for name, file in files.items()}


def copy_runtime(app: Sphinx, error: Exception | None) -> None:
    folder = Path(app.outdir, FOLDER)
    folder.mkdir(parents=True, exist_ok=True)
    for name in PYODIDE:
        shutil.copyfile(node_modules() / "pyodide" / name, folder / name)
    (folder / "selfcheck.zip").write_bytes(_zipped(_selfcheck()))
    (wheel,), numpy = node_modules().glob(".wheels/numpy-*.whl"), folder / "numpy.zip"
    changed = max(wheel.stat().st_mtime, Path(__file__).stat().st_mtime)
    if not numpy.exists() or numpy.stat().st_mtime < changed:
        numpy.write_bytes(_zipped(_numpy(wheel)))


def setup(app: Sphinx) -> None:
    app.connect("build-finished", copy_runtime)
