"""On every real lake: are the arcs' sentences and samples true, and do the leading rules lead?"""

import csv
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.results import report
from models.forecast.edits import Overlay
from models.forecast.inputs import latest_log_value
from models.import_choices import Choices
from tests.evidence import untrue_arcs
from workflows.data.files.file_import import file_at, import_files
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import forecast_on
from workflows.home import open_home
from workflows.settings import Settings
from workflows.training.train import train_site

_DAYS = 25
_LEAST_MOVE = 0.02


def main(lakes):
    with tempfile.TemporaryDirectory() as folder, (lakes / "index.csv").open() as index:
        home, faults, undone = open_home(Settings(home=Path(folder))), {}, []
        for lake in csv.DictReader(index):
            name = lake["name"]
            import_files(home, name, list(map(file_at, (lakes / name).glob("*.csv"))), Choices())
            train_site(home, name, lake["target"], lambda *_: None)
            undone.append(share_undone(open_site(home, name)))
            for horizon in 7, 14:
                faults |= {(name, arc): found for arc, found in untrue_arcs(home, name, horizon)}
    untrue = {arc: found for arc, found in faults.items() if found}
    for (name, arc), found in list(untrue.items())[:20]:
        print(name, arc, found[0])
    report(
        f"Arcs with an untrue sentence or sample, of {len(faults):,}", len(untrue), "", at_most=0
    )
    report("Move undone by the five leading rules, median lake", 100 * np.median(undone), "%")
    report("  at the worst lake", 100 * min(undone), "%", at_least=50)
    return True


def share_undone(site):
    """The median over days in the highest fifth of the record whose forecast moves by 5%."""
    target, shares = site.model_and_data.target_series, []
    days = target.sampled[target.value >= np.quantile(target.value, 0.8)]
    for day in days[np.linspace(0, len(days) - 1, _DAYS).astype(int)].tolist():
        forecast = forecast_on(site.model_and_data, day, Overlay(), {})
        pruned = forecast.under(Overlay().after(rule.edit for rule in forecast.rules(7)[:5]))
        before, after = forecast.outlooks[7].log_value, pruned.outlooks[7].log_value
        move = before - latest_log_value(forecast.inputs_by_horizon[7].row)[0]
        if abs(move) > _LEAST_MOVE:
            shares.append((before - after) / move)
    return np.median(shares)
