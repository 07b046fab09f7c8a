"""Successes out of trials, for each of many groups."""

from dataclasses import dataclass

from probbook.datasets._files import Integers, Strings, read_arrays


@dataclass(frozen=True, eq=False)
class Batting:
    """One entry per player: the start of the season, and the rest of it."""

    players: Strings
    hits: Integers
    at_bats: Integers  # 45 for everyone
    later_hits: Integers  # the published average times later_at_bats, rounded
    later_at_bats: Integers


def load_batting() -> Batting:
    """Return Efron and Morris's 18 baseball players of 1970.

    >>> from probbook.datasets import load_batting
    >>> batting = load_batting()
    >>> print(batting.players[0], batting.hits[0], batting.at_bats[0])
    Roberto Clemente 18 45
    """
    return Batting(**read_arrays("batting"))


@dataclass(frozen=True, eq=False)
class Contraception:
    """One entry per district."""

    districts: Integers  # the survey's code numbers
    users: Integers  # women who were using contraception
    women: Integers  # women who were asked, from 2 to 118


def load_contraception() -> Contraception:
    """Return counts for 60 districts from the 1988 Bangladesh Fertility Survey.

    >>> from probbook.datasets import load_contraception
    >>> int(load_contraception().women.sum())
    1934
    """
    return Contraception(**read_arrays("contraception"))
