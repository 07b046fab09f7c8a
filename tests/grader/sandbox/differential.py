"""Run the same cells in a real ipykernel and in the sandbox.

The snippets are model-written, without sight of the sandbox's code. Each sets `result` in its last
cell. A line `#### name` starts one, and a line `# ---` separates its cells. After a change to
them, run `python -m tests.grader.sandbox.differential`.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from jupyter_client.manager import start_new_kernel

from autograder.sandbox.runner import Step, run_notebook

FOLDER = Path(__file__).parent / "snippets"
RECORDED = FOLDER / "kernel.json"
SNIPPETS = {
    name: body.removesuffix("\n").split("\n# ---\n")
    for file in sorted(FOLDER.glob("*.txt"))
    for name, body in re.findall(r"(?ms)^#### (\S+)\n(.*?)(?=^#### |\Z)", file.read_text())
}
# It survives a snippet that shadows the builtins or replaces the streams.
# The default before Python 3.14, which the sandbox keeps.
FORKING = """exec('import multiprocessing as m; \
m.context._default_context._default_context = m.get_context("fork")', {})"""
REPORT = "import builtins as _b\nraise _b.LookupError(_b.repr(result))"


def in_kernel(cells, folder):
    """Which cells failed, and the result."""
    (folder / "home").mkdir(), (folder / "work").mkdir()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    environment = {"HOME": str(folder / "home"), "PATH": path, "LANG": "C.UTF-8"}
    environment |= {"OMP_NUM_THREADS": "1", "MPLCONFIGDIR": str(folder.parent / "matplotlib")}
    manager, client = start_new_kernel(
        startup_timeout=300,
        cwd=folder / "work",
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        extra_arguments=[
            "--HistoryManager.hist_file=:memory:",  # as nbgrader starts it
            f"--IPKernelApp.exec_lines={FORKING}",
        ],
    )
    try:
        failed = []
        for cell in [*cells, REPORT]:
            shown = []
            reply = client.execute_interactive(
                cell, allow_stdin=False, stop_on_error=False, timeout=300, output_hook=shown.append
            )["content"]
            failed.append(reply["status"] != "ok" or any(m["msg_type"] == "error" for m in shown))
        return {"failed": failed[:-1], "result": reply["evalue"]}
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def in_sandbox(cells, launcher):
    """The same, and what was refused."""
    run = run_notebook(launcher, {}, [Step(cell, 10) for cell in [*cells, REPORT]])
    *outcomes, last = run.cells.values()
    seen = {"failed": [outcome.failed for outcome in outcomes], "result": last.message}
    return seen, {refusal.kind for outcome in outcomes for refusal in outcome.refusals}


if __name__ == "__main__":  # records what a real kernel gives
    with tempfile.TemporaryDirectory() as scratch:
        folders = {name: Path(tempfile.mkdtemp(dir=scratch)) for name in SNIPPETS}
        seen = {name: in_kernel(cells, folders[name]) for name, cells in SNIPPETS.items()}
    rows = [f"{json.dumps(name)}: {json.dumps(result)}" for name, result in seen.items()]
    RECORDED.write_text("{\n" + ",\n".join(rows) + "\n}\n")
