"""Gather what a site's overview says of the lake this week."""

from collections.abc import Iterable, Sequence

from ingest.tables.taxa import is_count_of_genus
from models import words
from models.alerts.measured import Measured
from models.alerts.this_week import ThisWeek, about_sampling, compare_conditions, sensed_since
from models.measures.finished_water import is_finished
from models.record import STALE_AFTER_DAYS, Record
from workflows.alerts.leading_genera import leading_genera


def this_week(
    record: Record, measured: Sequence[Measured], sensors: Iterable[str], on: int
) -> ThisWeek:
    """Describe a site on a day. `measured` are the results that it shows, the main one first."""
    known = {name: series.known_by(on) for name, series in record.items() if not is_finished(name)}
    known = {name: series for name, series in known.items() if len(series.value)}
    unusual, usual = compare_conditions(known, on)
    of_lab = [m for m in measured if m.variable.name in known and not m.is_sensor]
    if not of_lab or of_lab[0] != measured[0]:
        return ThisWeek(None, _genus(known, on), unusual, usual)
    main, *others = (known[latest.variable.name] for latest in of_lab)
    best_first = sorted(sensors, key=lambda name: ("phycocyanin" not in name, len(name)))
    sensed = sensed_since(measured[0], (known[name] for name in best_first if name in known))
    sampling = tuple(about_sampling(main, others, on))
    return ThisWeek(sensed, _genus(known, on), unusual, usual, sampling)


def _genus(known: Record, on: int) -> str:
    counted = (int(s.sampled[-1]) for s in known.values() if is_count_of_genus(s.variable))
    day = max(counted, default=None)
    if day is None or on - day > STALE_AFTER_DAYS:
        return ""
    that_day = {name: s.only(s.sampled == day) for name, s in known.items() if day in s.sampled}
    shares, of = leading_genera(that_day)
    if not shares:
        return ""
    (genus, share), of = shares[0], of.partition(",")[0]
    return f"{genus} led on {words.day_name(day)}, with {words.weight(share)} of {of}."
