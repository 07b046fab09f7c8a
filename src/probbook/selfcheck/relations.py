"""Say how wrong numbers relate to the right ones, if one relation holds for all."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from probbook._arrays import Array
from probbook.selfcheck.comparison import Close, numbers_in

# A relation is claimed only on this many different numbers, besides any that it fits.
EVIDENCE = 2
ONE_SIDED = 10  # calls that err the same way, before that is more than chance
SAME_PLACE = 5  # calls that err in the same part of an array, likewise
# A property of the failures is named if it would fit by chance at most this often.
COINCIDENCE = 1e-3
ONE_WAY = "and never the other way"
CONSTANTS = {
    "π": math.pi,
    "2π": math.tau,
    "√2": math.sqrt(2),
    "√π": math.sqrt(math.pi),
    "√(2π)": math.sqrt(math.tau),
    "log 2": math.log(2),
    "log 10": math.log(10),
    "log(2)/2": math.log(2) / 2,
    "log(π)/2": math.log(math.pi) / 2,
    "log(2π)": math.log(math.tau),
    "log(2π)/2": math.log(math.tau) / 2,
    "180/π": 180 / math.pi,
}
# How to get the wrong result from the right one.
MAPS: dict[str, Callable[[Array], Any]] = {
    "has the wrong sign": np.negative,
    "is 1 minus the right one": lambda right: 1 - right,
    "is the transpose of the right one": np.transpose,
    "has its last two axes swapped": lambda right: np.swapaxes(right, -1, -2),
    "is in reverse order": lambda right: right[::-1],
    "is in reverse order along its last axis": lambda right: right[..., ::-1],
    "is the logarithm of the right one": np.log,
    "is the exponential of the right one: return the logarithm": np.exp,
    "is the square of the right one": np.square,
    "is the square root of the right one": np.sqrt,
    "is the reciprocal of the right one": np.reciprocal,
    "is the matrix inverse of the right one": np.linalg.inv,
    "has lost its sign: it is the absolute value of the right one": np.abs,
    "has its negative entries replaced by 0": lambda right: np.maximum(right, 0),
    "is cut down to whole numbers, as in an array of integers": np.trunc,
    "is the sum of the entries that it should return": np.sum,
    "is the mean of the entries that it should return": np.mean,
    "is only the diagonal of the right one": np.diagonal,
    "is right on the diagonal, and 0 off it": lambda right: np.diag(right.diagonal()),
    "lacks its last entry": lambda right: right[:-1],
    "lacks its first entry": lambda right: right[1:],
}
# How to get the right result from the wrong one.
MENDS: dict[str, Callable[[Array], Any]] = {
    "still has to be summed": np.sum,
    "still has to be averaged": np.mean,
    "has an extra entry at the end": lambda got: got[:-1],
    "has an extra entry at the start": lambda got: got[1:],
    "is not normalised: it does not sum to 1": lambda got: got / got.sum(),
    "is not normalised: its rows do not sum to 1": (
        lambda got: got / got.sum(axis=-1, keepdims=True)
    ),
    "is not normalised: its columns do not sum to 1": lambda got: got / got.sum(axis=0),
    "is not normalised: its exponentials do not sum to 1": (
        lambda got: got - np.logaddexp.reduce(got, axis=-1, keepdims=True)
    ),
}
TERMS: dict[str, Callable[[Array], Any]] = {
    "{}": np.positive,
    "log({})": np.log,
    "log({}) / 2": lambda value: np.log(value) / 2,
    "sqrt({})": np.sqrt,
    "{} ** 2": np.square,
    "{}[:, None]": lambda value: value[:, None],
}
ERRORS = {
    "is too high by {}": np.add,
    "is too low by {}": np.subtract,
    "is {} times the right one": np.multiply,
    "is the right one divided by {}": np.divide,
}


@dataclass(frozen=True)
class Pair:
    """One output of one call, beside the right one."""

    got: Array
    right: Array
    compare: Close
    inputs: Mapping[str, Any]

    @property
    def has_right_entry(self) -> bool:
        """Whether any one entry is right."""
        alike = self.got.shape == self.right.shape
        with np.errstate(all="ignore"):
            return alike and bool(self.compare.accepts(self.got, self.right).any())

    def agree(self, first: Any, second: Any) -> bool:
        """Whether two arrays have one shape, and are equal within the tolerance."""
        return np.shape(first) == np.shape(second) and bool(
            self.compare.accepts(np.asarray(first), np.asarray(second)).all()
        )


def _holds(pairs: Sequence[Pair], test: Callable[[Pair], Any]) -> bool:
    try:
        return all(map(test, pairs))
    except (ValueError, IndexError, np.linalg.LinAlgError):  # not for these shapes
        return False


def _variety(pairs: Sequence[Pair]) -> int:
    """The number of different values, other than 0, on the side that has fewer."""
    sides = [[pair.got for pair in pairs], [pair.right for pair in pairs]]
    values = (np.concatenate([a.ravel()[:50] for a in side]) for side in sides)
    return min(len(set(v[np.isfinite(v) & (v != 0)].tolist())) for v in values)


def _number(value: float) -> str:
    for name, constant in CONSTANTS.items():
        if math.isclose(value, constant, rel_tol=1e-5):
            return name
        if math.isclose(value * constant, 1, rel_tol=1e-5):
            return f"1/({name})"
    fraction = Fraction(value).limit_denominator(12)
    exact = abs(fraction.numerator) < 100 and math.isclose(
        value, fraction, rel_tol=1e-5
    )
    return str(fraction) if exact else f"{value:.5g}"


def _quantities(inputs: Mapping[str, Any]) -> dict[str, float]:
    """The sizes and single numbers among the inputs, which a formula may lack."""
    found: dict[str, float] = {}
    for name, value in inputs.items():
        if isinstance(value, int | float | np.number) and not isinstance(value, bool):
            found[name] = float(value)
        elif isinstance(value, list | tuple):
            found[f"len({name})"] = len(value)
        elif isinstance(value, np.ndarray):
            for axis, size in enumerate(value.shape):
                found[f"{name}.shape[{axis}]" if axis else f"len({name})"] = size
    return found


def _scales(pairs: Sequence[Pair]) -> Iterator[tuple[str, Array]]:
    """Expressions in the inputs, each with its value in every call."""
    yield "", np.ones(len(pairs))
    rows = [_quantities(pair.inputs) for pair in pairs]
    for name in rows[0]:
        n = np.array([row.get(name, np.nan) for row in rows])
        if np.isfinite(n).all() and len(set(n)) > 1:
            forms = {
                "{}": n,
                "1 / {}": 1 / n,
                "{0} / ({0} - 1)": n / (n - 1),
                "({0} - 1) / {0}": (n - 1) / n,
                "sqrt({0} / ({0} - 1))": np.sqrt(n / (n - 1)),
                "sqrt(({0} - 1) / {0})": np.sqrt((n - 1) / n),
                "sqrt({})": np.sqrt(n),
                "1 / sqrt({})": 1 / np.sqrt(n),
                "log({})": np.log(n),
            }
            yield from ((f"`{text.format(name)}`", v) for text, v in forms.items())


def _fitted(pair: Pair, undo: np.ufunc) -> float:
    """The factor or the offset, read off the entry that shows it most precisely."""
    usable = np.isfinite(pair.got) & np.isfinite(pair.right)
    got, right = pair.got[usable], pair.right[usable]
    if not got.size:
        return math.nan
    place = np.abs(right).argmax() if undo is np.divide else np.abs(right).argmin()
    return float(undo(got[place], right[place]))


def _scaled_or_shifted(pairs: Sequence[Pair], variety: int) -> tuple[str, bool] | None:
    """The factor or offset in words, and whether its amount is known."""
    for do, undo in ((np.multiply, np.divide), (np.add, np.subtract)):
        each = np.array([_fitted(pair, undo) for pair in pairs])

        def fits(amounts: Array, do: np.ufunc = do) -> bool:
            rows = zip(pairs, amounts, strict=True)
            return all(p.agree(p.got, do(p.right, amount)) for p, amount in rows)

        if not (np.isfinite(each).all() and each.all() and fits(each)):
            continue
        for words, scale in _scales(pairs):
            constant = float(np.median(each / scale))
            if words and len(pairs) < 3 and not math.isclose(abs(constant), 1):
                continue
            if (
                variety > EVIDENCE
                and math.isfinite(constant)
                and fits(constant * scale)
            ):
                size = _number(abs(constant))
                amount = f"{size} × {words}".removeprefix("1 × ") if words else size
                if do is np.add:
                    return (
                        f"is too {'high' if constant > 0 else 'low'} by {amount}",
                        True,
                    )
                return f"is {'−' * (constant < 0)}{amount} times the right one", True
        if variety >= len(pairs) + EVIDENCE:
            fault = "a factor" if do is np.multiply else "an added term"
            return (
                f"is off by {fault} that is the same for every entry of one call",
                False,
            )
    return None


def _lacks(undo: np.ufunc, term: Callable[[Array], Any], name: str, pair: Pair) -> bool:
    value = numbers_in(pair.inputs.get(name))
    return value is not None and pair.agree(pair.got, undo(pair.right, term(value)))


def _by_an_input(pairs: Sequence[Pair]) -> str | None:
    """The error, entry by entry, is a simple function of one input."""
    arrays = [
        n for n, value in pairs[0].inputs.items() if isinstance(value, np.ndarray)
    ]
    for name, (text, term), (words, undo) in product(
        arrays, TERMS.items(), ERRORS.items()
    ):
        if _holds(pairs, partial(_lacks, undo, term, name)):
            return words.format(f"`{text.format(name)}`")
    return None


def _one_sided(pairs: Sequence[Pair]) -> str | None:
    arrays = [array for pair in pairs for array in (pair.got, pair.right)]
    if all(array.ndim and np.array_equal(array, array.round()) for array in arrays):
        return None  # these may be labels or flags, which are neither high nor low
    wrong = [(p.got - p.right)[~p.compare.accepts(p.got, p.right)] for p in pairs]
    signs = set(np.sign(np.concatenate(wrong)).tolist())
    if len(pairs) >= ONE_SIDED and signs in ({1}, {-1}):
        return f"is too {'high' if signs == {1} else 'low'}, {ONE_WAY}"
    return None


def _is_rounded(pairs: Sequence[Pair], decimals: int) -> bool:
    """A round starting value that should have moved a little only looks rounded."""
    if not all(np.array_equal(p.got, p.right.round(decimals)) for p in pairs):
        return False
    digits = np.concatenate([pair.got.ravel() for pair in pairs])
    if len(set(digits[digits != digits.round(decimals - 1)])) < EVIDENCE:
        return False  # numbers that end sooner may be round for another reason
    lost = max(np.nan_to_num(np.abs(p.got - p.right)).max(initial=0) for p in pairs)
    return lost > 0.1 ** (decimals + 1) and not all(map(_is_an_input, pairs))


def _is_an_input(pair: Pair) -> bool:
    arrays = (numbers_in(value) for value in pair.inputs.values())
    return any(a is not None and np.array_equal(a, pair.got) for a in arrays)


def _imprecise(pairs: Sequence[Pair]) -> str | None:
    for decimals in range(9):
        if _is_rounded(pairs, decimals):
            return f"is rounded to {decimals} decimal places: leave it unrounded"
    if not all(np.allclose(p.got, p.right, 1e-3, _dust(p), True) for p in pairs):
        return None
    if all(np.array_equal(p.got, p.got.astype(np.float32), True) for p in pairs):
        return "has only single precision: compute it in float64"
    return (
        "is close to the right one, but not close enough. An added epsilon, a loop "
        "that stops early, an approximation or lost digits can each do that"
    )


def _dust(pair: Pair) -> float:
    return 1e-5 * float(np.abs(pair.right[np.isfinite(pair.right)]).max(initial=1e-4))


def _broken(pairs: Sequence[Pair]) -> str | None:
    """The entries that are wrong all hold one special value."""
    wrong = [~pair.compare.accepts(pair.got, pair.right) for pair in pairs]
    got = np.concatenate([p.got[w] for p, w in zip(pairs, wrong, strict=True)])
    right = np.concatenate([p.right[w] for p, w in zip(pairs, wrong, strict=True)])
    if np.isinf(right).all() and np.isfinite(got).all():
        return (
            "is finite where it should be infinite, as when an epsilon or a clip "
            "keeps a logarithm away from 0"
        )
    if (right == 0).all() and (np.abs(got) < 1e-4).all():
        return "is tiny where it should be exactly 0, as when an epsilon is added"
    if np.isnan(got).all():
        return "is wrong only where it is NaN, as from 0/0, 0 × ∞, ∞ − ∞ or a NaN input"
    if not np.isfinite(got).any() and np.isfinite(right).all():
        return (
            "is wrong only where it is not finite, as from an overflow, a logarithm "
            "of 0, a division by 0 or a special case that returns infinity"
        )
    return None


def _misplaced(pairs: Sequence[Pair]) -> str | None:
    """Only the order is wrong, or only one part of the array."""
    if _holds(pairs, lambda p: p.agree(np.sort(p.got, None), np.sort(p.right, None))):
        return "has the right numbers in the wrong order"
    # An entry that only just passes is no sign that the fault lies elsewhere.
    masks = [
        ~(p.compare.accepts(p.got, p.right) & np.isclose(p.got, p.right, 1e-9, 1e-12))
        for p in pairs
    ]
    if len(masks) < SAME_PLACE:
        return None
    places: dict[str, Callable[[Any], Any]] = {
        "at index 0": lambda wrong: wrong[1:],
        "at its last index": lambda wrong: wrong[:-1],
        "after index 0": lambda wrong: wrong[:1],
        "in its first column": lambda wrong: wrong[:, 1:],
        "in its last column": lambda wrong: wrong[:, :-1],
        "on the diagonal": lambda wrong: wrong[np.eye(*wrong.shape[:2]) == 0],
        "off the diagonal": lambda wrong: wrong.diagonal(),
    }
    for words, rest in places.items():
        try:
            chance = math.prod((1 - rest(m).size / m.size) ** m.sum() for m in masks)
            if chance <= COINCIDENCE and not any(rest(mask).any() for mask in masks):
                return f"is wrong only {words}"
        except (ValueError, IndexError, TypeError, ZeroDivisionError):  # another shape
            continue
    return None


def _mapped(pairs: Sequence[Pair]) -> str | None:
    for words, spoil in MAPS.items():
        if _holds(pairs, partial(_is_map, spoil)):
            return words
    if _holds(pairs, lambda p: p.agree(p.got.ravel(), p.right.ravel())):
        return "has the right numbers in the wrong shape"
    return None


def _is_map(spoil: Callable[[Array], Any], pair: Pair) -> bool:
    return pair.agree(pair.got, spoil(pair.right))


def _is_mended(mend: Callable[[Array], Any], pair: Pair) -> bool:
    return pair.agree(mend(pair.got), pair.right)


def _unfinished(pairs: Sequence[Pair]) -> str | None:
    fitting = (
        w for w, mend in MENDS.items() if _holds(pairs, partial(_is_mended, mend))
    )
    return next(fitting, None)


def _is_turned(pair: Pair) -> bool:
    got, right = pair.got[:50], pair.right[:50]
    return got.ndim == 2 and pair.agree(got @ got.T, right @ right.T)


def _turned(pairs: Sequence[Pair]) -> str | None:
    if _holds(pairs, _is_turned) and any(min(p.right.shape) > 1 for p in pairs):
        return (
            "is in other coordinates: its rows have the right lengths and angles, but "
            "are rotated, reflected or have their entries in another order"
        )
    return None


def _relation(pairs: Sequence[Pair]) -> str | None:
    """The most specific relation that holds."""
    variety = _variety(pairs)
    if any(pair.got.shape != pair.right.shape for pair in pairs):
        return (_mapped(pairs) or _unfinished(pairs)) if variety >= EVIDENCE else None
    if variety < EVIDENCE:
        return _broken(pairs)
    if found := _mapped(pairs) or _broken(pairs):
        return found
    scaled, known = _scaled_or_shifted(pairs, variety) or (None, False)
    if known:
        return scaled
    found = _imprecise(pairs) or _unfinished(pairs) or _by_an_input(pairs)
    return found or scaled or _turned(pairs) or _misplaced(pairs) or _one_sided(pairs)


def relation(pairs: Sequence[Pair]) -> str | None:
    """Finish the sentence "Your result …", if one relation fits every pair.

    >>> import numpy as np
    >>> from probbook.selfcheck import Close
    >>> from probbook.selfcheck.relations import Pair, relation
    >>> right = np.array([1.0, 2.0, 5.0])
    >>> relation([Pair(right + np.log(2), right, Close(), {})])
    'is too high by log 2'
    """
    with np.errstate(all="ignore"):
        return _relation(pairs)
