"""Run the built site's notebooks, and compare what they print: `python -m booktools.replay 16`."""

import argparse
import difflib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from booktools.downloads import notebook_path
from booktools.execution import run_in_kernel

SITE = Path(__file__).parent.parent / "_build" / "html"


def printed(notebook: NotebookNode) -> list[str]:
    """Every line of text in its outputs, but for the self-checks, which the page does not run."""
    return [
        line
        for cell in notebook.cells
        if "self-check" not in cell.metadata.get("tags", [])
        for text in ["".join(_text(output) for output in cell.get("outputs", []))]
        for line in text.splitlines()
    ]


def _text(output: NotebookNode) -> str:
    if output.output_type == "execute_result":
        return f"{output.data['text/plain']}\n"
    return output.get("text", "")


def differences(path: Path) -> list[str]:
    notebook = nbformat.read(path, 4)
    shown = printed(notebook)
    run_in_kernel(notebook, path.name)
    return list(
        difflib.unified_diff(shown, printed(notebook), "page", "notebook", lineterm="", n=0)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", default=[""], help="such as 16; default: all")
    starts = parser.parse_args().chapters
    paths = sorted(p for start in starts for p in SITE.glob(notebook_path(f"chapters/{start}*")))
    if not paths:
        parser.error("the site has no such notebook: run `make site` first")
    failed = False
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for path, lines in zip(paths, pool.map(differences, paths), strict=True):
            print(f"{'✗' if lines else '✓'} {path.name}", *lines, sep="\n    ", flush=True)
            failed |= bool(lines)
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
