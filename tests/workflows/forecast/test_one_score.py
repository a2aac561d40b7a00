"""Track record, a backtest and a study give one answer, and say when it is out of date."""

from types import SimpleNamespace

import pytest

from models.days import to_date
from models.forecast.scoring.track_record import Baseline
from models.study.options import Options, StudyKind
from tests.imports import take
from tests.lakes import LAST_DAY, TARGET
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.data.lab_delays import set_delays
from workflows.forecast.open_site import open_site
from workflows.forecast.track_record import track_record_of, why_out_of_date
from workflows.study.of_sites import study_site
from workflows.training.backtest import backtest_site
from workflows.training.train import train_site


def quiet(*_):
    pass


def test_a_backtest_and_a_study_agree_with_the_track_record(home, set_today):
    set_today(LAST_DAY)
    set_levels(home, "lake", [TypedLevel("Watch", "5000", TARGET, "")])
    site = open_site(home, "lake")
    record = track_record_of(site, 7)
    skill, rises = record.overall.skill[Baseline.NAIVE], record.levels[0].events
    again = backtest_site(home, "lake", TARGET, 7, min(record.by_year), quiet).scored()
    assert again.overall.days == record.overall.days
    assert again.overall.skill[Baseline.NAIVE] == pytest.approx(skill, abs=1e-4)

    # A group that gives the next sample away, and that the model has not been trained on.
    counts = site.record[TARGET]
    pairs = zip(counts.sampled[:-1], counts.value[1:], strict=True)
    take(
        home,
        "date,tip\n" + "\n".join(f"{to_date(d)},{v}" for d, v in pairs),
        "tips.csv",
        "lake",
        group="tips",
    )
    study = SimpleNamespace(kind=StudyKind.MONITORING, options=Options())
    report = study_site(home, "lake", study, quiet)
    half = report.figures["half_rate"]
    assert f"{record.overall.days:,} mornings" in report.about
    assert half["skill"][0] == pytest.approx(skill, abs=1e-4)
    assert half["levels"][0]["warned_of"][0] == rises.caught
    assert report.figures["groups"]["tips"]["finding"] == "pays"
    assert "does not hear tips" in report.answers[0].sentence


def test_scores_are_out_of_date_after_a_delay_or_a_newer_sample(home, set_today):
    def reason():
        return why_out_of_date(home, open_site(home, "lake"))

    set_today(LAST_DAY + 7)
    assert reason() == ""
    take(home, f"date,{TARGET}\n{to_date(LAST_DAY + 6)},900\n", "algae.csv", "lake")
    assert "1 newer sample" in reason()
    set_delays(home, "lake", {"algae": "1"})
    assert "lab delay" in reason()
    train_site(home, "lake", TARGET, quiet)
    assert reason() == ""
