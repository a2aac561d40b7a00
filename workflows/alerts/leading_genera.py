"""Which genera make up most of a site's cyanobacteria."""

from collections import Counter

import numpy as np

from ingest.tables.taxa import genus_of, is_count_of_genus
from models.alerts.presets import is_all_cyanobacteria
from models.derived import is_derived
from models.measures.units import convert, converts
from models.record import Record, Series

_LEADING_GENERA, _LEAST_SHARE = 4, 0.01


def leading_genera(during: Record) -> tuple[list[tuple[str, float]], str]:
    """Return the genera with the largest shares, and what those are shares of.

    That is all cyanobacteria on the days that were counted by genus, where the site has that total.
    """
    counted = [
        s for s in during.values() if is_count_of_genus(s.variable) and not is_derived(s.variable)
    ]
    if not counted:
        return [], ""
    ((unit, _),) = Counter(series.variable.unit for series in counted).most_common(1)
    counted = [series for series in counted if series.variable.unit == unit]
    days = np.unique(np.concatenate([series.sampled for series in counted]))
    wholes = (s for s in during.values() if is_all_cyanobacteria(s.variable))
    whole = next(
        (s for s in wholes if converts(s.variable.unit, unit) and np.isin(s.sampled, days).any()),
        None,
    )
    if whole:
        days = np.intersect1d(days, whole.sampled)

    def amount(series: Series) -> float:
        values, qualifiers = series.results
        kept = (qualifiers != "<") & np.isin(series.sampled, days)
        return float(convert(values[kept], series.variable.unit, unit).sum())

    sums: Counter[str] = Counter()
    for series in counted:
        sums[genus_of(series.variable.label).capitalize()] += amount(series)  # type: ignore[assignment]
    total = max(sums.total(), amount(whole) if whole else 0) or 1.0
    shares = [(genus, own / total) for genus, own in sums.most_common(_LEADING_GENERA) if own]
    of = "all cyanobacteria" if whole else "the genera that were named"
    return shares[:1] + [pair for pair in shares[1:] if pair[1] >= _LEAST_SHARE], f"{of}, in {unit}"
