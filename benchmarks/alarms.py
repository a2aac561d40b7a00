"""How many notices a real season sends, and how many real rises the sensor alarm catches.

python -m benchmarks.alarms FOLDER_OF_LAKES
"""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import datetime, time, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks import results
from benchmarks.results import report
from models.alerts.alarms import Happened
from models.alerts.results import Result, Results
from models.alerts.sensor_jumps import follow_sensors
from models.alerts.transitions import Moment
from models.days import to_date, years_of
from models.import_choices import Choices
from models.record import Series, Variable
from models.variable_kinds import is_pigment
from store.alerts import outbox
from workflows.alerts import channels
from workflows.alerts.answer_alarms import answer_alarms
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.alerts.send_notices import send_notices
from workflows.alerts.status_cache import cached_status
from workflows.alerts.write_notices import write_notices
from workflows.data.files.file_import import File, import_files
from workflows.data.lab_delays import set_delays
from workflows.home import open_home
from workflows.settings import Settings
from workflows.sites import read_site
from workflows.training.train import train_site

LAB_DAYS, SAMPLED_EVERY = 2, 7
# The lake and year, each file with its delay in days, what is forecast, and the levels.
SEASONS = [
    (
        ("nakdong-dalseong", 2018, {"algae": LAB_DAYS, "sonde": 0}, "cyanobacteria_cells_ml"),
        [("Caution", "1000", "", "", "2"), ("Warning", "10000", "", "", "2")],
    ),
    (
        ("erie-we2", 2019, {"algae": LAB_DAYS, "toxins": LAB_DAYS}, "particulate_microcystin_ug_l"),
        [("Young children", "0.3", ""), ("Everyone", "1.6", "")],
    ),
    (("buffalo-pound", 2018, {"sonde": 0}, "phycocyanin_rfu"), [("High", "3", "")]),
]


def main(folder):
    folder = Path(folder)
    if not folder.is_dir():
        print(f"Skipped: there is no folder {folder}.")
        return True
    for file in sorted(folder.glob("*/sonde.csv")):
        if sensors := _pigment_sensors(file):
            _report_jumps(file.parent.name, sensors)
    for season, levels in SEASONS:
        kinds, at_level = _replay(folder, *season, levels)
        said = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        print(
            f"{season[0]} {season[1]}: {kinds.total()} notices ({said}); {at_level} days at a level"
        )
    return not results.missed


def _pigment_sensors(file):
    table = pd.read_csv(file, parse_dates=["date"]).set_index("date")
    sensors = []
    for name in table:
        variable, values = Variable(name, name, "", "sonde"), table[name].dropna()
        days = values.index.to_numpy("M8[D]").astype(np.int64)
        if is_pigment(variable) and np.median(np.diff(days)) <= 2:
            sensors.append(Series(variable, days, days, values.to_numpy(float)))
    return sensors


def _report_jumps(name, sensors):
    """Replay a sonde beside a weekly count, whose results come two days late."""
    alarms, raised = {}, []
    for day in np.unique(np.concatenate([sensor.sampled for sensor in sensors])).tolist():
        known = [own for sensor in sensors if len((own := sensor.known_by(day)).value)]
        sampled = (day - LAB_DAYS) // SAMPLED_EVERY * SAMPLED_EVERY
        counts = Results(Variable("count", "", "", ""), {sampled: [Result(sampled, 0)]})
        when = Moment(day, datetime.combine(to_date(day), time()))
        for change in follow_sensors(list(alarms.values()), known, counts, [], when):
            key = change.alarm.id or len(alarms) + 1
            alarms[key] = replace(change.alarm, id=key)
            raised += [day] * (change.happened is Happened.RAISED)
    days, rises = np.array(raised, np.int64), _rises(sensors[0])
    caught = sum(((days >= rise - 14) & (days <= rise + 1)).any() for rise in rises)
    seasons = len(set(years_of(sensors[0].sampled)))
    print(f"{name}: {len(days)} alarms in {seasons} seasons, for {caught} of {len(rises)} rises")
    most = max(Counter(years_of(days)).values(), default=0)
    report(f"{name}: most sensor alarms in a season", most, "", at_most=4)


def _rises(sensor):
    """The days on which it enters its top tenth, from a third of that within two weeks."""
    top, rises = np.quantile(sensor.value, 0.9), []
    for day, value in zip(sensor.sampled, sensor.value, strict=True):
        before = sensor.value[(sensor.sampled < day) & (sensor.sampled >= day - 14)]
        if len(before) >= 7 and before.max() < top <= value and value >= 3 * before.min():
            rises.append(day)
    return rises


def _replay(folder, name, year, delays, target, levels):
    """Import May to October day by day, and acknowledge each alarm on the morning that it comes."""
    tables = {group: pd.read_csv(folder / name / f"{group}.csv") for group in delays}
    clock = {"now": datetime(year, 4, 30, 7)}

    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return clock["now"].astimezone(zone)

    def take_in(first):
        for group, table in tables.items():
            last = f"{clock['now'] - timedelta(delays[group]):%F}"
            rows = table[table["date"].between(first or last, last)]
            if len(rows):
                file = File(f"{group}.csv", rows.to_csv(index=False).encode())
                import_files(home, name, [file], Choices())

    with (
        tempfile.TemporaryDirectory() as place,
        patch("models.days.datetime", Clock),
        patch.object(channels, "send", return_value=""),
    ):
        home = open_home(Settings(home=place, notify_emails="duty@utility.example"))
        take_in("1900")
        set_delays(home, name, {group: str(days) for group, days in delays.items()})
        train_site(home, name, target, lambda *_: None)
        set_levels(home, name, [TypedLevel(*level[:2], target, *level[2:]) for level in levels])
        while (clock["now"].month, clock["now"].day) != (10, 31):
            clock["now"] += timedelta(1)
            take_in(None)
            write_notices(home)
            send_notices(home)
            if unanswered := {alarm.id: None for alarm in cached_status(home, name).unanswered}:
                answer_alarms(home, name, unanswered, "acknowledge", "Operator", "")
        with read_site(home, name) as (db, site):
            sent = outbox.latest_deliveries(db, site, 10_000)
        home.engine.dispose()
    (table,) = (table for table in tables.values() if target in table)
    during = table[table["date"].between(f"{year}-04-29", f"{year}-10-29")]
    at_level = int((during[target] >= float(levels[0][1])).sum())
    return Counter(delivery.notice.kind.value for delivery in sent), at_level


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1]) else 1)
