"""Say what an answer's results show, claiming only what fits every failure.

No code is run here, so the grader can use it on marked inputs too.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from probbook.selfcheck.comparison import AtLeast, AtMost, Close, Comparison, numbers_in
from probbook.selfcheck.examples import Mistake, Raised, Trial
from probbook.selfcheck.relations import COINCIDENCE, ONE_WAY, Pair, relation
from probbook.selfcheck.trial import arguments_of

# Equal wrong results identify a mistake once they hold this many different numbers,
# or one with many digits. Many mistakes give NaN, a flag or a poor score.
TELLING = 3
SAMPLE = 200  # entries that are read of each array
SPECIAL = 2  # sizes and numbers up to this are special cases, where code may differ
LOOSE = 5e-3  # a tolerance at which different mistakes can agree
LOOK = " Look at "  # begins the part of a hint that points inside a line
MISREAD = "Your answer would be right if "


@dataclass(frozen=True)
class Match:
    """A known mistake that fits every failure. Unless `proven`, another could too."""

    diagnosis: str
    proven: bool

    def __str__(self) -> str:
        if self.proven:
            return f"Your results match a known mistake. {self.diagnosis}"
        guess = "One known mistake fails in the same way, though yours may be another."
        return f"{guess} {self.diagnosis}"


def numbers_of(value: Any) -> Iterator[Any]:
    """The numbers in a plain result, or the first of them in each long part."""
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value[:SAMPLE]:
            yield from numbers_of(part)
    elif (array := numbers_in(value)) is not None:
        yield from array.ravel()[:SAMPLE].tolist()


def _is_broken(result: Any) -> bool:
    return isinstance(result, Raised) or any(map(math.isnan, numbers_of(result)))


def has_broken_down(trial: Trial) -> bool:
    """Whether a result has more NaNs, infinities or zeros than the right one."""
    got, right = (list(numbers_of(result)) for result in (trial.got, trial.expected))
    tests = (math.isnan, math.isinf, lambda x: x == 0)
    return any(sum(map(test, got)) > sum(map(test, right)) for test in tests)


def _alike(compare: Comparison, got: Any, known: Any) -> bool:
    if isinstance(got, Raised) or isinstance(known, Raised):
        return type(got) is type(known) and known in (got, Raised(""))
    if isinstance(compare, AtLeast | AtMost):
        compare = Close(0, compare.margin)
    try:
        return not compare.difference(got, known)
    except OverflowError:  # the mistake gives an integer too large for a float
        return False


def _evidence(trial: Trial) -> set[float]:
    """The wrong numbers in a result, if they are compared closely enough to tell."""
    compare = trial.compare
    if not isinstance(compare, Close) or compare.atol > LOOSE:
        return set()
    right = set(numbers_of(trial.expected))
    wrong = [x for x in numbers_of(trial.got) if math.isfinite(x) and x not in right]
    near = np.array([x for x in right if math.isfinite(x)])
    return {x for x in wrong[:20] if not np.isclose(x, near, 1e-5, 0).any()}


def _shared_errors(trial: Trial, known: Any) -> set[float] | None:
    """The wrong numbers of the first wrong output, if a mistake gives it too.

    Later outputs are often computed from that one, each answer in its own way.
    """
    got, right, compare = trial.got, trial.expected, trial.compare
    if isinstance(right, dict):
        if not all(
            isinstance(x, dict) and x.keys() == right.keys() for x in (got, known)
        ):
            return None
        mine, its = (
            [key for key in right if compare.difference(x[key], right[key])]
            for x in (got, known)
        )
        if not mine or mine != its:
            return None
        got, right, known = got[mine[0]], right[mine[0]], known[mine[0]]
    if known is None or not _alike(compare, got, known):
        return None
    return _evidence(replace(trial, got=got, expected=right))


def _weight(numbers: set[float]) -> int:
    return sum(1 if x == round(x, 2) else TELLING for x in numbers)


def _near_match(
    failed: Mapping[int, Trial], mistakes: Sequence[Mistake]
) -> Match | None:
    """The one mistake that accounts for the first wrong output, in every failure."""
    found = set()
    for mistake in mistakes:
        numbers: set[float] = set()
        for place, trial in failed.items():
            shared = _shared_errors(trial, mistake.results.get(place))
            if shared is None:
                break
            numbers |= shared
        else:
            if _weight(numbers) >= 2 * TELLING:
                found.add(Match(mistake.diagnosis, proven=False))
    return found.pop() if len(found) == 1 else None


def known_mistake(trials: Sequence[Trial], mistakes: Sequence[Mistake]) -> Match | None:
    """The mistake that gives the same wrong results, if one does.

    It is proven by telling numbers, if it is also right wherever the answer is. With
    just one of these two signs, it is a guess.
    """
    stops = [place for place, trial in enumerate(trials) if trial.was_stopped]
    known = min(stops, default=len(trials)) + 1  # what follows a stop may not have run
    failed = {
        place: trial for place, trial in enumerate(trials[:known]) if trial.problem
    }
    matches = []
    for index, mistake in enumerate(mistakes):
        if not failed.keys() <= mistake.results.keys():
            continue
        same = []
        for place, trial in failed.items():
            if _alike(trial.compare, trial.got, mistake.results[place]):
                same.append(trial)
            elif not (_is_broken(trial.got) and _is_broken(mistake.results[place])):
                break
        else:
            weight = _weight(set().union(*map(_evidence, same[:6])))
            extra = sum(place < known for place in mistake.results) - len(failed)
            if weight >= TELLING or (len(same) == len(failed) and not extra):
                proven = weight >= TELLING and not extra
                matches.append((len(failed) - len(same), extra, index, proven))
    if not matches:
        return _near_match(failed, mistakes)
    *_, index, proven = min(matches)
    return Match(mistakes[index].diagnosis, proven)


def _outputs(trial: Trial, is_tuple: bool) -> dict[str, tuple[Any, Any]]:
    """Each output beside the right one, by what a sentence would call it."""
    got, right = trial.got, trial.expected
    if isinstance(right, dict) and isinstance(got, dict) and got.keys() == right.keys():
        return {f"`{key}`": (got[key], right[key]) for key in right}
    if isinstance(right, list) and isinstance(got, list) and len(got) == len(right):
        mixed = numbers_in(right) is None or any(np.ndim(part) for part in right)
        if (mixed or is_tuple) and 1 < len(right) <= 5:
            pairs = enumerate(zip(got, right, strict=True), 1)
            return {f"item {place} of the result": pair for place, pair in pairs}
    return {"the result": (got, right)}


def _pair(trial: Trial, got: Any, right: Any) -> Pair | None:
    mine, theirs = numbers_in(got), numbers_in(right)
    if mine is None or theirs is None or not isinstance(trial.compare, Close):
        return None
    if theirs.ndim == 0 and mine.size == 1:
        mine = mine.reshape(())
    return Pair(mine, theirs, trial.compare, arguments_of(trial.example.inputs))


def listed(names: Sequence[str], word: str = "and") -> str:
    """Join names as a sentence does."""
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _about_outputs(failed: Sequence[Trial], measured: bool) -> Iterator[str]:
    if measured or any(isinstance(trial.got, Raised) for trial in failed):
        return
    # A list of numbers of one length is a tuple, unless it is wrong as a whole.
    lengths = {len(t.expected) if isinstance(t.expected, list) else 0 for t in failed}
    whole = [_pair(trial, trial.got, trial.expected) for trial in failed]
    is_tuple = len(lengths) == 1 and not (
        all(pair and not pair.has_right_entry for pair in whole)
        and relation([pair for pair in whole if pair])
    )
    split = [_outputs(trial, is_tuple) for trial in failed]
    names = list(dict.fromkeys(name for outputs in split for name in outputs))
    wrong: dict[str, list[Pair | None]] = {}
    for trial, outputs in zip(failed, split, strict=True):
        for name, (got, right) in outputs.items():
            if trial.compare.difference(got, right):
                wrong.setdefault(name, []).append(_pair(trial, got, right))
    if not wrong:
        return
    same_outputs = all(list(outputs) == names for outputs in split)
    if same_outputs and len(wrong) == 2:
        first, second = wrong
        if not any(
            trial.compare.difference(outputs[a][0], outputs[b][1])
            for trial, outputs in zip(failed, split, strict=True)
            for a, b in itertools.permutations(wrong)
        ):
            yield f"You return {first} and {second} in each other's place."
            return
    if same_outputs and len(wrong) < len(names):
        verb = "is" if len(wrong) == 1 else "are"
        yield f"Only {listed(list(wrong))} {verb} wrong."
    found: dict[str, list[str]] = {}
    for name, pairs in wrong.items():
        usable = [pair for pair in pairs if pair is not None]
        covers = len(usable) == len(pairs) and (same_outputs or len(wrong) == 1)
        if covers and (words := relation(usable)):
            found.setdefault(words, []).append(name)
    if specific := {w: names for w, names in found.items() if ONE_WAY not in w}:
        found = specific
    for words, alike in found.items():
        subject = "each of " * (len(alike) > 1) + listed(alike)
        if all(len(wrong[name]) == len(failed) for name in alike):
            yield f"Wherever it fails, {subject} {words}."
        else:
            yield f"When it is wrong, {subject} {words}."


def _properties(inputs: Mapping[str, Any]) -> Iterator[str]:
    """Sizes go together, so a large one would fit the failures by chance alone."""
    for name, value in arguments_of(inputs).items():
        if isinstance(value, str | bool) or value is None:
            yield f"`{name}` is {value!r}"
        elif (array := numbers_in(value)) is None or array.size == 0:
            if isinstance(value, list | tuple | np.ndarray) and len(value) <= SPECIAL:
                yield f"`{name}` has length {len(value)}"
        elif array.ndim == 0:
            yield from [f"`{name}` is {array:g}"] * bool(array in range(SPECIAL + 1))
            yield from [f"`{name}` is negative"] * bool(array < 0)
        else:
            yield f"`{name}.ndim` is {array.ndim}"
            if len(array) <= SPECIAL:
                yield f"`{name}` has length {len(array)}"
            if array.ndim == 2 and array.shape[1] <= SPECIAL:
                yield f"`{name}.shape[1]` is {array.shape[1]}"
            facts = {
                "is square": array.ndim == 2 and len(array) == array.shape[1],
                "holds a 0": (array == 0).any(),
                "holds a negative number": (array < 0).any(),
                "holds a NaN": np.isnan(array).any(),
                "holds an infinity": np.isinf(array).any(),
                "is in increasing order": array.ndim == 1 and all(np.diff(array) >= 0),
                "holds a value twice": array.ndim == 1 and len(set(array)) < len(array),
                "holds integers": np.asarray(value).dtype.kind in "iu",
            }
            yield from (f"`{name}` {words}" for words, holds in facts.items() if holds)


def _about_inputs(trials: Sequence[Trial]) -> Iterator[str]:
    failed = {place for place, trial in enumerate(trials) if trial.problem}
    if math.comb(len(trials), len(failed)) * COINCIDENCE < 1:
        return
    titles = {trials[place].example.title for place in failed}
    if sum(trial.example.title in titles for trial in trials) == len(failed):
        return  # the titles say it already, and say it better
    places: dict[str, set[int]] = {}
    for place, trial in enumerate(trials):
        for words in _properties(trial.example.inputs):
            places.setdefault(words, set()).add(place)
    passed = set(range(len(trials))) - failed
    found = [
        f"Of the inputs tried, it is {state} on just those where {words}."
        for words, where in places.items()
        for state, group in (("right", passed), ("wrong", failed))
        if where == group
    ]
    yield from found[:1]


def observations(trials: Sequence[Trial], *, measured: bool = False) -> list[str]:
    """What the failures share. A `measured` result is not the answer's own."""
    failed = [trial for trial in trials if trial.problem]
    return [*_about_outputs(failed, measured), *_about_inputs(trials)]


def in_order(
    match: Match | None, observed: Sequence[str], located: Sequence[str]
) -> list[str]:
    """All that is worth saying, surest first."""
    if match and match.proven:
        # A change can cancel a fault from elsewhere, so it would only distract here.
        lines = [hint for hint in located if not hint.startswith(MISREAD)]
        return [str(match), *(hint.partition(LOOK)[0] for hint in lines)]
    return [*observed, *located, *[str(match)] * bool(match)]
