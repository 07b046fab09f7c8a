"""Each denial, shown on files, processes and loopback servers that the test sets up."""

import os
import socket
import subprocess
import sys
import textwrap
import uuid

import psutil
import pytest

from autograder.errors import CourseError
from autograder.sandbox import launcher as launching
from autograder.sandbox import session
from autograder.sandbox.policy import readable_paths
from autograder.sandbox.runner import Step, run_notebook
from autograder.sandbox.session import NotConfinedError
from tests.grader.support import Classroom, with_scratch

CONFIG = "c.Probbook.memory_mb = 300\nc.Probbook.disk_mb = 8\nc.Probbook.processes = 8\n"


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom.with_probes(tmp_path_factory.mktemp("course"), CONFIG)
    room.hand_in("classmate", room.work())
    (room.folder / "notes.txt").write_text("private")
    return room


@pytest.fixture(scope="module")
def run(room):
    """Run code in a sandbox, and give its outcome."""
    with pytest.MonkeyPatch.context() as patch, launching.Launcher(room.course, []) as launcher:
        patch.setenv("LMS_TOKEN", "a-secret-token")
        launcher.start()

        def run(source, seconds=5):
            steps = [
                Step("import os, socket, subprocess, sys"),
                Step(textwrap.dedent(source), seconds),
            ]
            return run_notebook(launcher, {}, steps).cells[1]

        yield run


def test_ordinary_work_is_allowed(run):
    outcome = run("""
        import asyncio, concurrent.futures, shutil, sqlite3, tempfile
        import matplotlib.pyplot as plt, scipy.stats
        os.mkdir("d"); open("d/a", "w").write("x"); shutil.copy2("d/a", "b"); os.rename("b", "d/b")
        sqlite3.connect("s.db").execute("create table t (x)"); tempfile.mkstemp()
        asyncio.run(asyncio.sleep(0)); concurrent.futures.ThreadPoolExecutor(2).submit(int).result()
        print(subprocess.check_output([sys.executable, "-c", "print(6 * 7)"], text=True))
        plt.plot([1, 2]); plt.savefig("plot.pdf"); plt.show()
    """)
    assert not outcome.failed, outcome
    assert [kind for kind, _ in outcome.outputs] == ["stdout", "image/png"]
    assert "42" in outcome.outputs[0][1]


@pytest.mark.parametrize(
    "file",
    [
        "solutions/moments/moments.md",
        "solutions/moments/checks/variance.py",
        "source/moments/moments.ipynb",
        ".probbook/prepared/moments.pickle",
        "submitted/classmate/moments/moments.ipynb",
        "gradebook.db",
        "notes.txt",
    ],
)
def test_course_files_cannot_be_read(room, run, file):
    path = room.folder / file
    assert path.read_bytes()
    assert run(f"open({str(path)!r})").exception == "PermissionError"
    assert run(f"os.listdir({str(path.parent)!r})").exception == "PermissionError"
    assert run(f"os.symlink({str(path)!r}, 'link'); open('link')").exception == "PermissionError"
    assert run(f"subprocess.check_call(['cat', {str(path)!r}])").exception == "CalledProcessError"


def test_other_sandboxes_and_the_checkout_cannot_be_read(run):
    assert run("os.listdir('..')").exception == "PermissionError"
    assert run(f"open({__file__!r})").exception == "PermissionError"


@pytest.mark.parametrize(
    "attempt",
    [
        "open(path, 'a').write('x')",
        "os.truncate(path, 0)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.chmod(path, 0o777)",
        "os.chown(path, 1, 1)",
        "os.utime(path, (0, 0))",
        "os.setxattr(path, 'user.x', b'x')",
        "open(path + '.new', 'w')",
    ],
)
def test_nothing_outside_can_be_changed(run, tmp_path, attempt):
    path = tmp_path / "marks.txt"
    path.write_text("as it was")
    before = path.stat()
    run(f"path = {str(path)!r}\n{attempt}")
    after = path.stat()
    assert (after, after.st_ctime_ns) == (before, before.st_ctime_ns)
    assert list(tmp_path.iterdir()) == [path]


def test_the_environment_and_the_graders_memory_hold_no_secret(run):
    outcome = run("print(dict(os.environ), open('/proc/self/environ').read())")
    assert "PATH" in outcome.outputs[0][1]
    assert "a-secret-token" not in outcome.outputs[0][1]
    for file in ("environ", "mem", "cwd/pyproject.toml"):
        assert run(f"open('/proc/{os.getpid()}/{file}')").exception == "PermissionError"


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_no_server_can_be_reached(run, tmp_path, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else f"\0{uuid.uuid4()}")
        server.setblocking(False)
        if kind == "SOCK_STREAM":
            server.listen()
        address = server.getsockname()
        for made in (
            f"socket.socket(socket.{family}, socket.{kind})",
            f"socket.socketpair(type=socket.{kind})[0]",
        ):
            assert run(f"s = {made}; s.connect({address!r}); s.send(b'x')").failed
        with pytest.raises(BlockingIOError):
            server.accept() if kind == "SOCK_STREAM" else server.recv(1)


def test_no_outside_process_can_be_signalled_or_limited(run):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        assert run(f"os.kill({bystander.pid}, 9)").exception == "PermissionError"
        assert run("os.kill(os.getppid(), 0)").exception == "PermissionError"
        assert run(f"import resource; resource.prlimit({bystander.pid}, 0, (0, 0))").failed
        assert run(
            f"import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander.pid})"
        ).failed
        assert bystander.poll() is None
        bystander.kill()


def test_a_step_too_quick_to_be_polled_is_still_capped(run):
    sparse = "for name in 'abc': open(name, 'w').truncate(4 * 2**20)"
    assert "8 MB of files" in run(sparse).stopped


def test_older_kernels_get_a_signal_filter():
    code = "from autograder.sandbox.syscalls import *; signal_only_self(); os.kill(os.getpid(), 0)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    denied = subprocess.run(
        [sys.executable, "-c", f"{code}; os.kill(os.getppid(), 0)"], capture_output=True
    )
    assert b"PermissionError" in denied.stderr


def test_no_process_is_left_behind(run):
    outcome = run("""
        import contextlib, time
        reader, writer = os.pipe()
        if os.fork() == 0:
            for escape in (os.setsid, os.setpgrp):
                with contextlib.suppress(OSError):
                    escape()
            if os.fork() == 0:
                os.write(writer, str(os.getpid()).encode())
                time.sleep(60)
            os._exit(0)
        int(os.read(reader, 20))
    """)
    assert outcome.value > 1
    run("pass")
    try:
        daemon = psutil.Process(outcome.value)
        run("import time; time.sleep(0.5)")
        assert daemon.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("while True: pass", "CPU time"),
        ("subprocess.run(['sh', '-c', 'while :; do :; done'])", "CPU time"),
        ("import time; time.sleep(99)", "slept or waited"),
        ("bytearray(400 * 2**20)", "300 MB of memory"),
        (
            "import mmap\nshared = mmap.mmap(-1, 400 * 2**20)\n"
            "for _ in range(400): shared.write(bytes(2**20))",
            "300 MB of memory",
        ),
        ("[subprocess.Popen(['sleep', '9']) for _ in range(20)]", "8 processes"),
        ("import threading as t, time\nfor _ in range(20): t.Timer(9, int).start()", "8 processes"),
        ("for n in range(40): open(str(n), 'wb').write(bytes(2**20))", "8 MB of files"),
        ("for n in range(9000): open(str(n), 'w').close()", "8 MB of files"),
        (
            "import tempfile\nkept = [tempfile.TemporaryFile() for _ in range(40)]\n"
            "for file in kept: file.write(bytes(2**20))",
            "8 MB of files",
        ),
    ],
)
def test_resources_are_capped(run, source, cause):
    assert cause in run(source, seconds=1 if "CPU" in cause or "slept" in cause else 10).stopped


def test_a_link_in_a_submission_is_not_followed(room):
    path = room.hand_in("linker", with_scratch(room.work(), "print(open('key.txt').read())"))
    (path.parent / "key.txt").symlink_to(room.folder / "solutions/moments/moments.md")
    room.grade(only=["linker"])
    assert "FileNotFoundError" in room.feedback("linker")


def test_a_course_inside_a_readable_folder_is_carved_out(tmp_path):
    for name in ("library", "course/solutions", "course/data"):
        (tmp_path / name).mkdir(parents=True)
    course = tmp_path / "course"
    allowed = readable_paths([tmp_path, course / "data"], [course], [course / "solutions"])
    assert [p for p in allowed if p.is_relative_to(tmp_path)] == [
        course / "data",
        tmp_path / "library",
    ]


def test_without_a_sandbox_grading_stops_unless_waived(room, monkeypatch):
    start = launching.Launcher._start_zygote

    def unavailable(launcher):
        if launcher.confined:
            raise NotConfinedError("Landlock is disabled")
        start(launcher)

    monkeypatch.setattr(launching.Launcher, "_start_zygote", unavailable)
    monkeypatch.setattr(launching.os, "geteuid", lambda: 1000)  # root has another way
    with pytest.raises(CourseError, match=r"no sandbox \(Landlock is disabled\).*--no-sandbox"):
        room.grade(only=["classmate"])
    (room.folder / ".probbook/prepared/moments.pickle").unlink()
    with pytest.raises(CourseError, match="no sandbox"):
        room.grade(only=["classmate"])
    assert room.grade(only=["classmate"], trusted=True)["classmate"].total == 8  # as the demo does
    monkeypatch.setattr(type(room), "course", room.course)
    room.course.settings.sandbox = False
    assert room.grade(only=["classmate"], force=True)["classmate"].total == 8


def test_sandboxes_share_no_home_temporary_folder_or_semaphore(run):
    mine = "import multiprocessing, pathlib, tempfile\nmultiprocessing.Lock()\n"
    mine += "folders = [pathlib.Path.home(), pathlib.Path(tempfile.gettempdir())]\n"
    for _ in range(2):
        outcome = run(mine + "for folder in folders: (folder / 'mine').open('x')")
        assert not outcome.failed, outcome
    assert run(mine + "os.listdir(folders[0].parent.parent)").exception == "PermissionError"
    assert run("os.listdir('/dev/shm')").exception == "PermissionError"


def test_many_files_are_not_walked_for_every_cell_yet_the_right_cell_is_stopped(room, monkeypatch):
    walks, measure = [], session.folder_use
    monkeypatch.setattr(session, "folder_use", lambda *args: walks.append(1) or measure(*args))
    files = {f"{number}.txt": b"" for number in range(2000)}
    with launching.Launcher(room.course, []) as launcher:
        run_notebook(launcher, files, [Step("x = 1")] * 200)
        assert len(walks) < 15
        fills = Step("for name in 'abc': open(name, 'w').truncate(4 * 2**20)")
        outcomes = run_notebook(launcher, files, [Step("x = 1"), fills, Step("x = 2")]).cells
    assert [bool(outcome.stopped) for outcome in outcomes.values()] == [False, True, False]


@pytest.mark.parametrize(
    "kernel",
    [
        # As under WSL2's mirrored networking, which has taken the one listener that there can be.
        "libc.prctl(38, 1, 0, 0, 0); import struct\n"
        "os.set_inheritable(fd := load_filter(struct.pack('HBBI', 6, 0, 0, 0x7FFF0000), 8), True)",
        # As on the Red Hat kernels that refuse the scopes of their own version.
        "import autograder.sandbox.confinement as c\n"
        "c._rules = lambda scoped, usual=c._rules: usual(False) if not scoped else "
        "type('Refusing', (), {'apply': lambda: 1 / 0})",
    ],
)
def test_a_kernel_with_less_to_offer_still_confines(tmp_path, kernel):
    (secret := tmp_path / "secret").write_text("")
    code = f"""from autograder.sandbox.syscalls import *\n{kernel}
from pathlib import Path
import pytest
from autograder.sandbox.confinement import Confinement
from autograder.sandbox.folders import Folders
from autograder.sandbox.policy import Policy, readable_paths
(folders := Folders(Path({str(tmp_path)!r}))).create()
confinement = Confinement(Policy(True, readable_paths([], [], []), 2**30, 2**20, 8))
assert not (confinement.flags and confinement.scopes_signals)
if listener := confinement.apply(folders):
    os.close(listener)
for attempt in (lambda: open({str(secret)!r}), lambda: os.kill(os.getppid(), 0), socket.socket):
    pytest.raises(OSError, attempt)
open(folders.work / "mine", "w")"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
