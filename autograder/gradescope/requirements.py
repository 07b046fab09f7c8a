"""The libraries that a bundle installs, at the versions that marked the class here."""

import json
import re
from importlib import metadata

from autograder.assignment.assignment import Assignment
from autograder.authoring.sources import imported_names

TORCH_INDEX = "--extra-index-url https://download.pytorch.org/whl/cpu"  # spares gigabytes of CUDA


def _published_versions() -> dict[str, str]:
    """Leaves out what came from a checkout: PyPI's package of that name may be anyone's."""
    versions = {}
    # The first on the path wins, as in an import. Later ones may be another package's own copies.
    for found in reversed(list(metadata.distributions())):
        origin = json.loads(found.read_text("direct_url.json") or "{}")
        is_checkout = "vcs_info" in origin or origin.get("dir_info", {}).get("editable")
        if found.name != "probbook" and not is_checkout:
            versions[found.name] = found.version.partition("+")[0]
    return versions


def _imported(assignment: Assignment) -> set[str]:
    checks = [file.read_text("utf-8") for file in assignment.course.check_files(assignment.name)]
    return imported_names("\n".join([assignment.code(), *checks]))


def requirement_files(assignment: Assignment) -> dict[str, str]:
    versions, providers = _published_versions(), metadata.packages_distributions()
    ours = [
        line.partition(";")[0]
        for line in metadata.requires("probbook") or ()
        if "extra ==" not in line or re.search(r"extra == .grade.", line)
    ]
    theirs = {name for module in _imported(assignment) for name in providers.get(module, ())}
    wanted = [*[TORCH_INDEX] * ("torch" in theirs), *ours, *sorted(theirs & versions.keys())]
    pins = [f"{name}=={version}" for name, version in sorted(versions.items())]
    return {"requirements.txt": "\n".join(wanted) + "\n", "constraints.txt": "\n".join(pins) + "\n"}
