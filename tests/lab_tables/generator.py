"""Make a lab table, and the results that it should import as, from a seed."""

import csv
import io
import random
from dataclasses import dataclass

from tests.lab_tables.analytes import choose_analytes
from tests.lab_tables.clutter import framed
from tests.lab_tables.habits import choose_habits
from tests.lab_tables.identity import identity_columns
from tests.lab_tables.layouts import ARRANGE
from tests.lab_tables.samples import simulate_samples, true_results, with_unwanted_samples


@dataclass(frozen=True)
class LabTable:
    """Hold a CSV file and what a site for the raw-water intake should store from it.

    `truth` is {(quantity, "YYYY-MM-DD"): (sign, value)}, with phosphorus in mg/L, cyanobacteria
    in cells/mL and the rest in µg/L. `station` is the raw water's label in a station column that
    holds several. `is_plain` says that, given `station`, nothing needs asking. `features` names
    the variations, and holds the lab's answers: `private_code:XQ=below`, `unit:phosphorus=ppb`
    and `raw:IN01`.
    """

    text: str
    truth: dict
    station: str | None
    is_plain: bool
    features: tuple


def csv_text(habits, rows):
    """Return rows as delimited text, usually padded to one width as a spreadsheet saves them."""
    width = 0 if habits.uses("unpadded", 0.25) else max(map(len, rows))
    if habits.has_semicolons:
        habits.features.add("semicolons")
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if habits.has_semicolons else ",", lineterminator="\n")
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    return text.getvalue()


def lab_table(seed):
    """Return the lab table for a seed. The same seed always gives the same table."""
    rng = random.Random(seed)
    habits, analytes = choose_habits(rng), choose_analytes(rng)
    samples = simulate_samples(habits, analytes)
    truth = true_results(habits, samples)
    samples = with_unwanted_samples(habits, samples)
    identity, station = {}, None
    if habits.separator != "heading":
        identity, station = identity_columns(habits, samples)
    rows = ARRANGE[habits.layout](habits, analytes, samples, identity)
    text = csv_text(habits, framed(habits, analytes, rows))
    features = habits.features | habits.questions
    features |= {f"unit:{analyte.quantity}={analyte.unit}" for analyte in analytes}
    features |= {"genera" for analyte in analytes if analyte.is_genus}
    return LabTable(text, truth, station, not habits.questions, tuple(sorted(features)))
