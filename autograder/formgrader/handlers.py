"""HTTP: who is asking, which function answers, and how a refusal is sent."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import sqlalchemy as sql
from tornado import web

from autograder.errors import CourseError
from autograder.files import digest
from autograder.formgrader.actions import ACTIONS, Call
from autograder.formgrader.address import is_loopback
from autograder.formgrader.office import Office
from autograder.formgrader.pages import PAGES
from autograder.formgrader.refusals import NotAllowedError, NotFoundError, RefusedError
from autograder.formgrader.rendering import render
from autograder.formgrader.team import identify
from autograder.formgrader.work import submitted_files

Value = TypeVar("Value")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Handler(web.RequestHandler):
    def initialize(self, office: Office) -> None:
        self.office = office
        # Browsers share cookies between ports, and two courses may be served at once.
        self.cookie_name = f"probbook-{digest(str(office.course.root))[:8]}"

    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        # These two are what a proxy reports, if there is one.
        if self.request.protocol != "https" and not is_loopback(self.request.remote_ip or ""):
            raise NotAllowedError(
                "Other machines are served only over https. A proxy must send X-Forwarded-Proto."
            )

    @property
    def query(self) -> dict[str, Any]:
        return {name: self.get_query_argument(name) for name in self.request.query_arguments}

    async def call(self, function: Callable[[Call], Value], fields: dict[str, Any]) -> Value:
        """In a thread, since `grade` may have the gradebook for a moment."""
        token = self.get_query_argument("token", "") or self.get_cookie(self.cookie_name, "")

        def run() -> Value:
            with self.office.transaction() as db:
                return function(Call(db, self.office, identify(db, token), fields))

        return await asyncio.to_thread(run)

    def log_exception(self, kind: Any, error: Any, trace: Any) -> None:
        if not isinstance(error, RefusedError | CourseError | web.HTTPError):
            super().log_exception(kind, error, trace)

    def write_error(self, status_code: int, **details: Any) -> None:
        match error := details.get("exc_info", (None, None))[1]:
            case RefusedError() | CourseError():
                status_code, message = getattr(error, "status", RefusedError.status), str(error)
            case sql.exc.OperationalError():  # locked, or the disk is full: worth another try
                status_code, message = 503, f"The gradebook cannot be used: {error.orig}."
            case web.HTTPError():
                message = f"{self._reason}."
            case _:
                message = "The server failed. Its terminal says how."
        self.set_status(status_code)
        is_script = self.request.method == "POST"
        self.finish({"error": message} if is_script else render("error.html", message=message))


class _Page(_Handler):
    async def get(self, name: str) -> None:
        name = name or "home"
        if name not in PAGES:
            raise NotFoundError("There is no such page.")

        def page(call: Call) -> str:
            values = PAGES[name](call)
            base = self.settings["base"]
            values |= {"base": base, "is_local": is_loopback(urlsplit(base).hostname or "")}
            return render(f"{name}.html", marker=call.marker, **values)

        if not (token := self.get_query_argument("token", "")):
            self.finish((await self.call(page, self.query)).encode(errors="replace"))
            return
        # The secret leaves the address bar, so that a copied address does not give it away.
        await self.call(lambda call: None, {})
        options = {"httponly": True, "samesite": "Lax", "secure": self.request.protocol == "https"}
        self.set_cookie(self.cookie_name, token, path="", **options)  # type: ignore[arg-type]
        self.redirect("./")


class _Action(_Handler):
    async def post(self, name: str) -> None:
        # Another site's page cannot send this type without asking first, and gets no answer.
        if self.request.headers.get("Content-Type", "").partition(";")[0] != "application/json":
            raise NotAllowedError("Only the marking page can ask for that.")
        if name not in ACTIONS:
            raise NotFoundError("There is no such action.")
        try:
            fields = dict(json.loads(self.request.body))
            json.dumps(fields, ensure_ascii=False).encode()  # half a character cannot be stored
        except (ValueError, TypeError, RecursionError) as error:
            raise RefusedError("The request holds something that is not valid text.") from error
        self.finish(await self.call(ACTIONS[name], fields))


class _Download(_Handler):
    async def get(self) -> None:
        def find(call: Call) -> Path | None:
            answer = call.office.answer(call.db, call.text("answer"))
            return submitted_files(answer).get(call.text("file"))

        if (path := await self.call(find, self.query)) is None:
            raise NotFoundError("That file is not in the submission.")
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{quote(path.name)}")
        self.finish(await asyncio.to_thread(path.read_bytes))


class _Static(web.StaticFileHandler):
    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-cache")  # or an upgrade would meet old scripts


def application(office: Office, base: str) -> web.Application:
    """Any prefix is accepted, so it does not matter whether a proxy takes its own off."""
    shared = {"office": office}
    routes: list[Any] = [
        (r".*/static/([\w.]+)", _Static, {"path": str(Path(__file__).with_name("static"))}),
        (r".*/do/(\w+)", _Action, shared),
        (r".*/download", _Download, shared),
        (r".*/([^/]*)", _Page, shared),
    ]
    # The usual log would hold the secrets of links.
    return web.Application(routes, base=base, log_function=lambda handler: None)
