"""Exclude days of a variable from forecasts and training."""

import numpy as np

from models.days import now
from models.errors import BloomwheelError, NotFoundError
from store.data import exclusions, records
from store.data.exclusions import Exclusion as Exclusion
from workflows.home import Home
from workflows.sites import read_site, write_site
from workflows.typed_values import parse_note, parse_past_day


def exclusions_of(home: Home, site_name: str) -> list[Exclusion]:
    with read_site(home, site_name) as (db, site):
        return records.exclusions_in_force(db, site)


def exclude(
    home: Home, site_name: str, variable: str, first: str, last: str, reason: str, author: str = ""
) -> None:
    """Exclude some days of a variable. Forecasts and training leave them out until it is undone."""
    first_day = parse_past_day(first, "The first day")
    last_day = parse_past_day(last, "The last day")
    if first_day > last_day:
        raise BloomwheelError("The first day is after the last day.")
    reason = parse_note(reason)
    if not reason:
        raise BloomwheelError("Give a reason, so that others know why these days are left out.")
    with write_site(home, site_name) as (db, site):
        if variable not in {each.name for each in records.every_variable_of(db, site)}:
            raise NotFoundError(f'This site has no variable "{variable:.80}".')
        (history,) = records.with_derived(db, site, variable).values() or [None]
        days = history.values["sampled"] if history else np.empty(0)
        if not ((days >= first_day) & (days <= last_day)).any():
            raise BloomwheelError("It has no values on those days. Check the dates.")
        made = Exclusion(0, variable, first_day, last_day, reason, author, now(), None)
        exclusions.add(db, site, made)


def undo_exclusion(home: Home, site_name: str, key: int) -> None:
    with write_site(home, site_name) as (db, site):
        if not exclusions.undo(db, site, key):
            raise NotFoundError("That exclusion has already been undone.")
