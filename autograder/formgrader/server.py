"""Start the marking page's server, and stop it cleanly."""

import asyncio
import errno
import signal
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from autograder.course import Course
from autograder.errors import CourseError
from autograder.formgrader import team
from autograder.formgrader.address import Address
from autograder.formgrader.handlers import application
from autograder.formgrader.office import Office
from autograder.formgrader.refusals import RefusedError
from autograder.gradebook.database import connected
from autograder.gradebook.hand_marks import MARKING
from autograder.limits import MB

PORTS_TRIED = 50


def _listen(address: Address) -> list[socket.socket]:
    """On the next free port, unless a proxy is expecting this one."""
    last = address.port if address.url else min(address.port + PORTS_TRIED, 65535)
    for port in range(address.port, last + 1):
        try:
            return bind_sockets(port, address.host)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise CourseError(f"Cannot listen on {address.host}:{port}: {error}") from error
    raise CourseError(f"Port {address.port} is in use. Choose another with --port.")


async def _run(office: Office, address: Address, token: str, open_browser: bool) -> None:
    stopped, tls, sockets = asyncio.Event(), address.tls(), _listen(address)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    base = address.base(sockets[0].getsockname()[1])
    # Without TLS we listen on loopback, so only a proxy on this machine can speak for a client.
    server = HTTPServer(
        application(office, base), ssl_options=tls, xheaders=tls is None, max_body_size=16 * MB
    )
    server.add_sockets(sockets)
    link = f"{base}?token={token}"
    print(f"Mark at {link}\nPress Ctrl-C when done.", flush=True)
    if open_browser:  # some browsers do not return until they are closed
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    await stopped.wait()
    server.stop()
    await server.close_all_connections()
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)


@contextmanager
def opened_office(course: Course, owner: str) -> Iterator[tuple[Office, str]]:
    """Also gives the secret of the owner's link, which works until this ends."""
    with connected(course) as engine:
        office = Office(course, engine)
        with office.transaction() as db:
            MARKING.create_all(db)
            try:
                token = team.add_marker(db, owner, is_owner=True)
            except RefusedError as error:
                raise CourseError(str(error)) from error
        try:
            yield office, token
        finally:
            with office.transaction() as db:
                team.end_owners_link(db, token)


def serve(course: Course, address: Address, owner: str, *, open_browser: bool) -> None:
    """Return when the server is stopped, by Ctrl-C or SIGTERM."""
    with opened_office(course, owner) as (office, token):
        asyncio.run(_run(office, address, token, open_browser))
