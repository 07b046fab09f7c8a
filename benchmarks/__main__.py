"""Print the speed table: `python -m benchmarks [SECTION…]`. Run it on an idle machine."""

import argparse
import pkgutil
import tempfile
from pathlib import Path

SECTIONS = {
    "nbgrader": "benchmarks.grading:beside_nbgrader",
    "course": "benchmarks.grading:this_course",
    "large": "benchmarks.grading:large_class",
    "marking": "benchmarks.marking:rows",
    "library": "benchmarks.library:rows",
    "neural": "benchmarks.neural:rows",
    "site": "benchmarks.site:rows",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"default: {' '.join(SECTIONS)}")
    sections = parser.parse_args().sections or list(SECTIONS)
    if unknown := set(sections) - SECTIONS.keys():
        parser.error(f"there is no section called {min(unknown)}")
    print("| Work | Measured | Goal | Met |\n|---|---|---|---|")
    for section in sections:
        with tempfile.TemporaryDirectory() as scratch:
            for row in pkgutil.resolve_name(SECTIONS[section])(Path(scratch)):
                met = "yes" if row.met else "**no**"
                print(f"| {row.work} | {row.measured} | {row.goal} | {met} |", flush=True)


if __name__ == "__main__":
    main()
