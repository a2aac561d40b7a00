"""A folder of real lakes, and scores against truth worked out here from its files.

`index.csv` has the columns name, target, horizons and lake. Each site is a folder of dated tables.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ingest.values.variables import variable_of
from models.days import new_year
from models.measures.quantities import stem_of
from models.measures.units import split_unit, symbol_of
from models.record import Series

TEST_YEARS = 5


@dataclass(frozen=True, eq=False)
class Lake:
    name: str
    target: str
    horizons: tuple[int, ...]
    record: dict
    waterbody: str
    lake: str  # empty for a site with no neighbours

    @property
    def offset(self):
        """Of the scale that is scored. It comes from the whole record, and no forecast sees it."""
        values = self.record[self.target].value
        return np.quantile(values[values > 0], 0.9) / 100

    def log_values(self, values):
        return np.log10(np.maximum(values, 0) / self.offset + 1)

    def between(self, first_year, last_year):
        """The record with only these calendar years."""
        kept = {}
        for name, series in self.record.items():
            days = series.sampled
            inside = (days >= new_year(first_year)) & (days < new_year(last_year + 1))
            if inside.any():
                kept[name] = replace(
                    series, sampled=days[inside], known=days[inside], value=series.value[inside]
                )
        return kept

    def truth(self, horizon):
        """Each day with a sample and another within the horizon. `test` marks those scored."""
        series = self.record[self.target]
        log_values = pd.Series(self.log_values(series.value), series.sampled.astype("M8[D]"))
        daily = log_values.asfreq("D")
        days = pd.DataFrame(
            {
                "peak": daily[::-1].rolling(horizon, min_periods=1).max()[::-1].shift(-1),
                "latest": log_values,
                "recent_peak": daily.rolling(horizon, min_periods=1).max(),
            }
        ).dropna()
        days["year"], days["day"] = days.index.year, days.index.to_numpy("M8[D]").astype(int)
        years = sorted(set(days.year))
        later = years[max(2, len(years) - TEST_YEARS) :]
        scored = [year for year in later if (days.day + horizon < new_year(year)).sum() >= 30]
        return days.assign(test=days.year.isin(scored))


def lakes_in(folder):
    lakes = []
    for row in pd.read_csv(folder / "index.csv", dtype=str, keep_default_na=False).itertuples():
        record = {}
        for path in sorted((folder / row.name).glob("*.csv")):
            for header, column in pd.read_csv(path, parse_dates=[0], index_col=0).items():
                if len(values := column.dropna()):
                    # Two headers may differ only in punctuation, which a variable's name drops.
                    variable = replace(_variable(header, path.stem), name=header)
                    days = values.index.to_numpy("M8[D]").astype(int)
                    record[variable.name] = Series(variable, days, days, values.to_numpy(float))
        waterbody = row.lake or row.name.split("-")[0]
        horizons = tuple(map(int, row.horizons.split()))
        lakes.append(Lake(row.name, row.target, horizons, record, waterbody, row.lake))
    return lakes


def _variable(header, group):
    words, unit = split_unit(header)
    return variable_of(stem_of(words, symbol_of(unit)), symbol_of(unit), group)


def skill(truth, forecast):
    """The share of the better naive forecast's squared error that is removed."""
    naive = min(((truth[name] - truth.peak) ** 2).mean() for name in ("latest", "recent_peak"))
    return 1 - ((forecast - truth.peak) ** 2).mean() / naive
