"""Offer a study's indicator taxa to the forecast, as a new data group."""

from models.days import to_date
from models.errors import BloomwheelError
from models.explain import words
from models.import_choices import Choices
from models.record import Series
from models.study.options import OFFERED_GROUP, Grouping
from store.data import records
from workflows.data.csv_files import csv_text
from workflows.data.file_import import File, import_files
from workflows.home import Home
from workflows.sites import read_site
from workflows.study.stored import Subject, open_study


def offer_indicators(home: Home, number: int, grouping: Grouping, site: str | None = None) -> str:
    """Copies their counts from the day after they were chosen. Repeat it to copy newer counts."""
    study, report = open_study(home, number, Subject(site) if site else None)
    offer = report.figures.get("offer")
    if not study.site or not offer:
        raise BloomwheelError(
            f"Study {number} has no indicator taxa to offer. Study a site's organisms first."
        )
    with read_site(home, study.site) as (db, stored):
        record = records.load_record(db, stored)
    series = [record[name] for name in offer["variables"][grouping] if name in record]
    content = _dated_table(series, offer["chosen_on"])
    file = File(f"indicator taxa of study {number}.csv", content)
    import_files(home, study.site, [file], Choices(group=OFFERED_GROUP))
    return (
        f'{study.site} now has the data group "{OFFERED_GROUP}", which holds {len(series)} taxa '
        f"from {words.day_name(offer['chosen_on'] + 1)} on. Train again to try them."
    )


def _dated_table(series: list[Series], chosen_on: int) -> bytes:
    """Each count as it was first reported, and on that day, so no past forecast sees it early."""
    rows: dict[tuple[int, int], list[float | None]] = {}
    for place, each in enumerate(series):
        entries = zip(each.sampled.tolist(), each.known.tolist(), each.value.tolist(), strict=True)
        first = {day: (known, value) for day, known, value in reversed(list(entries))}
        for day, (known, value) in first.items():
            if day > chosen_on:
                rows.setdefault((day, known), [None] * len(series))[place] = value
    if not rows:
        raise BloomwheelError(
            f"These taxa were chosen from the samples up to {words.day_name(chosen_on)}, and there "
            "are no later ones to offer. Import more counts."
        )
    header = ["date", "report_date", *(f"indicator_{each.variable.name}" for each in series)]
    lines = ([*map(to_date, days), *values] for days, values in sorted(rows.items()))
    return csv_text(header, lines).encode()
