"""Create a virtual environment and install the project into it. `make` starts this.

It runs before anything is installed, and on a Python that may be too old, so it uses the standard
library alone and no recent syntax.
"""

from __future__ import annotations

import argparse
import ctypes.util
import importlib
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
OLDEST, NEWEST = (3, 11), (3, 15)
TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
# Parts of the standard library that a system may leave out, and their packages in Debian.
PARTS = {"ensurepip": "python3-venv", "ssl": "python3", "sqlite3": "python3"}
IDENTIFY = "import pip, sys; print(sys.base_prefix, sys.version_info[:2])"
ANOTHER = "Name another Python with: make PYTHON=python3.13"


def say(message: str) -> None:
    print(f"probbook: {message}", file=sys.stderr, flush=True)


def missing_prerequisite() -> str:
    if sys.version_info[:2] < OLDEST:
        return f"{sys.executable} is Python {platform.python_version()}; 3.11 is needed. {ANOTHER}"
    for module, package in PARTS.items():
        try:
            importlib.import_module(module)
        except ImportError:
            return (
                f"{sys.executable} lacks the module {module}. On Debian or Ubuntu, run: "
                f"sudo apt install {package}\n{ANOTHER}"
            )
    return ""


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def is_made_from_this_python(folder: Path) -> bool:
    try:
        found = subprocess.run([python_in(folder), "-Ic", IDENTIFY], capture_output=True, text=True)
    except OSError:
        return False
    return found.stdout.strip() == f"{sys.base_prefix} {sys.version_info[:2]}"


def create(folder: Path) -> None:
    """Left to itself, `venv` would keep an earlier Python's links and packages."""
    if is_made_from_this_python(folder):
        return
    if folder.exists() and any(folder.iterdir()) and not (folder / "pyvenv.cfg").exists():
        raise SystemExit(f"probbook: {folder} is not a virtual environment. Move it away.")
    say(f"creating {folder} with Python {platform.python_version()}")
    subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)


def lowest_versions() -> str:
    """Constraints that hold each of the project's own requirements at its floor."""
    import tomllib  # new in Python 3.11

    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    floors = (re.match(r"([\w.-]+)[>=]=([\w.]+)", line) for group in groups for line in group)
    return "".join(sorted({f"{floor[1]}=={floor[2]}\n" for floor in floors if floor}))


def install_cpu_torch(pip: list[str], index: str) -> None:
    """On Linux, PyPI's torch brings gigabytes of CUDA with it. Its other needs come from PyPI."""
    options = ["--no-deps", "--index-url", index, "--retries", "1", "--timeout", "30"]
    if subprocess.run([*pip, *options, "torch"], capture_output=True).returncode:
        say(
            f"{index} gave no CPU build of torch, so it comes from pip's usual index, with about "
            "3 GB of CUDA. To use a mirror of the CPU builds, set TORCH_INDEX to its address."
        )


def install(folder: Path, extras: list[str], *, lowest: bool, frozen: bool) -> None:
    constraints = PROJECT / "constraints.txt"
    if lowest:
        (constraints := folder / "lowest.txt").write_text(lowest_versions(), "utf-8")
    pip = [str(python_in(folder)), "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "pip>=25.1"], check=True)  # the first with --group
    pip += ["--constraint", str(constraints)]
    say("installing the libraries, which takes a few minutes the first time")
    if sys.platform == "linux" and "neural" in extras:
        install_cpu_torch(pip, os.environ.get("TORCH_INDEX") or TORCH_INDEX)
    how = [] if frozen else ["--group", "dev", "--editable"]
    subprocess.run([*pip, *how, f".[{','.join(extras)}]"], cwd=PROJECT, check=True)


def what_will_not_work() -> str:
    if sys.platform == "linux" and not ctypes.util.find_library("seccomp"):
        return "grading needs libseccomp. On Debian or Ubuntu, run: sudo apt install libseccomp2"
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        return (
            "an Intel Mac has no recent torch, which chapters 18 to 22 and assignments 7 and 8 "
            "need. See docs/installing.md."
        )
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description="Install the project into a virtual environment.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--extras", default="neural,grade,book", help="default: %(default)s")
    parser.add_argument("--lowest", action="store_true", help="the lowest declared versions")
    parser.add_argument("--frozen", action="store_true", help="a copy, with no developers' tools")
    given = parser.parse_args()
    if problem := missing_prerequisite():
        say(problem)
        return 1
    folder = given.folder.absolute()
    try:
        create(folder)
        install(folder, given.extras.split(","), lowest=given.lowest, frozen=given.frozen)
    except subprocess.CalledProcessError:
        too_new = f" This Python is newer than any that was tried. {ANOTHER}"
        say(
            "the installation failed, for the reason above. Running this again goes on from there."
            + too_new * (sys.version_info[:2] > NEWEST)
        )
        return 1
    if warning := what_will_not_work():
        say(warning)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
