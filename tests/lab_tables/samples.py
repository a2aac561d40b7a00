"""Simulate the true results, and the samples that a lab reports around them."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tests.lab_tables.analytes import Analyte

MEANINGS = ["reject", "below", "above", "fine"]
PRIVATE_CODES = {"INV": ["reject"], "NR1": MEANINGS, "XQ": MEANINGS, "E": ["above", "fine"]}


@dataclass(frozen=True)
class Result:
    """Hold one result in the stored unit. `meaning` is one of MEANINGS."""

    analyte: Analyte
    value: float
    meaning: str = "fine"
    code: str = ""


@dataclass(frozen=True)
class Sample:
    """Hold one report of one bottle. `kind` is raw, duplicate, blank or other."""

    bottle: int
    taken: datetime
    reported: datetime
    results: tuple
    kind: str = "raw"


def scaled(result, ratio):
    """Return a detected result at a multiple of another's value, to three figures."""
    value = float(f"{result.value * ratio:.3g}")
    return Result(result.analyte, round(value) if result.analyte.is_count else value)


def result_meaning(meaning, result, code=""):
    """Return a result with a new meaning, moved to the end of the range if it lies beyond."""
    ends = {"below": result.analyte.limit, "above": result.analyte.top}
    return Result(result.analyte, ends.get(meaning, result.value), meaning, code)


def simulate_result(habits, analyte, is_first):
    """Return one raw-water result. A table's first is detected, so its truth is never empty."""
    rng = habits.rng
    low, high = 2 * analyte.limit, 0.7 * analyte.top
    result = scaled(Result(analyte, low), (high / low) ** rng.random())
    if is_first or analyte.is_genus:
        return result
    meanings = ["fine", "reject"] if analyte.is_count else ["fine", "reject", "below", "above"]
    [meaning] = rng.choices(meanings, [70, 6, 18, 6][: len(meanings)])
    codes = {"fine": [""] * 12 + ["J", "H"], "reject": ["R", "Rejected"]}
    return result_meaning(meaning, result, rng.choice(codes.get(meaning, [""])))


def add_private_code(habits, samples):
    """Put a code that only the lab can explain on one result, if there is one to spare."""
    places = [
        (row, column)
        for row, sample in enumerate(samples)
        for column, result in enumerate(sample.results)
        if (row or column) and not result.analyte.is_count
    ]
    if not places or habits.rng.random() > 0.2:
        return
    code = habits.rng.choice(list(PRIVATE_CODES))
    meaning = habits.rng.choice(PRIVATE_CODES[code])
    if meaning == "below" and habits.non_detect == "ND" and not habits.has_limits:
        # Its number would give away the limit that a bare ND must lack.
        meaning = "fine"
    row, column = habits.rng.choice(places)
    results = list(samples[row].results)
    detected = simulate_result(habits, results[column].analyte, is_first=True)
    results[column] = result_meaning(meaning, detected, code)
    samples[row] = replace(samples[row], results=tuple(results))
    habits.questions.add(f"private_code:{code}={meaning}")


def simulate_samples(habits, analytes):
    """Return the raw-water samples of one to six days, with any replicates."""
    rng = habits.rng
    # A first day over 12 settles the order of day and month.
    taken = datetime(rng.randint(2021, 2025), rng.randint(4, 9), rng.randint(13, 28))
    samples = []
    for day in range(1 if habits.layout == "certificate" else rng.randint(1, 6)):
        taken = taken.replace(hour=rng.randint(7, 14), minute=rng.randrange(0, 60, 5))
        results = [simulate_result(habits, a, not day and a is analytes[0]) for a in analytes]
        samples.append(Sample(10 * day + 1, taken, taken + timedelta(5), tuple(results)))
        taken += timedelta(rng.choice([7, 7, 14, 10]))
    add_private_code(habits, samples)
    if habits.layout in ("long", "wide") and rng.random() < 0.25:
        can_be_unmarked = habits.separator in (None, "station")
        mark = rng.choice(["number", "duplicate", *["unmarked"] * can_be_unmarked])
        ratio = rng.choice([0.92, 0.95, 1.04, 1.08] if mark == "unmarked" else [0.75, 1.05, 1.3])
        sample = rng.choice(samples)
        results = [scaled(r, ratio) for r in sample.results if r.meaning == "fine" and not r.code]
        if results:
            habits.features.add(f"replicate:{mark}")
            samples.append(
                replace(sample, bottle=sample.bottle + 1, results=tuple(results), kind="duplicate")
            )
    return samples


def true_results(habits, samples):
    """Return what a raw-water site should store, as {(quantity, day): (sign, value)}."""
    is_bare = habits.non_detect == "ND" and not habits.has_limits
    signs, bottles = {}, {}
    for sample in samples:
        for result in sample.results:
            if result.meaning != "reject":
                key = result.analyte.quantity, sample.taken.date().isoformat()
                signs[key] = {"below": "<", "above": ">", "fine": ""}[result.meaning]
                totals = bottles.setdefault(key, {})
                value = 0 if is_bare and result.meaning == "below" else result.value
                totals[sample.bottle] = totals.get(sample.bottle, 0) + value
    return {
        key: (signs[key], round(sum(totals.values()) / len(totals), 9))
        for key, totals in bottles.items()
    }


def other_water(sample):
    """Return the same day's sample of cleaner water, far from any detected raw result."""
    results = [scaled(result, 0.3) for result in sample.results]
    results = [
        result_meaning("below", r) if r.value <= r.analyte.limit and not r.analyte.is_count else r
        for r in results
    ]
    return replace(sample, bottle=sample.bottle + 2, results=tuple(results), kind="other")


def with_unwanted_samples(habits, samples):
    """Return the samples in file order, among other water, a blank and a superseded report."""
    rng, first, samples = habits.rng, samples[0], list(samples)
    if habits.separator:
        samples += [other_water(sample) for sample in samples if sample.kind == "raw"]
    if habits.layout in ("long", "wide", "blocks"):
        blank = tuple(result_meaning("below", r) for r in first.results if not r.analyte.is_count)
        if blank and habits.uses("field_blank", 0.18):
            samples.append(replace(first, bottle=5, results=blank, kind="blank"))
        if habits.uses("correction", 0.16):
            right, *rest = first.results
            samples[0] = replace(first, results=(scaled(right, rng.choice([2, 10])), *rest))
            is_partial = habits.layout == "long" and habits.uses("correction:one_result", 0.5)
            results = (right,) if is_partial else first.results
            samples.append(replace(first, reported=first.reported + timedelta(8), results=results))
    rng.shuffle(samples)
    if not habits.uses("unsorted", 0.15):
        samples.sort(key=lambda sample: sample.taken, reverse=habits.uses("newest_first", 0.15))
    return samples
