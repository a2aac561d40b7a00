"""Batch cultures: runs in which biomass grows on a substrate and may make products."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.arrays import Floats, Ints
from models.errors import BloomwheelError
from models.explain.words import count
from models.study.options import Options
from models.study.samples import Column, Samples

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
    run, time, measured = _roles(samples, options)
    names = [each.name for each in measured]
    wide = pd.DataFrame({place: samples.numbers(each) for place, each in enumerate(measured)})
    wide = wide.assign(run=run.cells if run else "The run", time=samples.numbers(time))
    long = wide.melt(["run", "time"], var_name="series").dropna()
    long = long[(long["series"] != BIOMASS) | (long["value"] > 0)]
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
    why = f"with fewer than two readings of {names[0]} or of {names[1]}"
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
        notes=[f"Left out {count(short, 'run')} {why}."] if short else [],
    )


def _roles(samples: Samples, options: Options) -> tuple[Column | None, Column, list[Column]]:
    """By name where not chosen. The substrate is then the first other column of numbers."""
    columns = samples.without(options.ignore)
    found: dict[str, Column | None] = {}
    for role, pattern in _USUAL_NAMES.items():
        usual = (each for each in columns if re.fullmatch(pattern, each.name, re.IGNORECASE))
        chosen = getattr(options, role)
        found[role] = samples.column(chosen) if chosen else next(usual, None)
    rest = [each for each in columns if each.is_numeric and each not in found.values()]
    substrate = samples.column(options.substrate) if options.substrate else next(iter(rest), None)
    time, biomass = found["time"], found["biomass"]
    if not (time and biomass and substrate) or len({time, biomass, substrate, found["run"]}) < 4:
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
    return found["run"], time, [biomass, substrate, *products]
