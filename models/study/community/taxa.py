"""Counts of taxa, from a table or from one of a site's data groups."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from models import words
from models.arrays import Floats, Ints
from models.errors import BloomwheelError
from models.record import Record, Series
from models.study.community.grouping import common_taxa, not_empty
from models.study.options import MIN_TAXA, Options, taxa_groups
from models.study.problems.samples import ColumnKind, SampleColumn, Samples, UnusedColumns


@dataclass(frozen=True, eq=False)
class Taxa:
    names: list[str]
    samples: list[str]
    counts: Floats  # [samples, taxa]
    notes: list[str]
    left_out: UnusedColumns = field(default_factory=UnusedColumns)


def taxa_in_table(samples: Samples, options: Options) -> Taxa:
    """Read a table of counts. The first column names the rows, unless it holds counts too."""
    counted, left_out = _counted_columns(samples, options)
    notes = [*samples.notes, *left_out.notes]
    counts = np.array([samples.numbers(each) for each in counted]).T.reshape(len(samples.lines), -1)
    if (counts < 0).any():
        row, place = np.argwhere(counts < 0)[0]
        raise BloomwheelError(
            f'Counts cannot be negative, but "{counted[place].name}" is on line '
            f"{samples.lines[row]}. Use raw counts, and leave out columns that are not taxa."
        )
    notes += _zeroed(int(np.isnan(counts).sum()))
    first = samples.columns[0]
    down = samples.labels if first in counted else list(first.cells)
    across, counts = [each.name for each in counted], np.nan_to_num(counts)
    if options.taxa_in_rows:
        down, across, counts = across, down, counts.T
    # A total under any name is half of the sum of all the taxa.
    is_total = np.isclose(2 * counts, counts.sum(axis=1, keepdims=True), rtol=0.005).all(axis=0)
    if counts.any() and is_total.any():
        notes.append(f"Left out as the sum of the others: {across.pop(is_total.argmax())}.")
        counts = np.delete(counts, is_total.argmax(), axis=1)
    kept = not_empty(counts)
    if not kept.all():
        notes.append(f"Left out {words.count(int((~kept).sum()), 'sample')} with nothing counted.")
    common_taxa(counts[kept])
    return Taxa(across, np.array(down)[kept].tolist(), counts[kept], notes, left_out)


def _counted_columns(
    samples: Samples, options: Options
) -> tuple[list[SampleColumn], UnusedColumns]:
    kept = [samples.column(name) for name in options.keep]
    counted, left_out = [], UnusedColumns()
    for column in samples.without(options.ignore):
        # Where the columns are samples, their names say nothing of what they hold.
        is_named = column.kind is not ColumnKind.OTHER and not options.taxa_in_rows
        if column.is_numeric and column in kept:
            counted.append(column)
        elif column.kind is ColumnKind.TOTAL:
            left_out.add(column, "a total")
        elif column.is_numeric and not is_named and not column.counts_rows:
            counted.append(column)
        elif column is not samples.naming:
            left_out.add(column, "not holding counts")
    return counted, left_out


def taxa_series(record: Record, target: str, group: str) -> list[Series]:
    large = taxa_groups(each.variable for name, each in record.items() if name != target)
    if group not in large:
        raise BloomwheelError(
            f'This site has no data group "{group}" with {MIN_TAXA} or more taxa. Import a table '
            "with one column for each taxon"
            + (f", or choose from {words.listed(large, 12)}." if large else ".")
        )
    return [record[n] for n in sorted(set(record) - {target}) if record[n].variable.group == group]


def taxa_at_site(series: list[Series], day: int) -> Taxa:
    days, counts = counts_known_by(series, day)
    listed = sum(int(np.isin(each.known_by(day).sampled, days).sum()) for each in series)
    names = [each.variable.label for each in series]
    return Taxa(
        names, list(map(words.day_name, days.tolist())), counts, _zeroed(counts.size - listed)
    )


def _zeroed(empty: int) -> list[str]:
    return [f"Counted {words.count(empty, 'empty cell')} as zero."] if empty else []


def counts_known_by(series: list[Series], day: int) -> tuple[Ints, Floats]:
    """Return the sample days, and [days, taxa].

    A taxon missing from a counted sample was not seen.
    """
    known = [each.known_by(day) for each in series]
    table = pd.concat([pd.Series(each.value, each.sampled) for each in known], axis=1, sort=True)
    counts = np.maximum(table.fillna(0).to_numpy(np.float64), 0)
    return table.index.to_numpy(np.int64)[not_empty(counts)], counts[not_empty(counts)]
