"""Import generated tables, and compare what would be stored with their known results."""

import math
import re
import sys
from collections import Counter
from dataclasses import replace
from enum import StrEnum

import numpy as np

from models.daily_values import as_tuples
from models.days import to_date
from models.errors import BloomwheelError
from models.import_choices import ImportQuestion
from models.measures.finished_water import is_finished
from models.measures.units import convert, converts
from tests.imports import understood
from tests.lab_tables.generator import lab_table

# By quantity: the name that its variable must begin with, and the unit of its known results.
VARIABLES = {
    "microcystin": (("microcystin", "total_microcystin"), "µg/L"),
    "cylindrospermopsin": (("cylindrospermopsin", "total_cylindrospermopsin"), "µg/L"),
    "phosphorus": ("total_p", "mg/L"),
    "chlorophyll": ("chlorophyll", "µg/L"),
    "cyanobacteria": ("cyanobacteria", "cells/mL"),
}


class Outcome(StrEnum):
    RIGHT = "stored right"
    ASKED = "asked"
    WRONG = "stored wrong or refused"


def outcome_of(seed):
    """Return what became of a table, whether it needs no question, and any message or fault."""
    table = lab_table(seed)
    try:
        proposal = understood(table.text, station=table.station)
    except ImportQuestion as error:
        return Outcome.ASKED, table.is_plain, str(error)
    except BloomwheelError as error:
        return Outcome.WRONG, table.is_plain, str(error)
    # Chlorophyll needs no unit, so without one it is right in the unit that it was written in.
    unstated = dict(re.findall(r"unit:(chlorophyll)=(\S+)", " ".join(table.features)))
    # The known results are the raw water's, which finished water must never disturb.
    raw = [batch for batch in proposal.batches if not is_finished(batch.variable)]
    stored = dict(_stored(raw, unstated.get("chlorophyll", "")))
    faults = [
        f"{key}: {stored.get(key)} for {table.truth.get(key)}"
        for key in sorted(stored.keys() | table.truth.keys())
        if not _same(stored.get(key), table.truth.get(key))
    ]
    faults += [doubt.text for doubt in proposal.doubts if doubt.text.startswith("Line")]
    return Outcome.WRONG if faults else Outcome.RIGHT, table.is_plain, "; ".join(faults)


def _stored(batches, unstated_unit):
    seen = set()
    for batch in (batch for batch in batches if batch.variable.group != "taxa"):
        variable = replace(batch.variable, unit=batch.variable.unit or unstated_unit)
        quantity, unit = variable.name, variable.unit
        for known, (name, own_unit) in VARIABLES.items():
            if (
                variable.name.startswith(name)
                and converts(variable.unit, own_unit)
                and known not in seen
            ):
                quantity, unit = known, own_unit
        seen.add(quantity)
        for value in as_tuples(batch.contribution.values):
            (amount,) = convert(np.array([value.value]), variable.unit, unit).tolist()
            yield (quantity, str(to_date(value.sampled))), (value.qualifier, amount)


def _same(stored, known):
    if not stored or not known:
        return False
    return stored[0] == known[0] and math.isclose(stored[1], known[1], rel_tol=1e-3)


if __name__ == "__main__":
    counts = Counter(outcome_of(seed)[:2] for seed in range(*map(int, sys.argv[1:])))
    for (outcome, is_plain), count in sorted(counts.items()):
        print(f"{count:6,} {outcome}, of those that need {'no' if is_plain else 'a'} question")
