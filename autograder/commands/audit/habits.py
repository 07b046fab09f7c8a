"""Give a solution the habits that students bring, and note those that cost nothing."""

import ast
from collections.abc import Callable, Iterator

import numpy as np

from autograder.commands.audit.mutants import fates
from autograder.judging.key import Grader

EPSILON = 1e-12
FACTORISING = {"inv", "solve", "cholesky", "slogdet"}
JITTER = """
def _jittered(matrix):
    import numpy
    return matrix + 1e-10 * numpy.eye(matrix.shape[-1])
"""


def _plus_epsilon(node: ast.expr) -> ast.expr:
    return ast.BinOp(node, ast.Add(), ast.Constant(EPSILON))


def _called(node: ast.AST) -> str:
    function = node.func if isinstance(node, ast.Call) and node.args else None
    return getattr(function, "attr", getattr(function, "id", ""))


def _in_logarithm(node: ast.AST) -> None:
    if isinstance(node, ast.Call) and _called(node) in ("log", "log2"):
        node.args[0] = _plus_epsilon(node.args[0])


def _in_denominator(node: ast.AST) -> None:
    match node:
        case ast.BinOp(op=ast.Div(), right=right) if not isinstance(right, ast.Constant):
            if _called(right) != "len":
                node.right = _plus_epsilon(right)


def _on_diagonal(node: ast.AST) -> None:
    if isinstance(node, ast.Call) and _called(node) in FACTORISING:
        node.args[0] = ast.Call(ast.Name("_jittered", ast.Load()), node.args[:1], [])


HABITS: dict[str, Callable[[ast.AST], None]] = {
    "1e-12 added inside each logarithm": _in_logarithm,
    "1e-12 added to each denominator": _in_denominator,
    "1e-10 added to the diagonal of each matrix that is factorised": _on_diagonal,
}


def with_habits(solution: str) -> dict[str, str]:
    """The solution with each habit for which it has a place."""
    sources = {}
    for habit, apply in HABITS.items():
        tree = ast.parse(solution)
        before = ast.unparse(tree)
        for node in list(ast.walk(tree)):
            apply(node)
        if (after := ast.unparse(tree)) != before:
            sources[habit] = JITTER + after
    return sources


def _free_habits(grader: Grader, name: str) -> Iterator[str]:
    assignment = grader.assignment
    for habit, fate in fates(grader, name, with_habits(assignment.solution(name))).items():
        if not fate.loses_points:
            yield habit
    inputs = (value for case in assignment.marked_cases[name] for value in case.inputs.values())
    is_random = any(isinstance(value, np.random.Generator) for value in inputs)
    if is_random and not any(c.repeatable for c in assignment.exercises[name].criteria):
        yield "ignoring the generator (no criterion is repeatable)"


def free_habits(grader: Grader, name: str) -> list[str]:
    return list(_free_habits(grader, name))
