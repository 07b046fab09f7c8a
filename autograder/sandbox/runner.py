"""Run a notebook's cells and then its probes, so that a hang or a crash costs one step alone.

Everything runs in one sandbox. When a step has to be stopped, a fresh sandbox replays the cells
up to the statement that did it and goes on from the next cell, as if Jupyter had been interrupted.
Sound work, which is most work, thus pays for a single fork.
"""

import ast
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder import limits
from autograder.errors import GraderError
from autograder.sandbox.failures import Failure
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.outcome import Outcome
from autograder.sandbox.outputs import Drawing, sealed
from autograder.sandbox.session import TOO_LATE, DiskOverrun, PastDeadline, Session, Stopped

# Once the student's extra cells have used this many cells' time, only their definitions are run,
# and at twice this, nothing. A stopped cell counts as having used all of its time.
PATIENCE = 8
WATCHED_FACTOR = 10  # watching for forbidden calls slows the smallest functions by less than this
SPARE_DISK_BYTES = 8 * limits.MB
Files = Mapping[str, Path | bytes]  # by name in the working folder


@dataclass(frozen=True)
class Step:
    """A cell to run, or the place of an exercise's check."""

    source: str = ""
    seconds: float = 30
    scratch: bool = False
    check: str | None = None
    students: bool = True  # whether the student wrote it
    given: Sequence[str] | None = None  # for a test: the names of the master's files
    drawing: Drawing = Drawing.NEW
    figures: Mapping[str, str] = field(default_factory=dict)  # the solution's pictures, by digest


@dataclass(frozen=True)
class Probe:
    """Calls of one answer, which share a time limit."""

    name: str
    inputs: Sequence[Mapping[str, Any]]
    seconds: float
    caller: str = ""  # source that calls the answer, where a plain call will not do
    forbid: Sequence[str] = ()
    replacement: str = ""
    given_modules: Sequence[str] = ()


@dataclass
class Run:
    cells: dict[int, Outcome]
    calls: list[list[Outcome]]
    stops: dict[int, int]  # for each cell that was stopped, how many of its statements can run
    reached: int = 0  # how many steps have had their turn


@contextmanager
def _sandbox(launcher: Launcher, files: Files, keep: Path | None, exact: bool) -> Iterator[Session]:
    launcher.start()
    with launcher.folders() as folders:
        for relative, source in files.items():
            path = folders.work / relative
            if "/" in relative:
                path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, bytes):
                path.write_bytes(source)
            else:
                shutil.copyfile(source, path, follow_symlinks=False)
        with closing(launcher.session(folders, exact=exact)) as session:
            try:
                yield session
                session.finish()
            finally:
                if shutil.disk_usage(launcher.scratch).free < SPARE_DISK_BYTES:
                    raise GraderError(f"the disk that holds {launcher.scratch.parent} is full")
        if keep is not None:
            folders.work.rename(keep)


def _definitions(source: str) -> str:
    kinds = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
    try:
        return "\n".join(ast.unparse(n) for n in ast.parse(source).body if isinstance(n, kinds))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""


def _stopped(session: Session, cause: Stopped) -> Outcome:
    return Outcome(failure=Failure.STOPPED, message=str(cause), refusals=session.refusals())


def _run_cells(session: Session, steps: Sequence[Step], run: Run) -> None:
    room, spent = limits.NOTEBOOK_OUTPUT_BYTES, 0.0
    for place, step in enumerate(steps):
        stop = run.stops.get(place)
        source = step.source
        if step.scratch and spent >= PATIENCE:
            source = _definitions(source) if spent < 2 * PATIENCE else ""
        spent += step.scratch and stop is not None
        if stop == 0 or not (source or step.check):
            continue
        session.allow(step.seconds, replay=place < run.reached)
        try:
            if step.check:
                session.request("snapshot", name=step.check)
                continue
            reply = session.request(
                "cell",
                source=source,
                stop=stop,
                students=step.students,
                given=step.given,
                drawing=step.drawing,
                known_figures=list(map(sealed, step.figures)),
            )
        except Stopped as cause:
            reached = min(session.statement(), source.count("\n") + source.count(";"))
            run.stops[place] = reached if stop is None else min(reached, stop - 1)
            run.cells[place] = _stopped(session, cause)
            run.reached = max(run.reached, place + 1)
            raise
        spent += session.seconds_used() / step.seconds if step.scratch else 0
        outcome = Outcome.from_reply(reply, room, session.refusals())
        if step.drawing is Drawing.RECORD:
            outcome = replace(outcome, figures=reply.get("figures", {}))
        elif step.figures:
            shown = [
                (kind, step.figures.get(text, text) if kind == "image/png" else text)
                for kind, text in outcome.outputs
            ]
            outcome = replace(outcome, outputs=shown)
        room -= sum(len(content) for _, content in outcome.outputs)
        if stop is not None:
            outcome = replace(run.cells[place], outputs=outcome.outputs)
        run.cells[place], run.reached = outcome, max(run.reached, place + 1)


def _run_probe(session: Session, probe: Probe, outcomes: list[Outcome]) -> None:
    session.allow(probe.seconds)
    try:
        ready = session.request(
            "select",
            name=probe.name,
            probe=probe.caller,
            replacement=probe.replacement,
            forbid=list(probe.forbid),
            given_modules=list(probe.given_modules),
        )
        if ready.get("watched") is True:
            session.allow(WATCHED_FACTOR * probe.seconds)
        for inputs in probe.inputs:
            reply = ready if "failure" in ready else session.request("call", inputs=inputs)
            outcomes.append(Outcome.from_reply(reply, 0, session.refusals()))
    except Stopped as cause:
        outcomes += [_stopped(session, cause)] * (len(probe.inputs) - len(outcomes))
        raise


def _give_up(run: Run, steps: Sequence[Step], probes: Sequence[Probe]) -> None:
    """Keep what has been run, and count the rest as stopped."""
    late = Outcome(failure=Failure.STOPPED, message=TOO_LATE)
    run.cells |= {place: late for place in range(run.reached, len(steps)) if steps[place].source}
    run.calls += [[] for _ in probes[len(run.calls) :]]
    for probe, outcomes in zip(probes, run.calls, strict=True):
        outcomes += [late] * (len(probe.inputs) - len(outcomes))


def run_notebook(
    launcher: Launcher,
    files: Files,
    steps: Sequence[Step],
    probes: Sequence[Probe] = (),
    stops: Mapping[int, int] | None = None,
    keep: Path | None = None,
) -> Run:
    """Run `steps` and then `probes` beside a copy of `files`.

    `stops` comes from an earlier run of the same steps. The working folder is moved to `keep`.
    """
    run = Run({place: Outcome() for place in range(len(steps))}, [], dict(stops or {}))
    cells_done = exact = False
    while not cells_done or len(run.calls) < len(probes):
        try:
            with _sandbox(launcher, files, keep, exact) as session:
                _run_cells(session, steps, run)
                cells_done = True
                for probe in probes[len(run.calls) :]:
                    run.calls.append([])
                    _run_probe(session, probe, run.calls[-1])
        except Stopped:
            continue
        except PastDeadline:
            _give_up(run, steps, probes)
            break
        except DiskOverrun:
            cells_done, exact, run.calls = False, True, []
    return run
