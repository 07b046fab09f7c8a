"""Make small automatic changes to a solution, and see whether the checks catch them."""

import ast
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autograder.authoring.sources import solution_regions
from autograder.judging.criteria import probe_for, trials_of
from autograder.judging.key import Grader
from autograder.preparation.references import public_seconds, run_on_key
from probbook.selfcheck import edits
from probbook.selfcheck.packing import unpack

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


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in OPERATORS:
            yield edits.changed(node, op=OPERATORS[type(op)]())
        case ast.Compare(ops=[op, *rest]):
            yield edits.changed(node, ops=[OPERATORS[type(op)](), *rest])
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            yield inner
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield edits.changed(node, attr=OPPOSITES[name])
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


@dataclass(frozen=True)
class Fate:
    loses_points: bool
    fails_selfcheck: bool


def fates(grader: Grader, name: str, sources: Mapping[str, str]) -> dict[str, Fate]:
    """How each of these answers to one exercise does, in marking and in the self-check."""
    assignment, reference = grader.assignment, grader.key.references[name]
    exercise = assignment.exercises[name]
    public = unpack(reference.selfcheck, with_code=False).examples
    limits = assignment.seconds(name), public_seconds(assignment, name, len(public))
    failed = []
    for examples, seconds in zip((reference.marked, public), limits, strict=True):
        probes = [probe_for(exercise, examples, seconds, source) for source in sources.values()]
        replies = run_on_key(assignment, grader.launcher, probes)
        trials = (trials_of(exercise, examples, calls) for calls in replies)
        failed.append([any(trial.problem for trial in each) for each in trials])
    return dict(zip(sources, map(Fate, *failed), strict=True))


def try_mutants(grader: Grader, name: str) -> dict[str, Fate]:
    return fates(grader, name, mutants_of(grader.assignment.solution(name)))
