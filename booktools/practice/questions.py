"""The parts of a paper exercise: `{number}` and `{choice}`."""

import math
import re
from dataclasses import dataclass
from itertools import combinations

from booktools.practice.errors import ExerciseError

KINDS = ("number", "choice")
ITEM = re.compile(r"^- \[([ xX])\] ", re.MULTILINE)
THREE_FIGURES = 0.005  # the most that rounding to three significant figures can cost


@dataclass(frozen=True)
class Answer:
    """A right or a likely wrong answer, and what the page says to a reader who gives it."""

    right: bool
    text: str
    reply: str

    @property
    def value(self) -> float:
        try:
            return float(eval(self.text, dict(vars(math))))
        except Exception as error:
            raise ExerciseError(f"“{self.text}” is not a Python number: {error}") from None


@dataclass(frozen=True)
class Question:
    kind: str
    prompt: str
    answers: tuple[Answer, ...]
    hint: str
    within: float | None

    def margin(self, answer: Answer) -> float:
        """How far a reader's number may lie from this answer. A whole number is exact."""
        if self.within is not None:
            return self.within
        return 0 if re.fullmatch(r"-?\d+", answer.text) else THREE_FIGURES * abs(answer.value)


def _validate(question: Question) -> None:
    right = [answer for answer in question.answers if answer.right]
    wrong = [answer for answer in question.answers if not answer.right]
    if not (question.prompt and right and wrong):
        raise ExerciseError("it needs a question, a right answer `- [x]` and a wrong one `- [ ]`")
    for answer in wrong:
        if not answer.reply:
            raise ExerciseError(f"the wrong answer “{answer.text}” needs `=> a reply`")
    if question.kind == "choice":
        return
    if len(right) > 1 or not question.hint:
        raise ExerciseError("a number has one right answer, and a `:hint:` for unforeseen ones")
    for one, other in combinations(question.answers, 2):
        if abs(one.value - other.value) <= question.margin(one) + question.margin(other):
            raise ExerciseError(f"“{one.text}” and “{other.text}” are too close to tell apart")


def read_question(kind: str, prompt: str, options: dict[str, str], body: str) -> Question:
    """The prompt may run on into the body, up to the first answer."""
    if unknown := set(options) - {"hint", "within"}:
        raise ExerciseError(f"{{{kind}}} has no option :{min(unknown)}:")
    more, *items = ITEM.split(body)
    answers = []
    for mark, item in zip(items[::2], items[1::2], strict=True):
        text, _, reply = " ".join(item.split()).partition(" => ")
        answers.append(Answer(mark != " ", text, reply))
    within = Answer(True, options["within"], "").value if "within" in options else None
    prompt = " ".join(f"{prompt} {more}".split())
    question = Question(kind, prompt, tuple(answers), options.get("hint", ""), within)
    try:
        _validate(question)
    except ExerciseError as error:
        raise ExerciseError(f"{{{kind}}} {prompt[:40]}: {error}") from None
    return question
