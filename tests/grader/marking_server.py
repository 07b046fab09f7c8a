"""The real `probbook formgrader` on loopback, and markers with and without a browser."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import urllib.error
import urllib.request
import uuid
from pathlib import Path

from bs4 import BeautifulSoup
from playwright.sync_api import expect

PROBBOOK = Path(sys.executable).with_name("probbook")
UNACTIVATED = os.environ | {"PATH": os.defpath}
expect.set_options(timeout=60_000)


class Server:
    def __init__(self, home, *options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.home, self.options = home, options

    def start(self):
        # As a shell starts a background job: with Ctrl-C ignored.
        shell = ["/bin/sh", "-c", 'trap "" INT; exec "$@"', "sh"]
        words = [PROBBOOK, "formgrader", "--no-browser", "--name", "Owner", "--port", self.port]
        self.process = subprocess.Popen(
            list(map(str, [*shell, *words, *self.options])),
            cwd=self.home,
            env=UNACTIVATED,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.link = re.search(r"https?://\S+", self.process.stdout.readline())[0]
        self.base = self.link.partition("?")[0]
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            self.printed = self.process.communicate(timeout=300)[0]
        finally:
            self.process.kill()
        assert self.process.returncode == (-how if how == signal.SIGKILL else 0)

    __enter__ = start

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()

    def invite(self, name):
        return f"{self.base}?token={Marker(self.link).ask('invite', name=name)['token']}"


class RefusedError(Exception):
    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status


class Shown:
    """One answer as the server sent it."""

    def __init__(self, reply):
        self.id, self.page = reply["answer"], BeautifulSoup(reply["html"], "html.parser")
        self.text = " ".join(self.page.text.split())
        self.items = [box["value"] for box in self.page.select("[name=chosen]")]

    def __getitem__(self, name):
        return self.page.form[f"data-{name}"]


class Marker:
    def __init__(self, link, **opening):
        self.base, _, self.token = link.partition("?token=")
        self.page, self.opening = uuid.uuid4().hex, opening

    def fetch(self, path, body=None, headers=()):
        address = f"{self.base}{path}{'&' if '?' in path else '?'}token={self.token}"
        request = urllib.request.Request(address, body, dict(headers))
        try:
            with urllib.request.urlopen(request, **self.opening) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            raise RefusedError(error.code, error.read().decode()) from None

    def ask(self, action, **fields):
        body = json.dumps({"page": self.page, "request": uuid.uuid4().hex} | fields).encode()
        return json.loads(self.fetch(f"do/{action}", body, {"Content-Type": "application/json"}))

    def next(self, question="", assignment="ps1", **more):
        return Shown(self.ask("next", assignment=assignment, question=question, **more))

    def open(self, answer):
        return Shown(self.ask("open", answer=answer))

    def save(self, shown, *numbers, **fields):
        chosen = [shown.items[number - 1] for number in numbers]
        usual = {"chosen": chosen, "offered": shown.items, "twins": True}
        return self.ask("save", answer=shown.id, version=shown["version"], **usual | fields)

    def edit_item(self, shown, number=None, **fields):
        """Without a number, adds one."""
        names, given = ("item", "version", "points", "text", "wording"), {}
        if number:
            button = shown.page.select("[data-item]")[number - 1]
            given = {name: button[f"data-{name}"] for name in names}
        return self.ask("item", answer=shown.id, **given | fields)


class Desk:
    """A marker in a browser. Notes script errors, and requests to anywhere else."""

    def __init__(self, page, link):
        self.page, self.base, self.faults = page, link.partition("?")[0], []
        page.on("pageerror", self.faults.append)
        page.on("request", self._must_be_ours)
        page.goto(link)

    def _must_be_ours(self, request):
        if not request.url.startswith((self.base, "data:")):
            self.faults.append(request.url)

    def settle(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def go(self, query):
        self.page.goto(f"{self.base}desk?{query}")
        self.settle()

    def open(self, room, student, question="why"):
        """In the queue of its question."""
        self.go(f"assignment=ps1&question=p1/{question}&answer={room.row(student, question)['id']}")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def write(self, comment):
        self.press("c")
        self.page.keyboard.insert_text(comment)

    def says(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    @property
    def answer(self):
        return self.page.get_attribute("#mark", "data-answer")
