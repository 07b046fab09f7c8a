"""What the page's scripts can ask for. Each is one transaction, answered once it is on disk."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import sqlalchemy as sql

from autograder.assignment.rubrics import Item
from autograder.formgrader import queue, team
from autograder.formgrader.desk import show_answer
from autograder.formgrader.entries import Entry, read_number, read_text
from autograder.formgrader.history import ACTION, Request, read_actions
from autograder.formgrader.marks import marking
from autograder.formgrader.office import Office
from autograder.formgrader.progress import read_progress
from autograder.formgrader.questions import find_question, read_questions
from autograder.formgrader.refusals import RefusedError, StaleError
from autograder.formgrader.rendering import render
from autograder.formgrader.rubrics import in_use, revising, with_item, with_masters_changes
from autograder.formgrader.students import label
from autograder.formgrader.undo import undo
from autograder.formgrader.work import read_work
from autograder.reports.markup import typed

Value = TypeVar("Value")
Reply = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """One request: who makes it, and its fields."""

    db: sql.Connection
    office: Office
    marker: team.Marker
    fields: dict[str, Any]

    def get(self, name: str, kind: type[Value]) -> Value:
        """A field that is left out is empty."""
        if not isinstance(value := self.fields.get(name, kind()), kind):
            raise RefusedError(f"The request's {name} is not a {kind.__name__}.")
        return value

    def text(self, name: str) -> str:
        return self.get(name, str)

    @property
    def seat(self) -> queue.Seat:
        return queue.Seat(self.marker, self.text("page")[:64])


def _once(change: Callable[[Call, Request], int]) -> Callable[[Call], Reply]:
    """A page that heard no reply sends its request again, and gets the reply that it missed."""

    def carry_out(call: Call) -> Reply:
        request = Request(call.marker, call.text("request")[:64])
        if not request.id:
            raise RefusedError("The request has no id.")
        if not (done := read_actions(call.db, ACTION.c.request == request.id)):
            done = read_actions(call.db, ACTION.c.id == change(call, request))
        return {"change": done[0].id, "summary": done[0].summary, "answer": done[0].answer}

    return carry_out


def _open(call: Call) -> Reply:
    answer = call.office.answer(call.db, call.text("answer"))
    return {"answer": answer.id, "html": show_answer(call.db, call.office, call.seat, answer)}


def _next(call: Call) -> Reply:
    db, office = call.db, call.office
    assignment, key = office.assignment(call.text("assignment")), call.text("question")
    # What only a person can mark comes first. The rest may yet be settled by grading again.
    everything = sorted(read_questions(db, assignment), key=lambda question: question.is_test)
    questions = [find_question(db, assignment, key)] if key else everything
    after, of = (office.answer(db, id_) if (id_ := call.text(n)) else None for n in ("after", "of"))
    student = of.student if of else ""
    answer, holders = queue.next_answer(db, office, call.seat, questions, student, after)
    if answer:
        return {"answer": answer.id, "html": show_answer(db, office, call.seat, answer)}
    queue.release(db, call.seat)
    left = {question.key: read_progress(db, office, question).left for question in everything}
    here = 0 if student else sum(left[question.key] for question in questions)
    values = {"holders": holders, "here": here, "elsewhere": sum(left.values()) - here}
    return {"answer": None, "html": render("done.html", assignment=assignment, **values)}


def _hold(call: Call) -> Reply:
    if not call.text("answer"):
        queue.release(call.db, call.seat)
        return {}
    answer = call.office.answer(call.db, call.text("answer"))
    return {"holder": queue.claim(call.db, call.office, call.seat, answer)}


def _save(call: Call, request: Request) -> int:
    chosen, offered = (list(map(str, call.get(name, list))) for name in ("chosen", "offered"))
    texts = map(call.text, ("points", "extra", "comment"))
    entry = Entry(chosen, offered, call.get("none", bool), *texts)
    return marking(
        call.db,
        call.office,
        call.marker,
        call.office.answer(call.db, call.text("answer")),
        call.text("version"),
        None if call.get("remove", bool) else entry,
        with_twins=call.get("twins", bool),
    ).commit(call.db, request)


def _save_and_go_on(call: Call) -> Reply:
    """With a `queue`, the reply has the next answer too. That spares a wait for the disk."""
    reply = _once(_save)(call)
    if scope := call.get("queue", dict):
        try:
            reply["next"] = _next(replace(call, fields=scope))
        except sql.exc.DBAPIError:  # the database may have rolled the save back
            raise
        except Exception:  # no other fault may cost this save; the page asks again, and is told
            pass
    return reply


def _item(call: Call, request: Request) -> int:
    question, item = call.office.answer(call.db, call.text("answer")).question, None
    item_id = call.text("item") or request.id[:12]
    if not call.get("remove", bool):
        points = read_number(call.text("points"), "Points", -question.points, question.points)
        text = read_text(call.text("text"), "The description")
        if points is None or not text.strip():
            raise RefusedError("An item needs its points and a description.")
        item = Item(item_id, points, text, read_text(call.text("wording"), "The wording"))
    state = with_item(in_use(call.db, question), item_id, call.text("version"), item)
    return revising(call.db, question, state).commit(call.db, request)


def _take_masters_changes(call: Call, request: Request) -> int:
    question = call.office.answer(call.db, call.text("answer")).question
    if not (state := with_masters_changes(in_use(call.db, question), question)):
        raise StaleError("The master's changes have been taken over already.")
    return revising(call.db, question, state).commit(call.db, request)


def _undo(call: Call, request: Request) -> int:
    return undo(call.db, call.office, request, call.get("change", int))


def _preview(call: Call) -> Reply:
    return {"html": typed(call.text("text"), book=call.office.course.address)}


def _name(call: Call) -> Reply:
    answer = call.office.answer(call.db, call.text("answer"))
    name = label(call.db, answer.question.assignment, answer.student)
    return {"html": render("name.html", answer=answer, label=name)}


def _notebook(call: Call) -> Reply:
    work = read_work(call.db, call.office.answer(call.db, call.text("answer")))
    return {"html": render("notebook.html", work=work)}


def _invite(call: Call) -> Reply:
    call.marker.require_owner()
    return {"token": team.add_marker(call.db, call.text("name"))}


def _revoke(call: Call) -> Reply:
    call.marker.require_owner()
    for marker in team.read_team(call.db):
        if marker.id == call.get("marker", int):
            team.revoke(call.db, marker.id)
            queue.release_all(call.db, marker.name)
    return {}


ACTIONS: dict[str, Callable[[Call], Reply]] = {
    "open": _open,
    "next": _next,
    "hold": _hold,
    "save": _save_and_go_on,
    "item": _once(_item),
    "take": _once(_take_masters_changes),
    "undo": _once(_undo),
    "preview": _preview,
    "name": _name,
    "notebook": _notebook,
    "invite": _invite,
    "revoke": _revoke,
}
