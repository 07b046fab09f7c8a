"""Put exercises on the page. Scripts turn this markup into forms; print takes it as it is."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from booktools.myst import split_options
from booktools.practice.pages import CHECKS_SLOT
from booktools.practice.questions import KINDS, Answer, Question, read_question


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


class ChecksDirective(SphinxDirective):
    """The page shows none of it. `pages` fills its slot, from the whole exercise."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        return [_html(CHECKS_SLOT)]


class QuestionDirective(SphinxDirective):
    """It has no `option_spec`, since MyST would read a hint as YAML."""

    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def _wrap(self, tag: str, attributes: str, text: str) -> list[nodes.Node]:
        words, _ = self.state.inline_text(text, self.lineno)
        return [_html(f"<{tag} {attributes}>"), nodes.inline("", "", *words), _html(f"</{tag}>")]

    def _answer(self, question: Question, answer: Answer) -> list[nodes.Node]:
        data = " data-right" * answer.right
        if question.kind == "number":
            data += f' data-value="{answer.value!r}" data-margin="{question.margin(answer)!r}"'
        option = self._wrap("span", 'class="option"', answer.text) * (question.kind == "choice")
        reply = self._wrap("p", 'class="reply" hidden', answer.reply)
        return [_html(f"<li{data}>"), *option, *reply, _html("</li>")]

    def run(self) -> list[nodes.Node]:
        options, body = split_options("\n".join(self.content))
        question = read_question(self.name, "".join(self.arguments), options, body)
        within = "" if question.within is None else f' data-within="{question.within:g}"'
        parts = [
            _html(f'<div class="question" data-kind="{question.kind}"{within}>'),
            *self._wrap("p", 'class="prompt"', question.prompt),
            _html(f'<ol class="answers" type="a"{" hidden" * (question.kind == "number")}>'),
            *(node for answer in question.answers for node in self._answer(question, answer)),
            _html("</ol>"),
            *self._wrap("p", 'class="question-hint" hidden', question.hint),
            _html("</div>"),
        ]
        return [nodes.container("", *parts)]


def setup(app: Sphinx) -> None:
    app.add_directive("checks", ChecksDirective)
    for kind in KINDS:
        app.add_directive(kind, QuestionDirective)
