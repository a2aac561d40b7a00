"""Tell a corrected taxon from a whole count that is issued again, where a taxon may have gone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ingest.values.batches import Batch
from ingest.values.daily_values import daily_values
from ingest.values.samples import in_order, on_day, pair_samples, samples_in, samples_of
from models.daily_values import NONE_SEEN, NOT_REPORTED, Contribution, SampleResults, no_results
from models.measures.finished_water import is_finished
from models.measures.units import convert, converts
from models.record import Variable

_WHICH = ["sampled", "second", "sample", "depth", "part"]


def with_withdrawn_taxa(
    batches: Sequence[Batch], stored: Mapping[Variable, SampleResults]
) -> list[Batch]:
    """Return the batches, with a count of zero for each taxon that a re-issue no longer has."""
    return [
        batch
        for water in (False, True)
        for batch in _in_one_water(
            [batch for batch in batches if is_finished(batch.variable) == water],
            {variable: own for variable, own in stored.items() if is_finished(variable) == water},
        )
    ]


def _in_one_water(
    batches: Sequence[Batch], stored: Mapping[Variable, SampleResults]
) -> list[Batch]:
    found = {batch.variable: batch for batch in batches}
    sums = [batch for batch in batches if batch.contribution.results["part"].any()]
    for unit in dict.fromkeys(batch.variable.unit for batch in sums):
        new = _taxa({each.variable: each.contribution.results for each in sums}, unit)
        withdrawn = dict(_withdrawn(_taxa(stored, unit), new))
        for variable, results in stored.items() if withdrawn else ():
            places = [at for at, key in enumerate(results[_WHICH].tolist()) if key in withdrawn]
            if not places or not converts(variable.unit, unit):
                continue
            zeros = results[places]
            zeros[_WHICH] = [withdrawn[key] for key in zeros[_WHICH].tolist()]
            zeros["value"], zeros["qualifier"] = 0, ""
            batch = found.get(variable, Batch(variable, (), Contribution(no_results())))
            whole = in_order(batch.contribution.results, zeros)
            values = daily_values(samples_in(whole), adds_up=False)
            contribution = replace(batch.contribution, values=values, results=whole)
            found[variable] = replace(batch, contribution=contribution)
    return list(found.values())


def _taxa(results: Mapping[Variable, SampleResults], unit: str) -> SampleResults:
    """Return each taxon of each sample once, of all the sums in this kind of unit."""
    parts = [no_results()]
    for variable, own in results.items():
        if converts(variable.unit, unit):
            parts.append(own[own["part"] > NONE_SEEN])
            parts[-1]["value"] = convert(parts[-1]["value"], variable.unit, unit)
    whole = np.concatenate(parts)
    return in_order(whole[np.unique(whole[_WHICH], return_index=True)[1]])


def _by_taxon(results: SampleResults) -> dict[int, float]:
    return dict(zip(results["part"].tolist(), results["value"].tolist(), strict=True))


def _withdrawn(
    old: SampleResults, new: SampleResults
) -> Iterator[tuple[tuple[float, ...], tuple[float, ...]]]:
    """Yield each withdrawn taxon as it is stored, and as it would stand in the new file."""
    for day in np.intersect1d(old["sampled"], new["sampled"]).tolist():
        before, after = samples_of(on_day(old, day)), samples_of(on_day(new, day))
        for key, earlier in pair_samples(list(before), list(after)).items():
            if NOT_REPORTED < after[key]["reported"].max() < before[earlier]["reported"].max():
                continue  # an earlier report withdraws nothing
            was, now = _by_taxon(before[earlier]), _by_taxon(after[key])
            was = {part: value for part, value in was.items() if value}
            gained = [value for part, value in now.items() if part not in was]
            repeated = sum(
                math.isclose(now.get(part, -1), value, rel_tol=1e-5) for part, value in was.items()
            )
            is_whole = 2 * repeated > len(was) or (len(now) >= len(was) and len(now) > 1)
            for part in was.keys() - now.keys():
                if is_whole or np.isclose(gained, was[part]).any():
                    yield (day, *earlier, part), (day, *key, part)
