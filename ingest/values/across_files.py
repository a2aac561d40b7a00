"""Compare a file's samples with those that other files have stored."""

from collections.abc import Iterator

import numpy as np

from ingest.readings import Doubt
from ingest.values import doubts, samples, unlike_results
from models import words
from models.arrays import Ints
from models.daily_values import SampleResults
from models.import_choices import Question
from models.record import Variable


def unlike_stored(
    variable: Variable,
    before: SampleResults,
    given: SampleResults,
    after: SampleResults,
    ratio: float,
) -> list[Question]:
    """Ask about a further sample of a day that is more than `ratio` apart from those stored."""
    days = np.intersect1d(before["sampled"], given["sampled"])
    for day in days[_results_on(after, days) > _results_on(given, days)].tolist():
        was, sent, now = (samples.on_day(results, day) for results in (before, given, after))
        if len(samples.samples_of(now)) <= max(map(len, map(samples.samples_of, (was, sent)))):
            continue  # it corrects a sample
        column = samples.samples_in(now)
        # A result above the method's range agrees with any higher one.
        column.value[column.qualifier == ">"] = column.value.max()
        for places in unlike_results.unlike_sets(column, ratio):
            return [unlike_results.repeats_question(variable, samples.samples_in(now), places)]
    return []


def moved_samples(
    variable: Variable, before: SampleResults, given: SampleResults
) -> Iterator[Doubt]:
    """Raise each stored result that a file gives for another day, under the same sample ID."""
    names, first, uses = np.unique(before["sample"], return_index=True, return_counts=True)
    named_once = before[first[(uses == 1) & (names != 0)]]
    old = named_once[
        np.isin(named_once["sample"], given["sample"]) & (named_once["qualifier"] == "")
    ]
    old = old[~np.isin(old["sampled"], given["sampled"])]
    for day, name, value in zip(
        *(old[field].tolist() for field in ("sampled", "sample", "value")), strict=True
    ):
        again = given[(given["sample"] == name) & (given["value"] == value)]
        if len(again) == 1 and value:
            fault = f"is now given for {words.day_name(again['sampled'][0])}, with the same ID. "
            yield doubts.doubt(
                variable.name, variable.label, day, fault + "Exclude the day that is wrong"
            )


def _results_on(results: SampleResults, days: Ints) -> Ints:
    sampled: Ints = results["sampled"]
    return sampled.searchsorted(days, "right") - sampled.searchsorted(days)
