"""A table of samples as a problem, validated as the published studies are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, LeaveOneOut, ShuffleSplit, StratifiedShuffleSplit

from models.arrays import Flags, Floats
from models.errors import BloomwheelError
from models.explain import words
from models.study import compounds
from models.study.options import Options
from models.study.problem import MIN_IN_A_CLASS, Fold, Problem
from models.study.samples import Column, Encoding, Samples, encode, encodings_of
from models.study.steps import Progress

MIN_ROWS = 10
LEAVE_ONE_OUT_ROWS = 60
LARGE_ROWS = 500


@dataclass(frozen=True, eq=False)
class Plan:
    """All that can be checked at once, before any descriptor or model is computed."""

    samples: Samples
    encodings: list[Encoding]
    outcome_name: str
    outcome: Floats
    classes: bool
    used: Flags
    notes: list[str]


def plan_table(samples: Samples, options: Options) -> Plan:
    if not options.outcome:
        raise BloomwheelError("Choose the column that holds the outcome.")
    column = samples.column(options.outcome)
    _require_rows(sum(map(bool, column.cells)), column.name)
    name, outcome, classes = _outcome(samples, column, options)
    encodings, notes = encodings_of(samples.without([column.name, *options.ignore]))
    if not encodings:
        raise BloomwheelError(" ".join([f"No column is left to predict {name} from.", *notes]))
    used = ~np.isnan(outcome)
    if not used.all():
        notes.append(f"Left out {words.count(int((~used).sum()), 'row')} with no {column.name}.")
    for encoding in encodings:
        if encoding.smiles:
            used = _distinct_compounds(samples, encoding, outcome, len(encodings) == 1, notes)
        else:
            encode(samples, encoding)
    _require_rows(int(used.sum()), column.name)
    _require_variety(name, outcome[used], classes)
    return Plan(samples, encodings, name, outcome, classes, used, notes)


def problem_of(plan: Plan, progress: Progress) -> Problem:
    columns, variables, rows = inputs_of(plan.samples, plan.encodings, plan.used, progress)
    outcome = plan.outcome[plan.used]
    folds, splits, how = _validation(outcome, plan.classes)
    smiles = [plan.samples.column(each.name).cells for each in plan.encodings if each.smiles]
    return Problem(
        outcome_name=plan.outcome_name,
        columns=columns,
        variables=variables,
        labels=np.array(smiles[0] if smiles else plan.samples.labels)[plan.used].tolist(),
        rows=rows,
        outcome=outcome,
        classes=plan.classes,
        folds=folds,
        splits=splits,
        about=f"{plan.outcome_name}, from {words.count(len(set(variables)), 'variable')} and "
        f"{len(outcome):,} samples. {how}",
        start=np.zeros(len(outcome)),
    )


def inputs_of(
    samples: Samples, encodings: Sequence[Encoding], used: Flags, progress: Progress
) -> tuple[list[str], list[str], Floats]:
    """The name and the variable of each input, and [used rows, inputs]."""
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


def _outcome(samples: Samples, column: Column, options: Options) -> tuple[str, Floats, bool]:
    split = options.above_mean or options.above is not None
    if not column.is_numeric and not split:
        kinds = column.categories
        if len(kinds) > 2:
            raise BloomwheelError(
                f'The outcome must be numbers or two classes, but "{column.name}" holds '
                f"{words.listed([f'{kind:.20}' for kind in kinds])}. Choose another column."
            )
        cells = np.array(column.cells)
        chosen = np.where(cells == "", np.nan, cells == kinds[-1])
        return f"{column.name} is {kinds[-1]}", chosen, True
    values = samples.numbers(column)
    distinct = np.unique(values[~np.isnan(values)])
    if options.above is not None:
        edge, name = options.above, f"above {words.number(options.above, 6)}"
    elif options.above_mean:
        edge, name = float(np.nanmean(values)), "above its mean"
    elif len(distinct) == 2:
        edge, name = distinct[0], f"is {words.number(distinct[1], 6)}"
    else:
        return column.name, values, False
    return f"{column.name} {name}", np.where(np.isnan(values), np.nan, values > edge), True


def _distinct_compounds(
    samples: Samples, encoding: Encoding, outcome: Floats, only_input: bool, notes: list[str]
) -> Flags:
    """A compound on both sides of a split would be remembered, not predicted."""
    names = np.array(compounds.canonical(samples.column(encoding.name).cells))
    if (unread := names == "").any():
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
    elif rows["name"].duplicated().any():
        notes.append(
            "Some compounds are listed more than once, so these scores are too hopeful for a "
            "compound that is not in the table."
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
        fault = (
            f'"{name}" holds for {"every" if outcome[0] else "no"} row, so there is only one class'
        )
        raise BloomwheelError(
            f"{fault if classes else f'Every row has the same {name}, which is only one class'}. "
            "Choose an outcome, or a threshold, that tells the samples apart."
        )
    fewer = int(min(outcome.sum(), len(outcome) - outcome.sum()))
    if classes and fewer < MIN_IN_A_CLASS:
        raise BloomwheelError(
            f'Too few rows in one class: "{name}" leaves {fewer} on one side, and a study needs '
            f"{MIN_IN_A_CLASS} on each. Add samples, or choose another threshold."
        )


def _validation(outcome: Floats, classes: bool) -> tuple[list[Fold], list[Fold], str]:
    def folds(splitter: KFold) -> list[Fold]:
        return [
            Fold(train, test, outcome[train]) for train, test in splitter.split(outcome, outcome)
        ]

    large = len(outcome) > LARGE_ROWS
    if classes:
        times, held = (5, 0.3) if large else (30, 0.4)
        splits = folds(StratifiedShuffleSplit(times, test_size=held, random_state=0))
        how = f"Scored on {times} random splits, each holding out {held:.0%} of both classes."
        return splits, splits, how
    if len(outcome) > LEAVE_ONE_OUT_ROWS:
        parts = folds(KFold(5, shuffle=True, random_state=0))
        return parts, parts, "Each fifth of the samples is predicted from the other four."
    splits = folds(ShuffleSplit(20, test_size=1 / 3, random_state=0))
    return folds(LeaveOneOut()), splits, "Each sample is predicted from all the others."
