"""One assignment's whole life, through the installed command and the real formgrader."""

import os
import re
import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request
import zipfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.grader.course_shell import CANVAS_SHEET, ESSAY, notebook, read_csv, zipped

PROBBOOK = Path(sys.executable).with_name("probbook")
UNACTIVATED = os.environ | {"PATH": os.defpath}


def probbook(room, *words, status=0):
    options = {"cwd": room.home, "env": UNACTIVATED, "capture_output": True, "text": True}
    done = subprocess.run([PROBBOOK, *words], **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@contextmanager
def formgrader(room):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    careless = "c.ServerApp.ip = '127.0.0.2'\nc.IdentityProvider.token = ''"
    config = room.write("jupyter/jupyter_server_config.py", careless).parent
    environment = UNACTIVATED | dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"), config)
    words = [PROBBOOK, "formgrader", "--no-browser", "--port", port]
    options = {"cwd": room.home, "env": environment, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, **options) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            listening = psutil.Process(server.pid).net_connections()
            assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
            yield address
        finally:
            server.send_signal(signal.SIGINT)
            room.printed = server.communicate(timeout=300)[0]
    assert server.returncode == 0


def mark_in_browser(page, address, points, comment):
    page.goto(address)
    page.get_by_role("link", name="moments").click()
    page.wait_for_url("**/gradebook/moments")
    page.locator("#main-table").get_by_role("link", name="moments").click()
    waiting = page.locator("tr", has=page.locator(".needs-manual-grade .glyphicon-ok"))
    waiting.get_by_role("link", name="Submission").click()
    page.wait_for_load_state("networkidle")
    assert ESSAY in page.content()
    assert "Rubric: two points" in page.content()
    for box, text in (("#bias", points), ("#bias-comment", comment)):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(box, text)
            page.locator(box).blur()


def test_help_imports_nothing_heavy():
    code = "import sys, autograder.cli as c; c.build_parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "nbgrader", "sqlalchemy", "traitlets"}.isdisjoint(loaded)


def test_a_term(room, master, page):
    room.configure("c.Deadlines.due = {'moments': '2027-02-05 23:59 America/Toronto'}")
    room.configure("c.Deadlines.percent_per_day = 20")
    probbook(room, "release")
    work = {
        "leeann_LATE_101_9001_moments.ipynb": notebook(master, essay=ESSAY),
        "leeann_102_9002_moments.ipynb": notebook(master, "unbiased"),
        "núñezjosé_103_9003_moments.ipynb": "<<<<<<< HEAD",
    }
    times = room.write("times.csv", "student,time\n101,2027-02-06 08:00\n")
    probbook(room, "collect", "moments", room.write("1.zip", zipped(work)), "--times", times)
    assert "núñezjosé-103 (unreadable)" in probbook(room, "grade", "moments", status=1)

    with formgrader(room) as address:
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(address.partition("/formgrader")[0] + "/api/contents")
        mark_in_browser(page, address, "1.5", "Say by how much.")
    assert "moments: none left to mark by hand" in room.printed
    assert "7.6 / 10" in room.feedback("leeann-101")

    # The check is mended to accept either divisor, and the unreadable file is handed in again.
    check = room.home / "solutions/moments/checks/variance.py"
    lenient = check.read_text().replace("seconds=1", "seconds=1, compare=Close(0.6, 0)")
    check.write_text(lenient.replace("import Exercise", "import Close, Exercise"))
    del work["núñezjosé_103_9003_moments.ipynb"]
    work["núñezjosé_103_9050_moments-1.ipynb"] = notebook(master)
    probbook(room, "collect", "moments", room.write("2.zip", zipped(work)))
    assert "leeann-102: 5 → 8" in probbook(room, "grade", "moments")

    sheet, packed = room.write("gradebook.csv", CANVAS_SHEET), room.outside / "feedback.zip"
    printed = probbook(room, "export", "moments", "--into", sheet, "--feedback", packed)
    marks = {number: row["Moments (81)"] for number, row in read_csv(sheet, "ID").items() if number}
    assert marks == {"101": "7.60", "102": "8.00", "103": "8.00", "104": "", "105": ""}
    assert "Roe, Cy" in printed
    with zipfile.ZipFile(packed) as archive:
        returned = archive.read("leeann_101_9001_feedback.ipynb").decode()
    assert "Say by how much." in returned
    assert "Rubric" not in returned
