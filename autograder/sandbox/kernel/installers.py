"""Stand-ins for pip, conda and apt, so that a cell that installs something carries on.

They come first on the sandbox's PATH, and pass everything but an installation to the real program.
"""

import shlex
import sys
from pathlib import Path

from autograder.sandbox.refusals import LOG_VARIABLE, Refused

SKIPPED = "Packages are not installed during grading."
PYTHON_INSTALLERS = ("pip", "pip3", "conda", "mamba", "micromamba", "uv")
SYSTEM_INSTALLERS = ("apt", "apt-get", "brew", "sudo")
# A Python package that is missing shows when it is imported. A wanted version or program does not.
PROGRAM = """#!/bin/sh
case " $* " in
  *" install "* | *" uninstall "* | *" update "* | *" upgrade "* | *" add "*)
    case " $* " in {doubtful}) echo "{refusal}" >> "${log}" ;; esac
    echo "{skipped}"; exit 0 ;;
esac
PATH="${{PATH#*{folder}:}}" PYTHONPATH="${{PYTHONPATH#*{folder}:}}" exec {real} "$@"
"""
VERSIONED = '*==* | *"<"* | *">"* | *" -U "* | *" --upgrade "*'
PIP_MODULE = "import os, sys\nos.execv('/bin/sh', ['sh', {program!r}, *sys.argv[1:]])\n"


def installers_folder(scratch: Path) -> Path:
    return scratch / "bin"


def write_installers(folder: Path) -> None:
    """`folder` must then lead both PATH and PYTHONPATH, the latter for `python -m pip`."""
    folder.mkdir()
    for name in (*PYTHON_INSTALLERS, *SYSTEM_INSTALLERS):
        script = PROGRAM.format(
            doubtful="*" if name in SYSTEM_INSTALLERS else VERSIONED,
            refusal=Refused.INSTALL.name,
            log=LOG_VARIABLE,
            skipped=SKIPPED,
            folder=shlex.quote(str(folder)),
            real=f"{shlex.quote(sys.executable)} -m pip" if name.startswith("pip") else name,
        )
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    (folder / "pip.py").write_text(PIP_MODULE.format(program=str(folder / "pip")))
