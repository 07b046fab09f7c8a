"""The command as a process: how it listens, and what survives when it is killed."""

import http.client
import random
import signal
import ssl
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
import trustme

from autograder.errors import CourseError
from autograder.formgrader.address import Address
from autograder.gradebook.safekeeping import changing
from tests.grader.marking_server import PROBBOOK, Desk, Marker, RefusedError, Server


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"host": "0.0.0.0"}, "only over TLS"),
        ({"host": ""}, "only over TLS"),
        ({"host": "marks.example.org"}, "only over TLS"),
        ({"url": "http://example.org/marking"}, "https://"),
        ({"url": "example.org"}, "https://"),
        ({"port": 70_000}, "no port 70000"),
    ],
)
def test_an_address_that_is_not_safe_is_refused_before_anything_listens(options, cause):
    with pytest.raises(CourseError, match=cause):
        Address(**options)


def test_a_bad_certificate_is_named(tmp_path):
    (tmp_path / "empty.pem").touch()
    for name in ("empty.pem", "absent.pem"):
        with pytest.raises(CourseError, match=name):
            Address(certificate=tmp_path / name).tls()


def test_tls_and_a_clean_stop_on_ctrl_c(unserved, tmp_path):
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusting)
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(certificate := tmp_path / "certificate.pem")
    issued.private_key_pem.write_to_path(key := tmp_path / "key.pem")
    with Server(unserved.folder, "--certificate", certificate, "--key", key) as server:
        listening = psutil.Process(server.process.pid).net_connections()
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
        assert server.link.startswith("https://")
        owner = Marker(server.link, context=trusting)
        owner.save(unserved.open("ann", by=owner), 1, comment="Over TLS.")
        server.stop(signal.SIGINT)
    assert "Over TLS." in unserved.feedback("ann")
    with unserved.served(), pytest.raises(RefusedError, match="403"):
        Marker(f"{unserved.base}?token={owner.token}").next()


@pytest.mark.parametrize("strips_prefix", [True, False])
def test_behind_a_proxy_under_a_sub_path(room, page, strips_prefix):
    prefix, behind = "/cs/marking", room.base.split("/")[2]

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith(f"{prefix}/"):
                return self.send_error(404)
            path = self.path.removeprefix(prefix) if strips_prefix else self.path
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            connection = http.client.HTTPConnection(behind)
            connection.request(self.command, path, body or None, dict(self.headers))
            reply = connection.getresponse()
            self.send_response_only(reply.status)
            for header in reply.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.read())
            connection.close()

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            address = Address(url=f"http://127.0.0.1:{proxy.server_port}{prefix}")
            desk = Desk(page, f"{address.base(1)}?token={room.owner.token}")
            page.get_by_role("link", name="Start marking").click()
            desk.settle()
            desk.press("1", "Enter")
            desk.says("#status", "Saved: 2 / 4")
            assert [cookie["path"] for cookie in page.context.cookies()] == [prefix]
            assert not desk.faults
        finally:
            proxy.shutdown()


def test_an_open_page_saves_once_a_killed_server_is_back(unserved, page):
    with Server(unserved.folder) as server:
        desk = Desk(page, server.link)
        desk.open(unserved, "bob")
        desk.press("1")
        server.stop(signal.SIGKILL)
        desk.write("Typed while it was down.")
        page.keyboard.press("Control+Enter")
        desk.says("#trouble", "Not saved yet")
        server.start()
        desk.says("#status", "Saved: 2 / 4")
    assert "Typed while it was down." in unserved.feedback("bob")


def test_the_server_starts_and_saves_while_grade_has_the_course(unserved):
    server = Server(unserved.shell.home)
    with ExitStack() as stack, ThreadPoolExecutor() as pool, changing(unserved.course, "grade ps1"):
        started = pool.submit(stack.enter_context, server)
        owner = Marker(started.result(timeout=120).link)
        owner.save(unserved.open("bob", by=owner), 1)
    assert unserved.points("bob") == 2


def test_five_markers_with_grade_running_and_the_server_killed(unserved):
    room, students = unserved, [f"s{number:02}" for number in range(30)]
    for student in students:
        room.hand_in(student, room.work(why=f"Why, by {student}.", free=f"Free, by {student}."))
    room.grade(jobs=1)
    acknowledged, handed, deadline = {}, [], time.monotonic() + 600

    def until_answered(call, *values, **fields):
        """As the page does: the same request again, for as long as there is no reply."""
        while True:
            assert time.monotonic() < deadline
            try:
                return call(*values, **fields)
            except (OSError, http.client.HTTPException):
                pass
            except RefusedError as error:
                if "being graded again" not in str(error):
                    raise
            time.sleep(0.2)

    def mark(marker, seed):
        rng = random.Random(seed)
        while (shown := until_answered(marker.next)).id or grading.poll() is None:
            if not shown.id:
                time.sleep(0.5)
            elif not shown.page.select("#source"):  # its notebook has just been taken for grading
                continue
            else:
                handed.append(shown.id)
                points, request = rng.randrange(5) / 2, uuid.uuid4().hex
                fields = {
                    "points": str(points),
                    "comment": f"{seed}: {request}",
                    "request": request,
                }
                until_answered(marker.save, shown, **fields)
                acknowledged[shown.id] = points, fields["comment"]

    with Server(room.folder) as server, ThreadPoolExecutor(5) as pool:
        team = [Marker(server.invite(f"Marker {number}")) for number in range(5)]
        words = [PROBBOOK, "grade", "ps1", "--force", "--jobs", "1"]
        watched = room.course.autograded("ps1", "ann") / "p1.ipynb"
        watched.unlink()
        with subprocess.Popen(words, cwd=room.folder, stdout=subprocess.DEVNULL) as grading:
            while not watched.exists():  # until it is writing marks
                assert grading.poll() is None
                time.sleep(0.05)
            working = [pool.submit(mark, marker, seed) for seed, marker in enumerate(team)]
            while len(acknowledged) < 10 and not any(each.done() for each in working):
                time.sleep(0.01)
            server.stop(signal.SIGKILL)
            assert 10 <= len(acknowledged) < 60
            server.start()
            for each in working:
                each.result()
            mark(team[0], 0)  # whatever was being graded as the others finished
        assert grading.returncode == 0

    assert len(handed) == len(set(handed)) >= 68
    with room.gradebook() as gradebook:
        stored = {
            grade.id: (grade.manual_score, comment.manual_comment)
            for notebook in gradebook.notebook_submissions("p1", "ps1")
            for grade in notebook.grades
            for comment in notebook.comments
            if comment.name == grade.name
        }
    assert acknowledged.items() <= stored.items()
    assert "ps1: none left to mark by hand" in server.printed
