"""Find the lost points that may be the grader's doing, and not the student's."""

from collections.abc import Iterator, Sequence

from autograder.authoring.master import Role
from autograder.intake.digests import work_beside
from autograder.judging.running import Executed
from autograder.results import cell_key
from autograder.sandbox.refusals import Refusal, Refused

BESIDE = "the answer cell is untouched, but there is other work beside it"
ABSENT = "the whole exercise is missing from the notebook, which may be an earlier release"


def _clearest(refusals: Sequence[Refusal], work: str) -> str:
    kinds = list(Refused)
    return min(refusals, key=lambda r: (kinds.index(r.kind), not r.detail)).in_words(work)


def doubts(
    executed: Sequence[Executed], exercises: Sequence[str], work: str
) -> Iterator[tuple[str, str]]:
    """Each test whose loss would need a person, with the reason. `work` is the student's code."""
    carried: list[Refusal] = []  # from the cells so far, on which any later answer may rest
    from_tests: list[Refusal] = []
    for done in executed:
        calls = dict(zip(exercises, done.run.calls, strict=True))
        answers: list[int] = []  # those that the next test is for
        is_tested = False
        for place, placed in enumerate(done.layout.cells):
            slot, outcome = placed.slot, done.run.cells[place]
            # What the solution was refused too did it no harm.
            usual = done.keys[place].refusals if placed.is_untouched else ()
            refused = [refusal for refusal in outcome.refusals if refusal not in usual]
            if slot and slot.role is Role.ANSWER and slot.cell_type == "code":
                answers, is_tested = [place] if is_tested else [*answers, place], False
            if not slot or slot.role is not Role.TEST:
                carried += refused
                continue
            is_tested, key = True, cell_key(done.master.name, slot.grade_id or "")
            own = [
                r for call in calls.get(slot.grade_id or "", ()) for r in call.refusals
            ] + refused
            inherited = carried + (from_tests if outcome.exception == "NameError" else [])
            from_tests += refused
            blank = [at for at in answers if done.layout.cells[at].is_blank]
            if placed.deleted and answers and all(done.layout.cells[at].deleted for at in answers):
                yield key, ABSENT
            elif any(work_beside(done.layout, at) for at in blank):
                yield key, BESIDE
            elif (own or inherited) and not (answers and blank == answers):
                yield key, _clearest(own or inherited, work)
