"""Read a `{checks}` block. It is parsed and not run, since its pieces travel on as source."""

import ast
from dataclasses import dataclass, field

from autograder.authoring.sources import edited
from autograder.errors import CourseError
from booktools.practice.errors import ExerciseError

OPTIONS = {"compare", "probe", "measure", "forbid", "outputs"}


@dataclass(frozen=True)
class Case:
    """An example, with its inputs and any stated result as source."""

    title: str
    inputs: dict[str, str]
    expected: str | None


@dataclass
class Checks:
    """Mistakes and alternatives are whole answers, by their reply or description."""

    setup: list[str] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    hint: str = ""
    mistakes: dict[str, str] = field(default_factory=dict)
    alternatives: dict[str, str] = field(default_factory=dict)
    equivalents: dict[str, str] = field(default_factory=dict)


def _add(answers: dict[str, str], words: str, source: str) -> None:
    if words in answers:
        raise ExerciseError(f"“{words}” is there twice")
    answers[words] = source


def _read_statement(checks: Checks, node: ast.stmt, name: str, solution: str) -> bool:
    """Record `node` if it is one of the block's own calls."""
    answers = {"mistake": checks.mistakes, "alternative": checks.alternatives}
    match node:
        case (
            ast.FunctionDef(decorator_list=[ast.Call(ast.Name(kind), [words])])
            | ast.ClassDef(decorator_list=[ast.Call(ast.Name(kind), [words])])
        ) if kind in answers:
            node.decorator_list = []
            alias = "" if node.name == name else f"\n{name} = {node.name}"
            source = f"{solution}\n\n{ast.unparse(node)}{alias}"
            _add(answers[kind], ast.literal_eval(words), source)
        case ast.Expr(ast.Call(ast.Name(kind), [words, edits])) if kind in answers:
            _add(answers[kind], ast.literal_eval(words), edited(solution, ast.literal_eval(edits)))
        case ast.Expr(ast.Call(ast.Name("example"), [title], keywords)):
            inputs = {str(word.arg): ast.unparse(word.value) for word in keywords}
            expected = inputs.pop("expected", None)
            checks.cases.append(Case(ast.literal_eval(title), inputs, expected))
        case ast.Expr(ast.Call(ast.Name("options"), [], keywords)):
            checks.options |= {str(word.arg): ast.unparse(word.value) for word in keywords}
        case ast.Expr(ast.Call(ast.Name("hint"), [words])):
            checks.hint = ast.literal_eval(words)
        case ast.Expr(ast.Call(ast.Name("equivalent"), [mutant, reason])):
            _add(checks.equivalents, ast.literal_eval(mutant), ast.literal_eval(reason))
        case _:
            return False
    return True


def read_checks(text: str, name: str, solution: str) -> Checks:
    """`name` is what the reader writes, and `solution` the text that edits apply to."""
    checks = Checks()
    for node in ast.parse(text).body:
        try:
            if not _read_statement(checks, node, name, solution):
                checks.setup.append(ast.unparse(node))
        except (CourseError, ValueError) as error:
            raise ExerciseError(f"{text.splitlines()[node.lineno - 1]}: {error}") from None
    if unknown := set(checks.options) - OPTIONS:
        raise ExerciseError(f"options() takes {', '.join(sorted(OPTIONS))}, not {min(unknown)}")
    if not (checks.cases and checks.hint):
        raise ExerciseError("{checks} needs an example() and a hint()")
    return checks
