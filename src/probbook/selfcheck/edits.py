"""The small changes to code that most often turn a slip into a right answer."""

import ast
import copy
from collections.abc import Iterator, Sequence
from typing import Any

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.MatMult, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv, ast.Sub],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
FAMILIES = (
    "sum mean prod", "min max", "amin amax", "argmin argmax", "minimum maximum",
    "zeros ones", "zeros_like ones_like", "sin cos", "any all", "tanh sigmoid relu",
    "std var", "mean median", "log log2 log10 log1p", "exp expm1", "floor ceil",
    "tril triu", "cumsum cumprod", "softmax log_softmax", "inv pinv", "eig eigh",
    "cdf sf pdf", "logcdf logsf logpdf", "pdf logpdf", "dot outer", "sort argsort",
    "repeat tile", "repeat repeat_interleave", "float32 float64", "int float",
    "sum nansum", "mean nanmean", "hstack vstack", "left right", "gamma gammaln",
)  # fmt: skip
RELATIVES: dict[str, list[str]] = {}
for _family in map(str.split, FAMILIES):
    for _name in _family:
        RELATIVES.setdefault(_name, []).extend(n for n in _family if n != _name)
# Something left out around a value, which `_` stands for.
WRAPPERS = [
    ast.parse(text, mode="eval").body
    for text in (
        "_.T", "-_", "_ + 1", "_ - 1", "2 * _", "_ / 2", "_ ** 2", "_ ** 0.5", "1 - _",
        "1 / _", "abs(_)", "_numpy.log(_)", "_numpy.exp(_)", "_[:, None]", "_[::-1]",
        "sorted(_)", "_.copy()", "_.astype(float)", "_.sum()", "_.diagonal()",
        "_numpy.maximum(_, 0)", "_numpy.linalg.inv(_)", "_ / _.sum(-1, keepdims=True)",
        "_ - _.max(-1, keepdims=True)",
    )
]  # fmt: skip
TINY = 1e-4


def changed(node: ast.AST, **fields: Any) -> Any:
    """A shallow copy of `node` with some fields replaced."""
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def is_tiny(node: ast.AST) -> bool:
    """Whether `node` is a literal of the size that people add to be safe."""
    value = node.value if isinstance(node, ast.Constant) else None
    return isinstance(value, float) and 0 < value <= TINY


def _constants(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [
            value + 1,
            value - 1,
            *[-1] * (value == 1),
            *[100 * value] * (value >= 10),
        ]
    if isinstance(value, float):
        if 0 < value <= 100 * TINY:
            return [0.0, value * 1e-6]
        return [2 * value, value / 2, value + 1, value - 1]
    return RELATIVES.get(value, []) if isinstance(value, str) else []


def _calls(node: ast.Call) -> Iterator[ast.AST]:
    yield from node.args[:1]
    if isinstance(node.func, ast.Attribute):
        yield node.func.value
    for place in range(len(node.args) - 1):
        args = list(node.args)
        args[place : place + 2] = args[place + 1], args[place]
        yield changed(node, args=args)
    for keyword in node.keywords:
        yield changed(node, keywords=[k for k in node.keywords if k is not keyword])
    name = getattr(node.func, "attr", "")
    extras: list[tuple[str, Any]] = []
    if name in ("sum", "mean", "max", "min", "var", "std", "argmax", "cumsum", "prod"):
        extras += [("axis", 0), ("axis", -1), ("keepdims", True)]
    if name in ("var", "std", "cov"):
        extras += [("ddof", 0), ("ddof", 1), ("rowvar", False)]
    if name == "searchsorted":
        extras += [("side", "right")]
    if name in ("sort", "argsort"):
        extras += [("stable", True)]
    for key, value in extras:
        if all(keyword.arg != key for keyword in node.keywords):
            extra = ast.keyword(key, ast.Constant(value))
            yield changed(node, keywords=[*node.keywords, extra])


def corrections(node: ast.AST) -> Iterator[ast.AST]:
    """What `node` may have meant: another operator, constant or call, or less."""
    match node:
        case ast.BinOp(left=left, op=op, right=right):
            yield from (changed(node, op=new()) for new in OPERATORS.get(type(op), ()))
            yield from (left, right)
            if not isinstance(op, ast.Add | ast.Mult | ast.Pow):
                yield changed(node, left=right, right=left)
            if isinstance(left, ast.BinOp) and not isinstance(op, ast.Pow):
                inner = changed(node, left=left.right)  # brackets were forgotten
                yield changed(left, right=inner)
            if isinstance(right, ast.BinOp) and not isinstance(right.op, ast.Pow):
                yield changed(right, left=changed(node, right=right.left))
        case ast.BoolOp(op=op, values=values):
            yield changed(node, op=OPERATORS[type(op)][0]())
            yield from values
        case ast.Compare(ops=[op, *rest]):
            for new in OPERATORS.get(type(op), ()):
                yield changed(node, ops=[new(), *rest])
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            yield inner
        case ast.Constant(value=value):
            yield from map(ast.Constant, _constants(value))
        case ast.Attribute(attr=name):
            yield from (changed(node, attr=other) for other in RELATIVES.get(name, ()))
        case ast.Name(id=name, ctx=ast.Load()):
            yield from (changed(node, id=other) for other in RELATIVES.get(name, ()))
        case ast.Call():
            yield from _calls(node)
        case ast.Tuple(elts=[first, second]):
            yield changed(node, elts=[second, first])
        case ast.Subscript(value=ast.Attribute(attr=name)) if name.endswith("_"):
            pass  # NumPy would read a bare `np.c_` as an endless list
        case ast.Subscript(value=whole, ctx=ast.Load()):
            yield whole
        case ast.IfExp(body=body, orelse=orelse):
            yield from (body, orelse)
        case ast.AugAssign(target=target, op=op, value=value):
            yield from (changed(node, op=new()) for new in OPERATORS.get(type(op), ()))
            yield ast.Assign([target], value)
            yield ast.Pass()
        case ast.Assign(targets=[ast.Name() | ast.Subscript() as target], value=value):
            yield ast.AugAssign(target, ast.Add(), value)
            yield ast.Pass()
        case ast.If(test=test):
            yield changed(node, test=ast.BoolOp(ast.And(), [test, ast.Constant(False)]))
        case ast.Expr(value=ast.Call()) | ast.Break() | ast.Continue():
            yield ast.Pass()


def _is_value(node: ast.AST) -> bool:
    kinds = (ast.Name, ast.BinOp, ast.Call, ast.Subscript)
    return isinstance(node, kinds) and not isinstance(
        getattr(node, "ctx", 0), ast.Store
    )


def substitutions(node: ast.AST, names: Sequence[str]) -> Iterator[ast.AST]:
    """Another of the function's variables, in place of a variable or a number."""
    if isinstance(node, ast.Name):
        fits = _is_value(node) and node.id in names
    else:
        fits = isinstance(node, ast.Constant) and type(node.value) in (int, float)
    if fits:
        others = (name for name in names if name != getattr(node, "id", None))
        yield from (ast.Name(name, ast.Load()) for name in others)


def _filled(template: Any, node: ast.AST) -> Any:
    if isinstance(template, list):
        return [_filled(item, node) for item in template]
    if isinstance(template, ast.Name) and template.id == "_":
        return node
    if not isinstance(template, ast.expr):
        return template
    fields = {key: _filled(value, node) for key, value in ast.iter_fields(template)}
    return type(template)(**fields)


def additions(node: ast.AST, names: Sequence[str]) -> Iterator[ast.AST]:
    """`node` with a step that may have been left out, such as a transpose or a root."""
    if _is_value(node) and (not isinstance(node, ast.Name) or node.id in names):
        yield from (_filled(template, node) for template in WRAPPERS)


def terms(node: ast.AST, names: Sequence[str]) -> Iterator[ast.AST]:
    """A statement whose value gains a term or a factor from one of the variables."""
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
        for name in names:
            for op in (ast.Add(), ast.Sub(), ast.Mult(), ast.Div()):
                value = ast.BinOp(node.value, op, ast.Name(name, ast.Load()))
                yield changed(node, value=value)
            count = ast.Call(
                ast.Name("len", ast.Load()), [ast.Name(name, ast.Load())], []
            )
            for op in (ast.Mult(), ast.Div()):
                yield changed(node, value=ast.BinOp(node.value, op, count))
