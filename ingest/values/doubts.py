"""Results that a person should check. Only an impossible one is held back."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ingest.readings import DOUBTED, REJECTED, Column, Doubt, Rejection
from ingest.text.dates import DAY
from ingest.values.variables import possible_range
from models import words
from models.arrays import Flags
from models.daily_values import DailyValues, SampleResults, as_tuples
from models.measures.units import convert, converts
from models.record import Variable
from models.variable_kinds import is_toxin

MOST_DOUBTS = 50  # of one kind in one column: the latest
# A wrong unit is a factor of 1,000, and the lake moves as well.
_SUDDEN_TIMES = 300
_COMPARED = 5
_DENSEST_SCUM, _MOST_TOXIN = 1e8, 1e4  # cells/mL and µg/L


def doubt(name: str, label: str, day: int, fault: str) -> Doubt:
    return Doubt(int(day), name, f"{label} on {words.day_name(day)} {fault}.")


def doubted_in(column: Column, name: str, label: str) -> Iterator[Doubt]:
    """Yield results that could not be read, or that the file itself calls suspect."""
    for at in np.flatnonzero(column.qualifier == DOUBTED)[-MOST_DOUBTS:] if column.doubted else ():
        second = int(column.rows.time[at].astype(np.int64))
        if why := column.doubted.get((int(column.rows.line[at]), second)):
            yield doubt(name, label, second // DAY, why)


def rejected_in(column: Column, unit: str, variable: Variable) -> Iterator[Rejection]:
    """Yield the results that the lab rejected. `unit` is that of the column's values."""
    for at in np.flatnonzero(column.qualifier == REJECTED):
        second = int(column.rows.time[at].astype(np.int64))
        value = column.rejected[int(column.rows.line[at]), second]
        (converted,) = convert(np.array([value]), unit, variable.unit).tolist()
        about = doubt(variable.name, variable.label, second // DAY, "is rejected in the file")
        yield Rejection(about.day, about.variable, about.text, converted)


def still_stored(
    rejection: Rejection, variable: Variable, current: DailyValues, results: SampleResults
) -> Iterator[Doubt]:
    """Point out a rejected result that the day's value still rests on."""
    held = results[results["sampled"] == rejection.day]
    for stored in as_tuples(current[current["sampled"] == rejection.day]):
        values = np.append(held["value"], stored.value)
        if np.isnan(rejection.value) or np.isclose(values, rejection.value, atol=0).any():
            result = words.result(stored.value, stored.qualifier, variable.unit, digits=6)
            fault = f"is now rejected in its file, but is still stored as {result}. "
            fault += "Exclude that day on the Data screen, or type in the true value"
            yield doubt(variable.name, variable.label, rejection.day, fault)


def check_results(column: Column, variable: Variable) -> tuple[Flags, list[Doubt]]:
    """Return which results to keep, of those that no sensor test looks at. `column` has no NaN."""
    value, unit = column.value, variable.unit
    if not len(value):
        return np.ones(0, bool), []
    low, high = possible_range(variable)
    is_count = converts(unit, "cells/mL") and not re.search("phyco|fluoresc", variable.name)
    # Elsewhere a sensor's zero may drift, or the name may not mean what it seems to.
    is_certain = is_count or bool(
        re.match(r"ph$|ph_(?!.*mv)|(water|air)_temp|wind_speed", variable.name)
    )
    # Taking away a lab's blank can leave a little less than nothing.
    is_far_below = variable.group in ("nutrients", "toxins") and value < -np.abs(value).mean()
    odd = (value > high) | ((value < low) & (is_certain | is_far_below))
    if converts(unit, "cells/mL"):
        odd |= convert(value, unit, "cells/mL") > _DENSEST_SCUM
    elif is_toxin(variable) and converts(unit, "µg/L"):
        odd |= convert(value, unit, "µg/L") > _MOST_TOXIN
    keep = ~(is_certain & ((value < low) | ((value > high) & (not is_count))))
    found = [
        doubt(
            variable.name,
            variable.label,
            column.rows.time[at].astype(np.int64) // DAY,
            f"is {words.result(value[at], '', unit)}, which is "
            + ("hard to believe. It is stored" if keep[at] else "not possible. It is not stored"),
        )
        for at in np.flatnonzero(odd)[-MOST_DOUBTS:]
    ]
    return keep, found


def sudden_changes(variable: Variable, current: DailyValues, is_new: Flags) -> Iterator[Doubt]:
    """Yield new values that are far beyond all earlier ones, as after a change of unit."""
    if variable.group in ("weather", "hydrology", "taxa", "amplicon", "qPCR"):
        return  # these do jump
    if not variable.unit or converts(variable.unit, "°C"):
        return
    found = (current["value"] > 0) & (current["qualifier"] != "<")
    values, is_new = current[found], is_new[found]
    value = values["value"]
    if len(value) < 3:
        return
    padded = np.concatenate([np.full(_COMPARED - 2, value[0]), value[:-1]])
    usual = np.median(sliding_window_view(padded, _COMPARED), axis=1)
    later = value[2:]
    lower = (later * _SUDDEN_TIMES <= usual) & (later * 10 < np.minimum.accumulate(value)[1:-1])
    higher = (later >= usual * _SUDDEN_TIMES) & (later > 10 * np.maximum.accumulate(value)[1:-1])
    for at in np.flatnonzero((lower | higher) & is_new[2:]):
        now, before = (words.result(each[at], "", variable.unit) for each in (later, usual))
        fault = f"is {now}, after about {before} before. It is stored: check the value and its unit"
        yield doubt(variable.name, variable.label, values["sampled"][at + 2], fault)
