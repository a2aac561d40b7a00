"""Batch cultures: runs in which biomass grows on a substrate and may make products."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.arrays import Floats, Ints
from models.errors import BloomwheelError
from models.explain.words import count
from models.study.options import Options
from models.study.problems.samples import SampleColumn, Samples

BIOMASS, SUBSTRATE = 0, 1
MAX_PRODUCTS = 4
MAX_RUNS = 500
MIN_READINGS = 10
_USUAL_NAMES = {
    "run": r"(run|experiment|batch|culture|flask|strain|replicate)s?([\W_].*)?",
    "time": r"(t|time|hours?|days?)([\W_].*)?",
    "biomass": r"(x|biomass|od\d*|cells|dcw|cdw)([\W_].*)?",
}


@dataclass(frozen=True, eq=False)
class Cultures:
    """A run's first reading of each series is given to every model. The later ones are scored."""

    series: list[str]  # biomass, the substrate, then products
    runs: list[str]
    time_name: str
    first_time: Floats  # [series, runs], from the start of the run
    first_value: Floats  # [series, runs]
    # One entry for each later reading.
    of_series: Ints
    of_run: Ints
    time: Floats
    value: Floats
    notes: list[str]


def cultures_in(samples: Samples, options: Options) -> Cultures:
    naming, time, measured, unused = _roles(samples, options)
    names = [each.name for each in measured]
    wide = pd.DataFrame({place: samples.numbers(each) for place, each in enumerate(measured)})
    wide = wide.assign(run=_run_names(samples, naming), time=samples.numbers(time))
    _require_separate_runs(samples, wide, unused)
    long = wide.melt(["run", "time"], var_name="series").dropna()
    lifeless = (long["series"] == BIOMASS) & (long["value"] <= 0)
    long = long[~lifeless]
    repeats = long.duplicated(["run", "series", "time"]).sum()
    long = long.groupby(["run", "series", "time"], as_index=False)[["value"]].mean()

    readings = pd.crosstab(long["run"], long["series"]).reindex(columns=range(2), fill_value=0)
    runs = readings.index[(readings >= 2).all(axis=1)]
    short = wide["run"].nunique() - len(runs)
    long = long[long["run"].isin(runs)]
    long = long.assign(
        run=runs.get_indexer(pd.Index(long["run"])),
        time=long["time"] - long.groupby("run")["time"].transform("min"),
    ).astype({"series": int})
    later = long.duplicated(["run", "series"])
    per_series = np.bincount(long["series"][later], minlength=len(names))
    if per_series[:2].sum() < MIN_READINGS or per_series.min() < 4:
        raise BloomwheelError(
            f"Too few rows: after each run's first, a fit needs {MIN_READINGS} readings of "
            f"{names[0]} and {names[1]} together, and 4 of every column. "
            f"{names[per_series.argmin()]} has {per_series.min()}. Add readings, or leave it out."
        )
    if len(runs) > MAX_RUNS:
        raise BloomwheelError(f"There are more than {MAX_RUNS} runs. Split the table.")
    firsts = np.zeros((2, len(names), len(runs)))
    first = long[~later]
    firsts[:, first["series"], first["run"]] = first[["time", "value"]].to_numpy().T
    if firsts[1, SUBSTRATE].max() <= 0:
        raise BloomwheelError(f"No run starts with any {names[1]}. Choose the substrate's column.")
    rest = long[later]
    left_out = [
        (short, "run", f"with fewer than two readings of {names[0]} or of {names[1]}"),
        (wide["time"].isna().sum(), "row", f"with no {time.name}"),
        (lifeless.sum(), "reading", f"of {names[0]} at or below zero"),
    ]
    notes = [f"Left out {count(int(many), what)} {why}." for many, what, why in left_out if many]
    if repeats:
        notes.append(f"Averaged {count(int(repeats), 'reading')} with others of the same time.")
    return Cultures(
        series=names,
        runs=runs.tolist(),
        time_name=time.name,
        first_time=firsts[0],
        first_value=firsts[1],
        of_series=rest["series"].to_numpy(),
        of_run=rest["run"].to_numpy(),
        time=rest["time"].to_numpy(),
        value=rest["value"].to_numpy(),
        notes=notes,
    )


def _run_names(samples: Samples, naming: list[SampleColumn]) -> list[str]:
    for column in naming:
        if "" in column.cells:
            raise BloomwheelError(
                f'"{column.name}" names the runs, but is empty on line '
                f"{samples.lines[column.cells.index('')]}. Fill it in on every row."
            )
    return [
        " ".join(column.cells[row] for column in naming) or "The run"
        for row in range(len(samples.lines))
    ]


def _require_separate_runs(
    samples: Samples, wide: pd.DataFrame, unused: list[SampleColumn]
) -> None:
    """Readings of one time are averaged, which is right for duplicates but would merge runs."""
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


def _roles(
    samples: Samples, options: Options
) -> tuple[list[SampleColumn], SampleColumn, list[SampleColumn], list[SampleColumn]]:
    """The columns that together name a run, the time, the series, and the columns of words.

    Each is found by its name where not chosen. The substrate is the first other column of numbers.
    """
    columns = samples.without(options.ignore)

    def find(role: str) -> list[SampleColumn]:
        if chosen := getattr(options, role):
            return [samples.column(chosen)]
        return [each for each in columns if re.fullmatch(_USUAL_NAMES[role], each.name, re.I)]

    time, biomass = (next(iter(find(role)), None) for role in ("time", "biomass"))
    # "Run time" and "culture density" may have been chosen for other roles.
    naming = [each for each in find("run") if each not in (time, biomass)]
    if not options.run:
        # A second column counts only if it labels rows, like a replicate, and measures nothing.
        naming[1:] = [each for each in naming[1:] if not (np.nan_to_num(each.values) % 1).any()]
    others = [each for each in columns if each not in (time, biomass, *naming)]
    rest = [each for each in others if each.is_numeric and not each.counts_rows]
    substrate = samples.column(options.substrate) if options.substrate else next(iter(rest), None)
    if not (time and biomass and substrate) or time is biomass or substrate not in others:
        raise BloomwheelError(
            "Batch cultures need one column each for time, biomass and substrate, and one for the "
            "run if there are several. Say which columns those are."
        )
    products = [each for each in rest if each is not substrate]
    if len(products) > MAX_PRODUCTS:
        raise BloomwheelError(
            f"{len(products)} other columns would be read as products, and the limit is "
            f"{MAX_PRODUCTS}. Leave some out."
        )
    unused = [each for each in others if not each.is_numeric]
    return naming, time, [biomass, substrate, *products], unused
