"""Records of people: passengers, births and census returns."""

from dataclasses import dataclass

from probbook._arrays import Array
from probbook.datasets._files import Integers, Strings, read_arrays


@dataclass(frozen=True, eq=False)
class Titanic:
    """One entry per passenger, grouped by class: shuffle before splitting."""

    ticket_class: Integers  # 1, 2 or 3
    sex: Strings  # "female" or "male"
    age: Array  # years; NaN where unknown, as it is for about two in five
    survived: Integers  # 0 or 1


def load_titanic() -> Titanic:
    """Return 1,312 passengers of the Titanic.

    >>> from probbook.datasets import load_titanic
    >>> int(load_titanic().survived.sum())
    450
    """
    return Titanic(**read_arrays("titanic"))


@dataclass(frozen=True, eq=False)
class BirthWeights:
    """One entry per baby."""

    weight: Array  # kg
    weeks: Integers  # the length of the pregnancy
    sex: Strings  # "female" or "male"


def load_birth_weights() -> BirthWeights:
    """Return a random sample of 1,000 births in the United States in 2014.

    >>> from probbook.datasets import load_birth_weights
    >>> load_birth_weights().weight[:3].round(2)
    array([3.16, 4.02, 3.41])
    """
    return BirthWeights(**read_arrays("birth_weights"))


@dataclass(frozen=True, eq=False)
class CensusIncome:
    """One entry per person, shuffled. The categories are those of the survey."""

    age: Integers
    work_class: Strings
    education_level: Integers  # from 1 (pre-school) to 16 (doctorate)
    marital_status: Strings
    occupation: Strings
    relationship: Strings  # "Husband" and "Wife" give away sex
    race: Strings  # "White", "Black", "Asian-Pac-Islander", and two more
    sex: Strings  # "female" or "male"
    capital_gain: Integers  # dollars
    capital_loss: Integers  # dollars
    hours_per_week: Integers
    high_income: Integers  # 1 for more than $50,000 a year, otherwise 0


def load_census_income() -> CensusIncome:
    """Return 12,000 complete records from the UCI Adult data (United States, 1994).

    >>> from probbook.datasets import load_census_income
    >>> load_census_income().high_income.shape
    (12000,)
    """
    return CensusIncome(**read_arrays("census_income"))
