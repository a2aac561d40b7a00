import csv
import io
import zipfile

import numpy as np
import pytest

from components.pages.audit_export import audit_zip, briefing_file
from models.errors import ConflictError
from models.forecast.edits import Address, Edit
from tests.lakes import LAST_DAY, TARGET
from tests.workflows.alerts.test_decide_status import add
from tests.workflows.forecast.test_edits import save
from workflows.alerts.levels import set_levels
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.issued.affected import affected_by
from workflows.issued.corrections import by_cause, corrections_of
from workflows.issued.history import issued_history, period, tally
from workflows.issued.issue import draft_briefing, find_issued, issue, note_decision, open_issued
from workflows.training.train import train_site

pytestmark = pytest.mark.both_backends
EVER = period("", "")


@pytest.fixture(autouse=True)
def on_the_last_day(set_today):
    set_today(LAST_DAY)


def test_nothing_that_happens_later_changes_an_issued_forecast(home, set_today):
    save(home, Edit(0.0, Address(7, 0)), author="Day shift")
    then = latest_forecast(open_site(home, "lake"))
    number = issue(home, "lake", "Operator", "Test for toxins")
    page = briefing_file(*find_issued(home, "lake", number))
    assert "Day shift" in page

    set_today(LAST_DAY + 30)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY - 1, 7)
    save(home, Edit(1.0, Address(7, 0)), Edit(0.0, variable="ph"))
    set_levels(home, "lake", [])
    train_site(home, "lake", TARGET, lambda *_: None)

    assert briefing_file(*find_issued(home, "lake", number)) == page
    frozen = open_issued(home, "lake", number)
    again = latest_forecast(frozen)
    assert len(frozen.levels) == 3
    np.testing.assert_array_equal(again.votes(7).tree_log_value, then.votes(7).tree_log_value)
    np.testing.assert_array_equal(again.outlooks[14].quantiles, then.outlooks[14].quantiles)
    assert again.unedited.outlooks[7].forecast == then.unedited.outlooks[7].forecast


def test_a_forecast_that_changed_while_it_was_read_is_not_issued(home):
    seen = draft_briefing(home, "lake").fingerprint
    add(home, "lake", "algae.csv", TARGET, LAST_DAY, 90_000)
    with pytest.raises(ConflictError):
        issue(home, "lake", "Operator", seen=seen)
    assert issued_history(home, "lake", *EVER) == []


def test_edited_and_unedited_are_scored_when_the_outcome_arrives(home, set_today):
    save(home, Edit(0.0, Address(7, 0)))
    forecast = latest_forecast(open_site(home, "lake"))
    issue(home, "lake", "Operator")
    assert tally(issued_history(home, "lake", *EVER), 7) is None

    set_today(LAST_DAY + 7)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 7, 99_999)
    history = issued_history(home, "lake", *EVER)
    assert history[0].outcomes == {7: pytest.approx(99_999), 14: None}
    found = tally(history, 7)
    edited, unedited = (each.outlooks[7].forecast for each in (forecast, forecast.unedited))
    offset = max(edited, unedited) / 100  # the 90th percentile of these two and the outcome
    assert edited != unedited
    assert found.edited_rmse == pytest.approx(np.log10((99_999 + offset) / (edited + offset)))
    assert found.unedited_rmse == pytest.approx(np.log10((99_999 + offset) / (unedited + offset)))


def test_the_audit_export_is_plain_files_whose_text_stays_text(home):
    number = issue(home, "lake", "=cmd()", "<script>x</script>")
    note_decision(home, "lake", number, "Operator", "@SUM(A1)")
    archive = zipfile.ZipFile(io.BytesIO(audit_zip(home, "lake", *EVER)))

    def table(name):
        return list(csv.DictReader(archive.read(name).decode("utf-8-sig").splitlines()))

    week = table("forecasts.csv")[0]
    assert float(week["forecast"]) == latest_forecast(open_site(home, "lake")).outlooks[7].forecast
    assert (week["author"], table("decisions.csv")[0]["decision"]) == ("'=cmd()", "'@SUM(A1)")
    assert len(table("chances.csv")) == 6
    page = archive.read(f"briefings/2020-06-15 forecast {number}.html").decode()
    assert not any(part in page for part in ("<script", "<link", "src=", "url("))
    assert (
        len(zipfile.ZipFile(io.BytesIO(audit_zip(home, "lake", 0, LAST_DAY - 1))).namelist()) == 8
    )


def test_a_correction_lists_the_forecasts_it_would_have_changed(home):
    number = issue(home, "lake", "Operator")
    add(home, "lake", "weather.csv", "air_temp_c", LAST_DAY - 200, 33)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY - 1, 70)
    corrected = latest_forecast(open_site(home, "lake")).outlooks[7].forecast
    issue(home, "lake", "Operator")
    weather, count = by_cause(corrections_of(home, "lake")).values()
    assert affected_by(home, "lake", weather) == []
    (found,) = affected_by(home, "lake", count)
    assert (found.issued.id, found.would_have_been[7].forecast) == (
        number,
        pytest.approx(corrected),
    )
