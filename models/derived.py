"""Variables that are worked out from others whenever they are read, such as a total."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.arrays import Ints
from models.daily_values import DAILY, NOT_REPORTED, DailyValues, known_days
from models.record import Variable

# An imported variable's name has no space, so none can take a derived one's.
_PREFIX = "derived "


@dataclass(frozen=True)
class Derived:
    variable: Variable
    parts: dict[str, float]  # by name: the factor that takes each to the variable's unit
    absent_is_zero: bool = False  # as in a count, which lists only the taxa that were seen
    first_day: int = NOT_REPORTED  # earlier samples are left out


def derived_name(stem: str) -> str:
    return _PREFIX + stem


def is_derived(variable: Variable) -> bool:
    return variable.name.startswith(_PREFIX)


def derived_history(derived: Derived, parts: Mapping[str, tuple[DailyValues, int]]) -> DailyValues:
    """Work out a derived variable's history.

    `parts` holds the history and the lab delay of each part that the site has. A day gets a new
    version with each import that changes one of its parts. Its value is the sum of what was
    detected. It is "below" the sum of the limits where nothing was, and "over" the sum where a part
    is missing or above its method's range.
    """
    keys = np.unique(
        np.concatenate([np.empty(0, np.int64), *(_keys(h) for h, _ in parts.values())])
    )
    total = np.zeros(len(keys), DAILY)
    total["sampled"], total["import_id"] = keys >> 32, keys & (2**32 - 1)
    total["reported"] = total["sampled"]
    limits, is_over = np.zeros(len(keys)), np.zeros(len(keys), np.bool_)
    for name, (history, delay) in parts.items():
        place = _keys(history).searchsorted(keys, "right") - 1
        has = (place >= 0) & (history["sampled"][place] == total["sampled"])
        part, known = history[place[has]], known_days(history, delay)[place[has]]
        values, is_below = part["value"] * derived.parts[name], part["qualifier"] == "<"
        total["value"][has] += np.where(is_below, 0, values)
        limits[has] += np.where(is_below, values, 0)
        is_over[has] |= part["qualifier"] == ">"
        total["reported"][has] = np.maximum(total["reported"][has], known)
        total["imported"][has] = np.maximum(total["imported"][has], part["imported"])
        total["readings"][has] += 1
    # A part that comes later completes the day, as more of a logger's hours do.
    total["last_second"] = total["readings"]
    if not derived.absent_is_zero:
        is_over |= total["readings"] < len(derived.parts)
    is_below = (total["value"] <= 0) & (limits > 0) & ~is_over
    total["qualifier"] = np.select([is_over, is_below], [">", "<"], "")
    total["value"] = np.where(is_below, limits, total["value"])
    says_nothing = is_over & (total["value"] <= 0)
    return total[~says_nothing & (total["sampled"] >= derived.first_day)]


def _keys(history: DailyValues) -> Ints:
    """Return a key for each version. They sort as a history does: by day, and then by import."""
    return (history["sampled"].astype(np.int64) << 32) + history["import_id"]
