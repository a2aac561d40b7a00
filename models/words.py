"""Numbers, dates and lists as a manager would say them."""

import math
from collections.abc import Sequence
from datetime import datetime

from models.days import local_time, to_date
from models.forecast.inputs import SEASON
from models.record import Variable

_LEAST_CHANCE, _MOST_CHANCE = 0.05, 0.9


def number(value: float, digits: int = 2, thresholds: Sequence[float] = ()) -> str:
    """Word a number, rounded to significant digits, never in exponent form: "23,000", "4.5",
    "0.012".

    It gets more digits where rounding would take it across one of the `thresholds`.
    """
    exact = float(f"{value:.10g}")
    rounded = float(f"{value:.{digits}g}")
    while any((rounded >= each) != (exact >= each) for each in thresholds) and digits < 10:
        digits += 1
        rounded = float(f"{value:.{digits}g}")
    if abs(rounded) < 1e-9:
        return "0"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(rounded))))
    text = f"{rounded:,.{decimals}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if decimals else text


def digits_to_tell(first: float, second: float) -> int:
    """Return two significant digits, or as many more, up to five, as it takes to tell two values
    apart.
    """
    if math.isclose(first, second):
        return 2
    return next((n for n in range(2, 5) if number(first, n) != number(second, n)), 5)


def result(
    value: float, qualifier: str, unit: str, thresholds: Sequence[float] = (), digits: int = 3
) -> str:
    """Word a measurement as the lab gave it. A whole number keeps all of its digits."""
    digits = max(digits, len(str(int(abs(value)))))
    text = f"{number(value, digits, thresholds)} {unit}".strip()
    if qualifier == "<":
        return f"not detected (below {text})" if value else "not detected"
    return f"over {text}" if qualifier else text


def amount(value: float, variable: Variable, digits: int = 2) -> str:
    if variable.name == SEASON.name:
        when = to_date(int(value) - 1)
        return f"{when.day} {when:%b}"
    if variable.unit.startswith("cells/") and digits < 4:
        value = round(value)
    return f"{number(value, digits)} {variable.unit}".strip()


def factor(step: float) -> str:
    """Word a step in log value as a multiplier: "×1.8"."""
    times = 10**step
    return f"×{times:.2f}" if 0.1 <= times < 2 else f"×{number(times)}"


def signed(change: float) -> str:
    return f"{'+' if change > 0 else ''}{number(change)}"


def move(before: float, after: float) -> str:
    """Word a move between two amounts as a multiplier, or as a difference where one is zero."""
    return factor(math.log10(after / before)) if before > 0 < after else signed(after - before)


def chance(probability: float, trigger: float = 0.0) -> str:
    """Word a chance, with no more certainty at either end than past forecasts have earned.

    It is never worded as lying on the other side of the `trigger` chance.
    """
    if probability < trigger <= _LEAST_CHANCE:
        return f"under {trigger:.0%}"
    if probability < _LEAST_CHANCE and not 0 < trigger <= probability:
        return f"under {_LEAST_CHANCE:.0%}"
    if probability > _MOST_CHANCE >= trigger:
        return f"over {_MOST_CHANCE:.0%}"
    if probability < trigger <= round(probability, 2):
        probability = math.floor(probability * 100) / 100
    return f"{min(probability, 0.99):.0%}"


def weight(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def day_name(day: int) -> str:
    when = to_date(day)
    return f"{when.day} {when:%b %Y}"


def moment(when: datetime) -> str:
    """Word a moment in the configured time zone."""
    local = local_time(when)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def deadline(when: datetime, at: datetime) -> str:
    """Word a moment after `at`: by its weekday and time, if it is within six days."""
    return f"{local_time(when):%a %H:%M}" if (when - at).days < 6 else moment(when)


def age(days: float) -> str:
    return "same day" if days == 0 else f"{count(int(days), 'day')} old"


def ago(days: int) -> str:
    return f"{count(days, 'day')} ago" if days > 0 else "dated ahead" if days else "today"


def count(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def highest(rank: int, among: int) -> str:
    """Word a rank, from “highest” through “2nd highest” to “lowest”."""
    if rank in (1, among):
        return "highest" if rank == 1 else "lowest"
    suffix = (
        "th" if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    )
    return f"{rank}{suffix} highest"


def listed(items: Sequence[str], at_most: int = 4) -> str:
    shown = list(items)
    if len(shown) > at_most:
        shown[at_most - 1 :] = [f"{len(shown) - at_most + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def capital(text: str) -> str:
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
