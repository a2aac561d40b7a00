"""Join a logger's files by the times of their readings."""

from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from ingest.values.logged import REACH_DAYS, days_of, joined, logged_days
from models.daily_values import DAILY, Contribution, DailyValues, LoggedReadings
from models.record import Variable
from store.data import imports


def with_earlier_readings(
    db: Connection, key: int, variable: Variable, given: Contribution, current: DailyValues
) -> Contribution:
    """Return a contribution with its days worked out from the stored readings as well."""
    if not given.logged:
        return given
    first, last = days_of(given.logged)[[0, -1]].tolist()
    stored = imports.contributions_to(db, key, (first - REACH_DAYS, last + REACH_DAYS))
    return joined(variable, given, [own.logged for _, own in stored if own.logged], current)


def join_again(db: Connection, key: int, variable: Variable, days: tuple[int, int]) -> None:
    """Work out again each contribution near some days, whose readings have been removed."""
    first, last = days
    earlier: list[LoggedReadings] = []
    around = first - 3 * REACH_DAYS, last + 3 * REACH_DAYS
    for columns, given in imports.contributions_to(db, key, around):
        assert given.logged
        own_first, own_last = days_of(given.logged)[[0, -1]].tolist()
        if own_first <= last + REACH_DAYS and own_last >= first - REACH_DAYS:
            values, flagged = logged_days(variable, given.logged)
            import_id, imported = given.values[["import_id", "imported"]].tolist()[0]
            values["import_id"], values["imported"] = import_id, imported
            if len(values):
                alone = replace(given, values=values, flagged=tuple(flagged))
                again = joined(variable, alone, earlier, np.empty(0, DAILY))
                beyond = (given.values["sampled"] < first) | (
                    given.values["sampled"] > last + REACH_DAYS
                )
                imports.remove_contributions(db, key, import_id)
                imports.add_contribution(
                    db, key, import_id, columns, _keeping(given, beyond, again)
                )
        earlier.append(given.logged)


def _keeping(old: Contribution, kept: np.ndarray, new: Contribution) -> Contribution:
    """Return the new contribution, but with those of the old one's days that are `kept`."""
    standing = old.values[kept]
    values = np.concatenate(
        [standing, new.values[~np.isin(new.values["sampled"], standing["sampled"])]]
    )
    return replace(new, values=values[np.argsort(values["sampled"])])
