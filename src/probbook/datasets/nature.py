"""Measurements of air, weather, a geyser and penguins."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from probbook._arrays import Array
from probbook.datasets._files import Strings, read_arrays


@dataclass(frozen=True, eq=False)
class AirQuality:
    """Pollution in the rooms of one building, in unstated units."""

    rooms: Strings  # (9,)
    readings: Array  # (7, 9), one row per occasion


def load_air_quality() -> AirQuality:
    """Return the illustrative table from UBC's CPSC 440 lecture on Gaussians.

    >>> from probbook.datasets import load_air_quality
    >>> load_air_quality().readings.shape
    (7, 9)
    """
    readings = [
        [0.1, 1.4, 0.2, 1.8, 1.0, 1.0, 0.1, 0.1, 1.1],
        [0.2, 1.3, 0.1, 1.9, 1.1, 0.9, 0.1, 0.1, 1.1],
        [0.1, 0.3, 1.4, 2.0, 0.7, 0.3, 0.1, 0.2, 0.4],
        [0.1, 1.1, 0.2, 2.1, 1.1, 1.1, 0.1, 0.3, 0.5],
        [2.7, 2.6, 2.5, 5.1, 2.4, 2.8, 3.2, 2.5, 3.1],
        [0.1, 0.4, 0.2, 1.8, 1.3, 0.4, 0.1, 0.4, 1.0],
        [0.1, 1.2, 0.2, 1.8, 1.4, 1.1, 0.7, 0.7, 0.5],
    ]
    rooms = [f"Room {number}" for number in range(1, 10)]
    return AirQuality(rooms=np.array(rooms), readings=np.array(readings))


@dataclass(frozen=True, eq=False)
class LeedsAir:
    """Daily maxima: PM10 in micrograms a cubic metre, gases in parts per billion."""

    pollutants: Strings  # (5,)
    readings: Array  # (578, 5)


def load_leeds_air() -> LeedsAir:
    """Return air pollution in Leeds city centre, April to July of 1994 to 1998.

    >>> from probbook.datasets import load_leeds_air
    >>> load_leeds_air().pollutants.tolist()
    ['O3', 'NO2', 'NO', 'SO2', 'PM10']
    """
    return LeedsAir(**read_arrays("leeds_air"))


@dataclass(frozen=True, eq=False)
class Weather:
    """One row per day and one column per station."""

    stations: Strings  # (6,)
    dates: NDArray[np.datetime64]  # (365,), in order
    temperature: Array  # (365, 6), the day's mean in °C
    precipitation: Array  # (365, 6), in mm; exactly 0 on a dry day


def load_weather() -> Weather:
    """Return the weather at six US airports from July 2014 to June 2015.

    >>> from probbook.datasets import load_weather
    >>> load_weather().stations.tolist()
    ['Chicago', 'Houston', 'Jacksonville', 'Philadelphia', 'Phoenix', 'Seattle']
    """
    return Weather(**read_arrays("weather"))


@dataclass(frozen=True, eq=False)
class OldFaithful:
    """One entry per eruption, in minutes."""

    duration: Array
    waiting: Array  # the time between eruptions


def load_old_faithful() -> OldFaithful:
    """Return 272 eruptions of the Old Faithful geyser.

    >>> from probbook.datasets import load_old_faithful
    >>> load_old_faithful().waiting[:3]
    array([79., 54., 74.])
    """
    return OldFaithful(**read_arrays("old_faithful"))


@dataclass(frozen=True, eq=False)
class Penguins:
    """One entry per bird, grouped by species: shuffle before splitting."""

    species: Strings  # "Adelie", "Chinstrap" or "Gentoo"
    island: Strings  # "Biscoe", "Dream" or "Torgersen"
    sex: Strings  # "female" or "male"
    bill_length: Array  # mm
    bill_depth: Array  # mm
    flipper_length: Array  # mm
    body_mass: Array  # g


def load_penguins() -> Penguins:
    """Return the 333 Palmer penguins whose records are complete.

    >>> from probbook.datasets import load_penguins
    >>> load_penguins().body_mass[:3]
    array([3750., 3800., 3250.])
    """
    return Penguins(**read_arrays("penguins"))
