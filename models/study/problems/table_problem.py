"""A table of samples as a problem: its outcome, its inputs and its usable rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models import words
from models.arrays import Flags, Floats
from models.errors import BloomwheelError
from models.progress import Progress
from models.study.options import Options
from models.study.problems import compounds
from models.study.problems.problem import MIN_IN_A_CLASS, Problem
from models.study.problems.samples import (
    Encoding,
    SampleColumn,
    Samples,
    UnusedColumns,
    encode,
    encodings_of,
)
from models.study.problems.validation import (
    MIN_ROWS,
    Validation,
    at_random,
    forward_in_time,
    repeats_in,
)


@dataclass(frozen=True, eq=False)
class TablePlan:
    """All that can be checked at once, before any descriptor or model is computed."""

    samples: Samples
    encodings: list[Encoding]
    outcome_name: str
    outcome: Floats
    classes: bool
    used: Flags
    validation: Validation
    row_by_row: Validation | None  # where rows repeat: the usual splits, which ignore that
    notes: list[str]
    left_out: UnusedColumns


def plan_table(samples: Samples, options: Options) -> TablePlan:
    if not options.outcome:
        raise BloomwheelError("Choose the column that holds the outcome.")
    column = samples.column(options.outcome)
    _require_rows(sum(map(bool, column.cells)), column.name)
    name, outcome, classes = _outcome(samples, column, options)
    columns = samples.without([column.name, *options.ignore])
    kept = [samples.column(name) for name in options.keep]
    dates = next((column for column in columns if column.is_dated), None)
    encodings, left_out = encodings_of([column for column in columns if column is not dates], kept)
    notes = [*samples.notes, *left_out.notes, *_counting_up(columns, encodings)]
    if not encodings:
        raise BloomwheelError(" ".join([f"No column is left to predict {name} from.", *notes]))
    used = ~np.isnan(outcome)
    if not used.all():
        notes.append(f"Left out {words.count(int((~used).sum()), 'row')} with no {column.name}.")
    blocks, molecules = [], None
    for encoding in encodings:
        if encoding.smiles:
            molecules = np.array(compounds.canonical(samples.column(encoding.name).cells))
            used = _distinct_compounds(samples, molecules, outcome, len(encodings) == 1, notes)
        else:
            blocks.append(encode(samples, encoding)[1])
    _require_rows(int(used.sum()), column.name)
    _require_variety(name, outcome[used], classes)
    row_by_row = None
    if dates:
        validation = forward_in_time(outcome[used], classes, samples.days(dates, used))
    else:
        # A compound is a repeat whatever else was varied.
        inputs = pd.DataFrame(np.hstack(blocks) if molecules is None else molecules)[used]
        sets, repeats = repeats_in(inputs, outcome[used])
        validation = at_random(outcome[used], classes, sets)
        if sets.max() + 1 < len(sets):
            row_by_row = at_random(outcome[used], classes, np.arange(len(sets)))
        notes += repeats
    return TablePlan(
        samples, encodings, name, outcome, classes, used, validation, row_by_row, notes, left_out
    )


def problem_of(plan: TablePlan, progress: Progress) -> Problem:
    columns, variables, rows = inputs_of(plan.samples, plan.encodings, plan.used, progress)
    outcome = plan.outcome[plan.used]
    smiles = [plan.samples.column(each.name).cells for each in plan.encodings if each.smiles]
    return Problem(
        outcome_name=plan.outcome_name,
        columns=columns,
        variables=variables,
        labels=np.array(smiles[0] if smiles else plan.samples.labels)[plan.used].tolist(),
        rows=rows,
        outcome=outcome,
        classes=plan.classes,
        folds=plan.validation.folds,
        splits=plan.validation.splits,
        about=f"{plan.outcome_name}, from {words.count(len(set(variables)), 'variable')} and "
        f"{len(outcome):,} samples. {plan.validation.how}",
        blocks=plan.validation.blocks,
        start=np.zeros(len(outcome)),
    )


def inputs_of(
    samples: Samples, encodings: Sequence[Encoding], used: Flags, progress: Progress
) -> tuple[list[str], list[str], Floats]:
    """Return the name and the variable of each input, and [used rows, inputs]."""
    columns: list[str] = []
    variables: list[str] = []
    blocks = []
    for encoding in encodings:
        if encoding.smiles:
            cells = np.array(samples.column(encoding.name).cells)[used].tolist()
            names, block = compounds.describe(compounds.canonical(cells), progress)
        else:
            names, block = encode(samples, encoding)
            block = block[used]
        columns += names
        variables += names if encoding.smiles else [encoding.name] * len(names)
        blocks.append(block)
    return columns, variables, np.hstack(blocks)


def _outcome(samples: Samples, column: SampleColumn, options: Options) -> tuple[str, Floats, bool]:
    split = options.above_mean or options.above is not None
    if not column.is_numeric and not split:
        kinds = column.categories
        if len(kinds) > 2:
            raise BloomwheelError(
                f'The outcome must be numbers or two classes, but "{column.name}" holds '
                f"{words.listed([f'{kind:.20}' for kind in kinds])}. Choose another column."
            )
        return _two_classes(column, np.array(column.cells), kinds, options.positive)
    values = samples.numbers(column)
    if not split and len(distinct := np.unique(values[~np.isnan(values)])) == 2:
        kinds = [f"{value:.15g}" for value in distinct]
        cells = np.select([values == value for value in distinct], kinds, "")
        return _two_classes(column, cells, kinds, options.positive)
    if options.positive:
        raise BloomwheelError(
            f'A class of interest needs an outcome with two values, and "{column.name}" is an '
            "amount. Leave the class out."
        )
    if options.above is not None:
        edge, name = options.above, f"above {words.number(options.above, 6)}"
    elif options.above_mean:
        edge, name = float(np.nanmean(values)), "above its mean"
    else:
        return column.name, values, False
    return f"{column.name} {name}", np.where(np.isnan(values), np.nan, values > edge), True


def _two_classes(
    column: SampleColumn, cells: NDArray[np.str_], kinds: list[str], wanted: str
) -> tuple[str, Floats, bool]:
    """Turn a column into two classes.

    Unless another is `wanted`, the class of interest is the last in order: yes, true or 1.
    """
    chosen = [kind for kind in kinds if wanted.strip().casefold() in ("", kind.casefold())]
    if not chosen:
        raise BloomwheelError(
            f'"{column.name}" has no class "{wanted:.40}". It holds {words.listed(kinds)}.'
        )
    outcome = np.where(cells == "", np.nan, cells == chosen[-1])
    return f"{column.name} is {chosen[-1]}", outcome, True


def _counting_up(columns: list[SampleColumn], encodings: list[Encoding]) -> list[str]:
    """Return the columns that only count rows.

    A dose series looks just like row numbers, so only its name can tell them apart.
    """
    used = {each.name for each in encodings}
    return [
        f'"{column.name}" rises by one on every row. Leave it out if it only numbers the rows.'
        for column in columns
        if column.name in used and column.counts_up
    ]


def _distinct_compounds(
    samples: Samples, names: NDArray[np.str_], outcome: Floats, only_input: bool, notes: list[str]
) -> Flags:
    """Return the rows that are readable. Where the compound is the only input, one row for each."""
    unread = names == ""
    if unread.any():
        notes.append(
            f"Left out {words.count(int(unread.sum()), 'row')} whose SMILES is unreadable or has "
            f"over {compounds.MAX_ATOMS} atoms, first on line {samples.lines[unread.argmax()]}."
        )
    rows = pd.DataFrame({"name": names, "outcome": outcome})[~unread].dropna()
    if only_input:
        before, two_classes = len(rows), rows["outcome"].nunique() == 2
        if two_classes:
            rows = rows[rows.groupby("name")["outcome"].transform("nunique") == 1]
        rows = rows.drop_duplicates("name")
        if len(rows) < before:
            notes.append(
                f"Left out {words.count(before - len(rows), 'row')} for compounds that are listed "
                "again" + (", or listed in both classes." if two_classes else ".")
            )
    return np.isin(np.arange(len(names)), rows.index)


def _require_rows(count: int, name: str) -> None:
    if count < MIN_ROWS:
        raise BloomwheelError(
            f'Too few rows: "{name}" has {words.count(count, "usable value")}, and a study needs '
            f"at least {MIN_ROWS}. Add more samples."
        )


def _require_variety(name: str, outcome: Floats, classes: bool) -> None:
    if np.ptp(outcome) == 0:
        if classes:
            rows = "every" if outcome[0] else "no"
            fault = f'"{name}" holds for {rows} row, so there is only one class'
        else:
            fault = f"Every row has the same {name}, which is only one class"
        raise BloomwheelError(
            f"{fault}. Choose an outcome, or a threshold, that tells the samples apart."
        )
    fewer = int(min(outcome.sum(), len(outcome) - outcome.sum()))
    if classes and fewer < MIN_IN_A_CLASS:
        raise BloomwheelError(
            f'Too few rows in one class: "{name}" leaves {fewer} on one side, and a study needs '
            f"{MIN_IN_A_CLASS} on each. Add samples, or choose another threshold."
        )
