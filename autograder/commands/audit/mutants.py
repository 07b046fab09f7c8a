"""Make small automatic changes to a solution, and see whether the checks catch them."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator

from autograder.assignment.assignment import Assignment
from autograder.authoring.sources import solution_regions
from autograder.commands.audit.trials import run_on_key
from autograder.judging.criteria import judge, measured, probe_for, score_of
from autograder.preparation.solving import values_of
from autograder.sandbox.launcher import Launcher

OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult, ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult, ast.MatMult: ast.Mult,
    ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.And: ast.Or, ast.Or: ast.And,
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is,
    ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
PAIRS = "sum/mean min/max argmin/argmax minimum/maximum zeros/ones sin/cos any/all tanh/sigmoid"
OPPOSITES = {
    name: other
    for first, second in (pair.split("/") for pair in PAIRS.split())
    for name, other in ((first, second), (second, first))
}
DROPPED_CALLS = {"abs", "exp", "log", "log1p", "sqrt", "sort", "cumsum"}


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in OPERATORS:
            yield _with(node, op=OPERATORS[type(op)]())
        case ast.Compare(ops=[op, *rest]):
            yield _with(node, ops=[OPERATORS[type(op)](), *rest])
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            yield inner
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield _with(node, attr=OPPOSITES[name])
        case ast.Call(func=ast.Attribute(attr=name), args=[inner]) if name in DROPPED_CALLS:
            yield inner
        case ast.Expr(value=ast.Call()) | ast.Assign(targets=[ast.Subscript()]):
            yield ast.Pass()


def mutants_of(solution: str) -> dict[str, str]:
    """The source of each mutant, by a name that says what changed."""
    tree = ast.parse(solution)
    lines = {number for region in solution_regions(solution) for number in region}
    mutants, seen = {}, Counter[str]()
    for parent in list(ast.walk(tree)):
        for field, value in list(ast.iter_fields(parent)):
            for node in value if isinstance(value, list) else [value]:
                for changed in _changes(node) if getattr(node, "lineno", 0) - 1 in lines else ():
                    in_list = isinstance(value, list)
                    swapped = [changed if n is node else n for n in value] if in_list else changed
                    # A bare number says little, so it is named with what surrounds it.
                    by_parent = isinstance(node, ast.Constant)
                    before = ast.unparse(parent if by_parent else node)
                    setattr(parent, field, swapped)
                    name = f"{before} → {ast.unparse(parent if by_parent else changed)}"
                    seen[name] += 1
                    mutants[name + f" #{seen[name]}" * (seen[name] > 1)] = ast.unparse(tree)
                    setattr(parent, field, value)
    return mutants


def try_mutants(assignment: Assignment, launcher: Launcher, name: str) -> dict[str, bool]:
    """Whether each mutant of the exercise's solution loses points."""
    exercise, mutants = assignment.exercises[name], mutants_of(assignment.solution(name))
    cases, seconds = exercise.draw(0, "marks"), assignment.seconds(name)
    probes = [probe_for(exercise, cases, seconds, source) for source in ["", *mutants.values()]]
    key, *others = run_on_key(assignment, launcher, probes)
    expected = values_of(exercise, cases, key)
    marks = (judge(exercise, cases, measured(exercise, cases, calls), expected) for calls in others)
    return {m: score_of(c) < exercise.points for m, c in zip(mutants, marks, strict=True)}
