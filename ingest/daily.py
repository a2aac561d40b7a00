"""Readings to one value a day."""

import numpy as np
import pandas as pd

from ingest.readings import Column
from models.record import DailyValue

_DAY = 86_400


def daily_values(column: Column, adds_up: bool) -> list[DailyValue]:
    day, second = np.divmod(column.time.astype(np.int64), _DAY)
    reported = column.reported.astype("M8[D]")
    readings = pd.DataFrame(
        {
            "day": day,
            "second": second,
            "reported": np.where(np.isnat(reported), np.nan, reported.astype(np.int64)),
            "value": column.value,
            "below": column.qualifier == "<",
            "above": column.qualifier == ">",
        }
    ).drop_duplicates()
    # Beside detected values a non-detect counts as half its limit. Alone, it keeps its limit.
    all_below = readings.groupby("day")["below"].transform("all")
    readings["value"] /= 1 + (readings["below"] & ~all_below)
    days = readings.groupby("day").agg(
        reported=("reported", "max"),
        value=("value", "sum" if adds_up else "mean"),
        below=("below", "all"),
        above=("above", "any"),
        readings=("value", "size"),
        first=("second", "min"),
        last=("second", "max"),
    )
    # A date with no time stands for the whole day.
    last_of_day = days["last"] if second.any() else pd.Series(_DAY - 1, days.index)
    qualifier = np.select([days["below"], days["above"]], ["<", ">"], "")
    known = np.maximum(days["reported"].to_numpy(), days.index).tolist()
    return list(
        map(
            DailyValue,
            days.index.tolist(),
            [None if np.isnan(day) else int(day) for day in known],
            days["value"].tolist(),
            qualifier.tolist(),
            days["readings"].tolist(),
            days["first"].tolist(),
            last_of_day.tolist(),
        )
    )


def reconcile(old: DailyValue, new: DailyValue, adds_up: bool) -> DailyValue:
    """What stands for a day that two files both cover, as when a logger is read at noon."""
    if new.first_second > old.last_second or new.last_second < old.first_second:
        readings = old.readings + new.readings
        mean = (old.value * old.readings + new.value * new.readings) / readings
        return new._replace(
            value=old.value + new.value if adds_up else mean,
            qualifier=old.qualifier if old.qualifier == new.qualifier else "",
            readings=readings,
            first_second=min(old.first_second, new.first_second),
            last_second=max(old.last_second, new.last_second),
        )
    shorter = new.last_second - new.first_second < old.last_second - old.first_second
    return old if shorter and new.readings < old.readings else new
