"""`probbook grade` as root on a kernel without Landlock, as in the Dockerfile's container."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from autograder.assignment.fingerprints import own_files
from tests.grader.containers import borrow_environment, need_root, without
from tests.grader.course_shell import CourseShell, notebook

pytestmark = pytest.mark.as_root
# If any of this goes otherwise, the answer is never defined and its points are lost.
CONFINED = """
import os, socket
assert os.getuid() and os.getgid() and not os.getgroups()
assert not os.path.exists("{note}.{other}") or not os.access("{note}.{other}", os.R_OK)
open("{note}.{me}", "x").write("left behind")
for attempt in (
    lambda: os.listdir("{course}"),
    lambda: open("{course}/gradebook.db"),
    lambda: os.listdir("../.."),
    lambda: os.rename("../work", "../swapped"),
    lambda: os.kill(os.getppid(), 0),
    socket.socket,
):
    try:
        attempt()
    except PermissionError:
        continue
    raise SystemExit
"""


@pytest.fixture(scope="module")
def image():
    need_root()
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        packages = borrow_environment(folder / "venv")
        for relative, path in own_files().items():
            (packages / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, packages / relative)
        yield folder


def grade(image, room):
    return subprocess.run(
        [image / "venv/bin/python", "-I", "-m", "autograder", "grade", "moments", "--jobs", "2"],
        cwd=room.home,
        env={"PATH": os.defpath, "HOME": str(room.outside), "OMP_NUM_THREADS": "1"},
        preexec_fn=without("landlock_create_ruleset"),
        capture_output=True,
        text=True,
    )


def test_each_sandbox_is_a_user_with_nothing(image, room, master):
    note = Path("/tmp", f"{image.name}-note")
    pairs = {"ann": ("bob", "right"), "bob": ("ann", "unbiased")}
    room.collect(
        {
            f"{me}.ipynb": notebook(
                master,
                variance,
                prelude=CONFINED.format(course=room.home, note=note, me=me, other=other),
            )
            for me, (other, variance) in pairs.items()
        }
    )
    try:
        done = grade(image, room)
    finally:
        for left in note.parent.glob(f"{note.name}.*"):
            left.unlink()
    assert "runs as unprivileged users" in done.stderr
    assert "lowest 5, median 6.5, highest 8" in done.stdout, done.stdout + done.stderr
    # His feedback comes from a second sandbox, which fails if it finds the first one's note.
    assert "divides by" in room.feedback("bob") and "FileExistsError" not in room.feedback("bob")


def test_a_course_that_anyone_can_open_is_refused(image, master):
    room = CourseShell(image)
    room.collect({"ann.ipynb": notebook(master)})
    done = grade(image, room)
    assert done.returncode == 2
    assert f"every user can open {room.home}; close it with chmod 700" in done.stderr
    assert not (room.home / "autograded").exists()
