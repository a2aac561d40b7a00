"""Batch cultures: runs in which biomass grows, and may use a substrate and make products."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from models.arrays import Flags, Floats, Ints
from models.errors import BloomwheelError
from models.study.options import Options
from models.study.problems.samples import ColumnKind, SampleColumn, Samples, UnusedColumns
from models.words import count, listed

BIOMASS, SUBSTRATE = 0, 1
MAX_PRODUCTS = 4
MAX_RUNS = 500
MAX_STRAINS = 8
MIN_READINGS = 10
_FEWEST_OF_A_SERIES = 4
_LEAST_CHANGE = 0.1  # of its mean, for a column to count as used up or as made
_USUAL_NAMES = {
    "strain": r"(strain|species|organism|isolate|genotype|treatment|medium)s?([\W_].*)?",
    "run": r"(run|experiment|batch|culture|flask|rep|replicate)s?([\W_].*)?",
    "time": r"(t|time|hours?|days?)([\W_].*)?",
    "biomass": r"(x|biomass|od\d*|cells|dcw|cdw)([\W_].*)?",
}


@dataclass(frozen=True, eq=False)
class Cultures:
    """A run's first reading of each series is given to every model. The later ones are scored."""

    series: list[str]  # biomass, the substrate if there is one, then products
    has_substrate: bool
    runs: list[str]
    strains: list[str]  # of each run. Each strain has parameters of its own.
    time_name: str
    first_time: Floats  # [series, runs], from the start of the run
    first_value: Floats  # [series, runs]
    # One entry for each later reading, in order of run.
    of_series: Ints
    of_run: Ints
    time: Floats
    value: Floats
    notes: list[str]
    left_out: UnusedColumns

    @property
    def products(self) -> list[str]:
        return self.series[1 + self.has_substrate :]

    def only(self, runs: Flags) -> Cultures:
        readings = runs[self.of_run]
        return replace(
            self,
            runs=np.array(self.runs)[runs].tolist(),
            strains=np.array(self.strains)[runs].tolist(),
            first_time=self.first_time[:, runs],
            first_value=self.first_value[:, runs],
            of_series=self.of_series[readings],
            of_run=(np.cumsum(runs) - 1)[self.of_run[readings]],
            time=self.time[readings],
            value=self.value[readings],
        )


@dataclass(frozen=True)
class _Roles:
    strain: list[SampleColumn]  # together they name a strain
    run: list[SampleColumn]  # together they name a run, with those of the strain among them
    time: SampleColumn
    biomass: SampleColumn
    others: list[SampleColumn]


def cultures_in(samples: Samples, options: Options) -> Cultures:
    roles = _roles(samples, options)
    time, run_names = roles.time, _names(samples, roles.run)
    when = pd.DataFrame(
        {"run": [name or "The run" for name in run_names], "time": samples.numbers(time)}
    )
    substrate, products, passed_over = _substrate_and_products(samples, options, roles, when)
    measured = [roles.biomass, *substrate, *products]
    names, needed = [each.name for each in measured], 1 + len(substrate)
    wide = pd.DataFrame({place: samples.numbers(each) for place, each in enumerate(measured)})
    wide, unused = wide.join(when), [each for each in roles.others if not each.is_numeric]
    _require_separate_runs(samples, wide, unused)
    long = wide.melt(["run", "time"], var_name="series").dropna()
    lifeless = (long["series"] == BIOMASS) & (long["value"] <= 0)
    long = long[~lifeless]
    repeats = long.duplicated(["run", "series", "time"]).sum()
    long = long.groupby(["run", "series", "time"], as_index=False)[["value"]].mean()

    readings = pd.crosstab(long["run"], long["series"]).reindex(columns=range(needed), fill_value=0)
    runs = readings.index[(readings >= 2).all(axis=1)]
    short = wide["run"].nunique() - len(runs)
    long = long[long["run"].isin(runs)]
    long = long.assign(
        run=runs.get_indexer(pd.Index(long["run"])),
        time=long["time"] - long.groupby("run")["time"].transform("min"),
    ).astype({"series": int})
    later = long.duplicated(["run", "series"])
    per_series = np.bincount(long["series"][later], minlength=len(names))
    if per_series[:needed].sum() < _fewest(needed) or per_series.min() < _FEWEST_OF_A_SERIES:
        raise BloomwheelError(
            f"Too few rows: after each run's first, a fit needs {_fewest(needed)} readings of "
            f"{listed(names[:needed])}, and {_FEWEST_OF_A_SERIES} of every column. "
            f"{names[per_series.argmin()]} has {per_series.min()}. Add readings, or leave it out."
        )
    if len(runs) > MAX_RUNS:
        raise BloomwheelError(f"There are more than {MAX_RUNS} runs. Split the table.")
    firsts = np.zeros((2, len(names), len(runs)))
    first = long[~later]
    firsts[:, first["series"], first["run"]] = first[["time", "value"]].to_numpy().T
    if substrate and firsts[1, SUBSTRATE].max() <= 0:
        raise BloomwheelError(f"No run starts with any {names[1]}. Choose the substrate's column.")
    rest = long[later]
    left_out = [
        (short, "run", f"with fewer than two readings of {' or of '.join(names[:needed])}"),
        (wide["time"].isna().sum(), "row", f"with no {time.name}"),
        (lifeless.sum(), "reading", f"of {names[0]} at or below zero"),
    ]
    notes = [*samples.notes, *passed_over.notes]
    notes += [f"Left out {count(int(many), what)} {why}." for many, what, why in left_out if many]
    if repeats:
        notes.append(f"Averaged {count(int(repeats), 'reading')} with others of the same time.")
    strain_of = dict(zip(when["run"], _names(samples, roles.strain), strict=True))
    cultures = Cultures(
        series=names,
        has_substrate=bool(substrate),
        runs=runs.tolist(),
        strains=[strain_of[run] for run in runs],
        time_name=time.name,
        first_time=firsts[0],
        first_value=firsts[1],
        of_series=rest["series"].to_numpy(),
        of_run=rest["run"].to_numpy(),
        time=rest["time"].to_numpy(),
        value=rest["value"].to_numpy(),
        notes=notes,
        left_out=passed_over,
    )
    return _pooled_if_too_many(cultures)


def _fewest(series: int) -> int:
    """Return the fewest that a fit needs of the later readings of biomass, or of biomass and
    substrate together.
    """
    return MIN_READINGS if series > 1 else MIN_READINGS // 2 + 1


def _pooled_if_too_many(cultures: Cultures) -> Cultures:
    strains, strain = np.unique(cultures.strains, return_inverse=True)
    readings = np.zeros((len(strains), len(cultures.series)))
    np.add.at(readings, (strain[cultures.of_run], cultures.of_series), 1)
    note = []
    if len(strains) > MAX_STRAINS or readings.min() < _FEWEST_OF_A_SERIES:
        note = [
            f"The {len(strains)} strains are fitted as one, so each parameter is an average. To "
            f"fit them apart, give at most {MAX_STRAINS}, each with {_FEWEST_OF_A_SERIES + 1} "
            "readings of every column."
        ]
    elif len(strains) > 1:
        return cultures
    return replace(cultures, strains=[""] * len(cultures.runs), notes=cultures.notes + note)


def _names(samples: Samples, naming: list[SampleColumn]) -> list[str]:
    for column in naming:
        if "" in column.cells:
            raise BloomwheelError(
                f'"{column.name}" names the runs, but is empty on line '
                f"{samples.lines[column.cells.index('')]}. Fill it in on every row."
            )
    return [" ".join(column.cells[row] for column in naming) for row in range(len(samples.lines))]


def _require_separate_runs(
    samples: Samples, wide: pd.DataFrame, unused: list[SampleColumn]
) -> None:
    """Refuse a table whose runs cannot be told apart.

    Readings of one time are averaged, which is right for duplicates but would merge runs.
    """
    read = wide.dropna(subset=[BIOMASS, "time"])
    again = read.duplicated(["run", "time"])
    restarts = read.groupby("run")["time"].diff() < 0
    for column in unused:
        labelled = read.assign(label=np.array(column.cells)[read.index])
        restarts |= ~labelled.duplicated(["run", "time", "label"])
    merged = again & restarts
    if merged.any():
        raise BloomwheelError(
            f"Line {samples.lines[read.index[merged][0]]} repeats an earlier time, and looks like "
            "another run. Say which column names the run, adding one if there is none."
        )


def _roles(samples: Samples, options: Options) -> _Roles:
    """Find each column's role, by its name where it is not chosen."""
    columns = samples.without(options.ignore)

    def find(role: str) -> list[SampleColumn]:
        if chosen := getattr(options, role):
            return [samples.column(chosen)]
        return [column for column in columns if re.fullmatch(_USUAL_NAMES[role], column.name, re.I)]

    time, biomass = (next(iter(find(role)), None) for role in ("time", "biomass"))
    if not (time and biomass) or time is biomass:
        raise BloomwheelError(
            "Batch cultures need one column each for time and biomass, and one for the run if "
            "there are several. Say which columns those are."
        )

    def labelling(role: str) -> list[SampleColumn]:
        """Return the columns that label a role.

        "Run time" and "culture density" do not: they measure something.
        """
        found = [each for each in find(role) if each not in (time, biomass)]
        if getattr(options, role):
            return found
        return [
            each
            for each in found
            if not (each.is_numeric and (np.nan_to_num(each.values) % 1).any())
        ]

    strain = labelling("strain")
    naming = [*strain, *labelling("run")]
    run = [column for column in samples.columns if column in naming]
    others = [column for column in columns if column not in (time, biomass, *run)]
    return _Roles(strain, run, time, biomass, others)


def _substrate_and_products(
    samples: Samples, options: Options, roles: _Roles, when: pd.DataFrame
) -> tuple[list[SampleColumn], list[SampleColumn], UnusedColumns]:
    """Return the substrate and the products.

    The substrate, if any, is the first column that is used up. Products are those that rise.
    """
    substrate = [samples.column(options.substrate)] if options.substrate else []
    if substrate and (
        substrate[0] not in roles.others or _change(samples.numbers(substrate[0]), when) >= 0
    ):
        raise BloomwheelError(
            f'"{substrate[0].name}" is not used up as the cultures grow, so it cannot be the '
            "substrate. Choose another column, or none."
        )
    kept = [samples.column(name) for name in options.keep]
    products, left_out = [], UnusedColumns()
    for column in roles.others:
        if column in substrate or not column.is_numeric:
            continue
        change = _change(column.values, when)
        if column in kept:
            products.append(column)
        elif column.counts_rows or column.kind in (ColumnKind.CONDITION, ColumnKind.PLACE_OR_TIME):
            left_out.add(column, "neither food nor product")
        elif change < -_LEAST_CHANGE and not substrate:
            substrate = [column]
        elif change > _LEAST_CHANGE:
            products.append(column)
        else:
            left_out.add(column, "neither the substrate nor a product that builds up")
    if len(products) > MAX_PRODUCTS:
        raise BloomwheelError(
            f"{len(products)} other columns would be read as products, and the limit is "
            f"{MAX_PRODUCTS}. Leave some out."
        )
    return substrate, products, left_out


def _change(values: Floats, when: pd.DataFrame) -> float:
    """Return the change from a run's first reading to its last, on average, as a share of the
    column's mean size.
    """
    by_run = when.assign(value=values).dropna().sort_values("time").groupby("run")["value"]
    return float((by_run.last() - by_run.first()).mean() / (np.nanmean(np.abs(values)) or 1))
