import pytest

from models.days import to_date
from tests.lakes import TARGET
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.forecast.summary import summarise_site
from workflows.forecast.what_if import what_if
from workflows.issued.issue import issue, open_issued


def caveats(summary):
    return {each.kind: each.detail for each in summary.horizons[7].caveats}


def test_a_typo_two_samples_back_is_named_and_barely_moves_the_forecast(home):
    before = summarise_site(home, "lake", None)
    day = to_date(open_site(home, "lake").record[TARGET].sampled[-3])
    enter_readings(home, "lake", [TypedReading(TARGET, str(day), "1e9")])
    after = summarise_site(home, "lake", None)
    assert "spike" not in caveats(before)
    assert "1,000,000,000 cells/mL" in caveats(after)["spike"]
    assert after.horizons[7].forecast == pytest.approx(before.horizons[7].forecast, rel=0.25)


def test_a_value_beyond_experience_is_kept_and_its_drivers_still_add_up(home):
    found = what_if(home, "lake", {TARGET: 5e7}, None)
    assert "have faded" in caveats(found.result)["outside_range"]
    for horizon, each in found.explanations.items():
        forecast = found.result.horizons[horizon].forecast
        assert forecast >= 0.75 * 5e7
        total = (each.typical + each.offset) * each.floor_factor
        for driver in each.drivers:
            total *= driver.factor
        assert total == pytest.approx(forecast + each.offset)


def test_a_what_if_on_an_issued_forecast_uses_its_models_scale(home):
    frozen = open_issued(home, "lake", issue(home, "lake", "Operator"))
    rows = [
        latest_forecast(site).inputs_by_horizon[7].with_what_if({TARGET: 123.0}).row.tolist()
        for site in (frozen, open_site(home, "lake"))
    ]
    assert rows[0] == rows[1]
