from datetime import date

import pytest

from models.days import to_date, to_day
from models.forecast.summary import CaveatKind
from tests.imports import take
from tests.lakes import TARGET
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.forecast.summary import summarise_site
from workflows.library.catalogue import catalogue
from workflows.training.train import train_site


def test_each_shipped_model_has_its_credit_and_no_samples(empty_home, shipped):
    entries = catalogue(empty_home)
    assert len(entries) == len(shipped) >= 5
    assert all(entry.credit and not entry.has_samples for entry in entries)


@pytest.mark.parametrize("month", [6, 9])
def test_eight_weekly_counts_get_a_forecast_that_allows_for_their_rise(
    empty_home, shipped, set_today, month
):
    set_today(last := to_day(date(2026, month, 10)))
    counts = [300, 450, 400, 900, 1700, 3200, 7000, 13_000]
    rows = [f"{to_date(last - 7 * age)},{count}" for age, count in enumerate(counts[::-1])]
    take(empty_home, "\n".join([f"date,{TARGET}", *rows]))
    set_levels(empty_home, "pond", [TypedLevel("Alert 2", "100000", TARGET, "")])
    train_site(empty_home, "pond", TARGET, lambda *_: None)
    peak = summarise_site(empty_home, "pond", None, "").horizons[14]
    assert peak.forecast >= 13_000 / 2
    assert peak.high80 >= 13_000 * 4
    said = {caveat.kind: f"{caveat.headline}. {caveat.detail}" for caveat in peak.caveats}
    assert CaveatKind.NOT_VALIDATED in said
    assert "doubling about every week" in said[CaveatKind.CLIMBING]
    assert f"“Alert 2” by about 1 {date(2026, month + 1, 1):%b}" in said[CaveatKind.CLIMBING]
