"""Call an answer on one set of inputs."""

import copy
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from probbook.selfcheck.comparison import Close
from probbook.selfcheck.forbidden import forbidding
from probbook.selfcheck.plain import plain

Function = Callable[..., Any]
# Inputs of these names are not passed on. Each asks for a rule to be enforced.
REPEAT, UNCHANGED = "(repeat)", "(unchanged)"


class RuleError(Exception):
    """An answer broke a rule about how it works, whatever it returned."""

    advice = ""


class IgnoredGeneratorError(RuleError):
    """An answer's random numbers do not come from the generator that it was given."""

    advice = (
        "The random numbers must all come from the generator that is passed in: the "
        "same generator has to give the same result, and another generator another."
    )


class ChangedInputError(RuleError):
    """An answer wrote into one of its arguments."""

    advice = (
        "Your code changes an argument, which its caller still needs. Work on a copy."
    )


ADVICE = {rule.__name__: rule.advice for rule in RuleError.__subclasses__()}


def _require_unchanged(before: Mapping[str, Any], after: Mapping[str, Any]) -> None:
    for name, value in before.items():
        if isinstance(value, np.ndarray | list | dict | tuple):
            try:
                np.testing.assert_equal(after[name], value)
            except AssertionError:
                advice = ChangedInputError.advice.replace("an argument", f"`{name}`")
                raise ChangedInputError(advice) from None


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
    takes the answer and then the inputs, and does the calling itself.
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
            if UNCHANGED in inputs:
                _require_unchanged(given, arguments)
            return plain(result)

    given = arguments_of(inputs)
    result = call(given)
    if REPEAT in inputs:
        others = {
            name: np.random.default_rng(copy.deepcopy(value).integers(2**62))
            for name, value in given.items()
            if isinstance(value, np.random.Generator)
        }
        differs = Close().difference
        if differs(call(given), result) or not differs(call(given | others), result):
            raise IgnoredGeneratorError(IgnoredGeneratorError.advice)
    return result


def public(inputs: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the inputs, such as held-out labels, whose names start with `_`."""
    return {name: value for name, value in inputs.items() if not name.startswith("_")}


def arguments_of(inputs: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs that the answer or its probe receives."""
    return {
        name: value
        for name, value in public(inputs).items()
        if name not in (REPEAT, UNCHANGED)
    }
