"""Build one chapter alone and photograph it: `python -m booktools.preview 09`."""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page

from booktools.browser import chromium, open_typeset, serving
from booktools.phone import PHONE_WIDTH, cut_on_a_phone

ROOT = Path(__file__).parent.parent
SHOT_HEIGHT = 1900


def build(chapter: Path, folder: Path) -> Path:
    """Build a book of one page. Its links to other chapters become plain text."""
    source = folder / "source"
    (source / "chapters").mkdir(parents=True, exist_ok=True)
    shutil.copy2(chapter, source / "chapters")
    shutil.copy2(ROOT / "_config.yml", source)
    shutil.copytree(ROOT / "_static", source / "_static", dirs_exist_ok=True)
    (source / "_toc.yml").write_text(f"format: jb-book\nroot: chapters/{chapter.stem}\n")
    command = [str(Path(sys.executable).with_name("jupyter-book")), "build", str(source), "-n"]
    run = subprocess.run(
        [*command, "--path-output", folder], capture_output=True, text=True, check=False
    )
    print(*re.findall(r"executed \S+ in \S+ s", run.stdout))
    print(run.stderr[-6000:])
    if run.returncode:
        raise SystemExit(run.returncode)
    return folder / "_build" / "html"


def photograph(page: Page, width: int, folder: Path) -> None:
    """Save the page's article as a run of screenshots."""
    shutil.rmtree(folder, ignore_errors=True)
    page.set_viewport_size({"width": width, "height": SHOT_HEIGHT})
    page.evaluate("for (const image of document.images) image.loading = 'eager'")
    page.wait_for_function("[...document.images].every(image => image.complete)")
    page.wait_for_timeout(500)
    box = page.locator("article.bd-article").bounding_box()
    assert box is not None
    for number, top in enumerate(range(0, int(box["y"] + box["height"]), SHOT_HEIGHT), 1):
        page.screenshot(
            path=folder / f"{number:02}.png",
            full_page=True,
            clip={"x": box["x"], "y": top, "width": box["width"], "height": SHOT_HEIGHT},
        )
    print(f"{number} screenshots are in {folder}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapter", help="the start of its file name, such as 09")
    parser.add_argument("--no-shots", action="store_true", help="take no screenshots")
    parser.add_argument("--phone", action="store_true", help="take them at a phone's width")
    arguments = parser.parse_args()
    chapter = next((ROOT / "chapters").glob(f"{arguments.chapter}*.md"), None)
    if chapter is None:
        parser.error(f"no file in chapters/ starts with {arguments.chapter}")
    folder = ROOT / "_build" / "preview" / chapter.stem
    site = build(chapter, folder)
    with serving(site) as url, chromium() as browser:
        page = browser.new_page()
        open_typeset(page, f"{url}/chapters/{chapter.stem}.html")
        cut = cut_on_a_phone(page)
        print(f"Cut at {PHONE_WIDTH} pixels: {len(cut)}", *cut, sep="\n  ")
        if not arguments.no_shots:
            page.evaluate("document.querySelectorAll('details.hide').forEach(f => f.open = false)")
            photograph(page, PHONE_WIDTH if arguments.phone else 1500, folder / "shots")


if __name__ == "__main__":
    main()
