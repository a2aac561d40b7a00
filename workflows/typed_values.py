"""Numbers, dates and notes as people type them."""

import math
from datetime import date
from typing import TYPE_CHECKING

from models.days import FIRST_YEAR, to_date, to_day, today
from models.errors import BloomwheelError
from models.forecast.target import HORIZONS
from models.import_choices import DecimalMark

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ingest.text.numbers import Numbers

MAX_NOTE, MAX_TEXT, MAX_NAME = 500, 2_000, 100


def parse_results(texts: Iterable[str]) -> Numbers:
    """Read results such as 1200, 1,200, 12.5, 12,5, <0.1 or ND.

    A text that is no number gives NaN.
    """
    # These load pandas, which a command that only reads a date should not wait for.
    import pandas as pd

    from ingest.text.numbers import decimal_mark, parse_numbers

    cells = pd.Series([text.strip() for text in texts], dtype=object)
    # The screens write 1,234 for a thousand and more, so that is how it is read back.
    return parse_numbers(cells, decimal_mark(cells, [DecimalMark.POINT]))


def parse_number(text: str) -> float:
    """Read a plain number, and not a lab's limit such as <0.1."""
    if not text.strip():
        raise BloomwheelError("Type a number.")
    result = parse_results([text])
    if math.isnan(result.value[0]) or result.qualifier[0]:
        raise BloomwheelError(f'"{text:.30}" is not a number.')
    return float(result.value[0])


def parse_day(text: str, what: str = "") -> int:
    """Read a date. `what` names the field in the message."""
    try:
        return to_day(date.fromisoformat(text.strip()))
    except ValueError:
        message = f'{what} "{text:.30}" is not a date. Write it like 2024-07-31.'
        raise BloomwheelError(message.lstrip()) from None


def parse_past_day(text: str, what: str) -> int:
    """Read a day on which something was sampled or done."""
    day = parse_day(text, what)
    if day > today():
        raise BloomwheelError(
            f"{what} {to_date(day)} is in the future: today is {to_date(today())}."
        )
    if to_date(day).year < FIRST_YEAR:
        raise BloomwheelError(f"{what} {to_date(day)} is before {FIRST_YEAR}.")
    return day


def parse_note(text: str) -> str:
    """Read a short note or reason, on one line."""
    if len(text) > MAX_NOTE:
        raise BloomwheelError(f"Keep it to {MAX_NOTE} characters.")
    return " ".join(text.replace("\0", "").split())


def parse_text(text: str, what: str, most: int = MAX_TEXT) -> str:
    """Read a text that must be given. A browser sends each line break as two characters."""
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if not 0 < len(text) <= most:
        raise BloomwheelError(f"Give {what}, in up to {most:,} characters.")
    return text


def parse_name(text: str) -> str:
    return parse_text(" ".join(text.split()), "your name", MAX_NAME)


def parse_horizon(text: str) -> int:
    if text not in map(str, HORIZONS):
        raise BloomwheelError("The horizon is 7 or 14.")
    return int(text)
