"""Call an answer on one set of inputs."""

import copy
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from probbook.selfcheck.comparison import Close
from probbook.selfcheck.forbidden import forbidding
from probbook.selfcheck.plain import plain
from probbook.selfcheck.randomness import watching

Function = Callable[..., Any]
# Inputs of these names are not passed on. Each asks for a rule to be enforced.
REPEAT, UNCHANGED = "(repeat)", "(unchanged)"
# A rule can be broken in a branch that its own examples never reach, so the others are
# watched too. There the result is kept, since it earns its points if it is right.
WATCHED = "(watched)"


class RuleError(Exception):
    """An answer broke a rule about how it works, whatever it returned."""

    advice = ""


class IgnoredGeneratorError(RuleError):
    """An answer's random numbers do not come from the generator that it was given."""

    advice = (
        "The random numbers must all come from the generator that is passed in, and "
        "none from the functions of `np.random` or `random`, or from a new one: "
        "the same generator has to give the same result, and another generator another."
    )


class ChangedInputError(RuleError):
    """An answer wrote into one of its arguments."""

    advice = (
        "Your code changes an argument, which its caller still needs. Work on a copy."
    )


ADVICE = {rule.__name__: rule.advice for rule in RuleError.__subclasses__()}
ENFORCED_BY = {
    IgnoredGeneratorError.__name__: REPEAT,
    ChangedInputError.__name__: UNCHANGED,
}


def _changed(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    for name, value in before.items():
        if isinstance(value, np.ndarray | list | dict | tuple):
            try:
                np.testing.assert_equal(after[name], value)
            except AssertionError:
                yield name


def unwrapped(result: Any) -> tuple[Any, str]:
    """What an answer returned, and the name of any rule that it broke on the way."""
    if isinstance(result, dict) and len(result) == 1:
        for rule in ADVICE:
            if f"({rule})" in result:
                return result[f"({rule})"], rule
    return result, ""


def _wrapped(result: Any, rule: type[RuleError]) -> dict[str, Any]:
    return {f"({rule.__name__})": unwrapped(result)[0]}


class _Repeated(Close):
    accepts = Close.accepts  # as it is now: a notebook's code may replace it later


def _from_the_generator(call: Function, given: dict[str, Any], repeat: bool) -> Any:
    """The result of a call that must take all its random numbers from its inputs.

    It is always made twice, which also shows a generator that was made beforehand. An
    import can touch the global state, so the first call alone may prove nothing.
    """
    modules = len(sys.modules)
    with watching() as first:
        result = call(given)
    if first.used_global and len(sys.modules) == modules and not repeat:
        return _wrapped(result, IgnoredGeneratorError)
    differs = _Repeated().difference
    with watching() as second:
        is_foreign = bool(differs(call(given), result))
    is_foreign |= second.used_global
    if not is_foreign and (repeat or second.seeds):
        others = {
            name: np.random.default_rng(copy.deepcopy(value).integers(2**62))
            for name, value in given.items()
            if isinstance(value, np.random.Generator)
        }
        with watching() as third:
            is_foreign = not differs(call(given | others), result) and repeat
        is_foreign |= bool(second.seeds) and second.seeds == third.seeds
    if is_foreign and repeat:
        raise IgnoredGeneratorError(IgnoredGeneratorError.advice)
    return _wrapped(result, IgnoredGeneratorError) if is_foreign else result


def attempt(
    answer: Function,
    inputs: Mapping[str, Any],
    probe: Function | None = None,
    forbid: Sequence[str] = (),
    on_float_error: Callable[[str, int], None] | None = None,
    given_modules: Sequence[str] = (),
) -> Any:
    """Return, as plain data, what `answer` gives for a copy of `inputs`.

    Inputs are passed by position, so an answer may rename its parameters. A `probe`
    takes the answer and then the inputs, and does the calling itself. A result
    may carry a broken rule with it: see `unwrapped`.
    """

    def call(given: dict[str, Any]) -> Any:
        arguments = copy.deepcopy(given)
        floats = np.errstate(all="ignore")
        if on_float_error:
            floats = np.errstate(all="call", call=on_float_error)
        with warnings.catch_warnings(), floats:
            warnings.simplefilter("ignore")
            with forbidding(forbid, answer, given_modules):
                if probe is None:
                    result = answer(*arguments.values())
                else:
                    result = probe(answer, **arguments)
            if UNCHANGED in inputs or WATCHED in inputs:
                for name in _changed(given, arguments):
                    if UNCHANGED not in inputs:
                        return _wrapped(plain(result), ChangedInputError)
                    advice = ChangedInputError.advice
                    raise ChangedInputError(advice.replace("an argument", f"`{name}`"))
            return plain(result)

    given = arguments_of(inputs)
    has_generator = any(isinstance(v, np.random.Generator) for v in given.values())
    # A probe may keep a generator for itself, unless the criterion says otherwise.
    if REPEAT in inputs or (has_generator and probe is None):
        return _from_the_generator(call, given, REPEAT in inputs)
    return call(given)


def public(inputs: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the inputs, such as held-out labels, whose names start with `_`."""
    return {name: value for name, value in inputs.items() if not name.startswith("_")}


def arguments_of(inputs: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs that the answer or its probe receives."""
    return {
        name: value
        for name, value in public(inputs).items()
        if name not in (REPEAT, UNCHANGED, WATCHED)
    }
