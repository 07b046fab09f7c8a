"""Serve the package's wheel, and print the commands that install it from the site."""

from functools import cache
from pathlib import Path

from docutils import nodes
from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

from autograder.files import digest_files
from booktools.install import TORCH_INDEX
from booktools.references import address

PROJECT = Path(__file__).parent.parent
DESCRIPTIONS = ("pyproject.toml", "README.md", "LICENSE", "TERMS.md")
# PyTorch is a step of its own, so that a machine which cannot have it still gets the rest. pip
# prefers the extra index's CPU build, and goes on without that index if it cannot be reached.
TORCH = f'--extra-index-url {TORCH_INDEX} "probbook[neural] @ {{url}}"'
COMMANDS = {
    "laptop": 'python -m pip install jupyterlab "probbook @ {url}"',
    "laptop-torch": f"python -m pip install {TORCH}",
    "colab": '%pip install --quiet "probbook @ {url}"',
    "colab-torch": f"%pip install --quiet {TORCH}",
    "update": 'python -m pip install --force-reinstall --no-deps "{url}"',
}


@cache
def _builder() -> WheelBuilder:
    return WheelBuilder(str(PROJECT))


def wheel_path() -> str:
    return f"downloads/{_builder().artifact_project_id}-py3-none-any.whl"


def install_command(config: Config, where: str) -> str:
    return COMMANDS[where].format(url=address(config, wheel_path()))


class InstallCommand(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        command = install_command(self.config, self.arguments[0])
        return [nodes.literal_block(command, command, language="text", classes=["command"])]


def build_wheel(app: Sphinx, error: Exception | None) -> None:
    """Build it only if something that goes into it has changed."""
    files = {file.relative_path: Path(file.path) for file in _builder().recurse_included_files()}
    state = digest_files(files | {name: PROJECT / name for name in DESCRIPTIONS})
    wheel, stamp = Path(app.outdir, wheel_path()), Path(app.doctreedir, "wheel.digest")
    if wheel.exists() and stamp.exists() and stamp.read_text() == state:
        return
    for old in wheel.parent.glob("*.whl"):
        old.unlink()
    wheel.parent.mkdir(parents=True, exist_ok=True)
    list(_builder().build(directory=str(wheel.parent), versions=["standard"]))
    stamp.write_text(state)


def setup(app: Sphinx) -> None:
    app.add_directive("install-command", InstallCommand)
    app.connect("build-finished", build_wheel)
