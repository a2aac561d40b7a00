from datetime import timedelta

import numpy as np
import pytest

from models.days import to_date
from models.errors import BloomwheelError, ConflictError
from models.forecast.edits import Address, Edit
from models.forecast.training.differences import differences
from models.import_choices import Choices
from store.database import writing
from store.jobs import State, change_job
from tests.lakes import TARGET
from workflows import jobs
from workflows.alerts.status_cache import cached_status
from workflows.data.files.file_import import File, import_files
from workflows.forecast.edits import save_edits
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.forecast.track_record import track_record_of
from workflows.schedule import job_runner
from workflows.training import review
from workflows.training.train import borrow_for_review, train_for_review, train_site


def add_a_telling_group(home):
    """A simulated gene count that foretells next week's growth, with noise."""
    counts = open_site(home, "lake").record[TARGET]
    growth = np.diff(np.log10(counts.value + 1)) + np.random.default_rng(0).normal(
        0, 0.05, len(counts.value) - 1
    )
    lines = [
        f"{to_date(day)},{10**each:.3f}"
        for day, each in zip(counts.sampled, [*growth, 0], strict=True)
    ]
    text = "\n".join(["date,mcye_copies_ml", *lines])
    import_files(home, "lake", [File("qpcr.csv", text.encode())], Choices())


def train_in_worker(home):
    job = review.start_training(home, "lake", TARGET, "Operator")
    job_runner.run(home, job.id)
    return jobs.job_by_id(home, job.id)


def adopt(home, choices):
    review.adopt(home, "lake", 2, choices, "Operator")
    job_runner.run(home, jobs.latest_job(home, "adopt", "lake").id)
    return open_site(home, "lake")


@pytest.mark.both_backends
def test_a_new_group_waits_as_branches_and_the_accepted_one_does_what_was_promised(home):
    before = latest_forecast(open_site(home, "lake")).outlooks[7].forecast
    add_a_telling_group(home)
    assert "waits for review" in train_in_worker(home).message
    assert latest_forecast(open_site(home, "lake")).outlooks[7].forecast == before

    effects = review.branch_effects(latest_forecast(open_site(home, "lake", 2)))
    (alone, effect), (paired, _) = effects.items()
    assert alone.groups == ("qPCR",)
    assert effect[7].without == pytest.approx(before)
    assert effect[7].member.trial.with_branch > effect[7].member.trial.without + 0.02

    with pytest.raises(BloomwheelError, match="Accept or reject"):
        review.adopt(home, "lake", 2, {0: True}, "Operator")
    site = adopt(home, {0: True, 1: False})
    assert latest_forecast(site).outlooks[7].forecast == pytest.approx(effect[7].with_branch)
    skill = track_record_of(site, 7).overall.skill["naive"]
    assert skill == pytest.approx(effect[7].member.trial.with_branch, abs=0.01)

    later = train_site(home, "lake", TARGET, lambda *_: None).model.meta_ensembles[7].ensembles
    assert (
        {each.recipe.branch for each in later if "qPCR" in each.recipe.groups}
        == {alone}
        != {paired}
    )


def test_rejecting_every_branch_leaves_the_forecast_as_it_was(home):
    before = latest_forecast(open_site(home, "lake")).outlooks[14]
    add_a_telling_group(home)
    train_in_worker(home)
    after = latest_forecast(adopt(home, {0: False, 1: False})).outlooks[14]
    np.testing.assert_allclose(after.quantiles, before.quantiles)


@pytest.mark.both_backends
def test_rolling_back_brings_back_that_versions_edits(home):
    save_edits(home, open_site(home, "lake"), [Edit(0.0, Address(7, 0))], 0, "Operator", "Why")
    edited = latest_forecast(open_site(home, "lake")).outlooks[7].forecast
    train_in_worker(home)
    with pytest.raises(BloomwheelError, match="never in use"):
        review.roll_back(home, "lake", 2)
    review.adopt(home, "lake", 2, {}, "Operator")
    assert latest_forecast(open_site(home, "lake")).outlooks[7].forecast != edited
    review.roll_back(home, "lake", 1)
    assert latest_forecast(open_site(home, "lake")).outlooks[7].forecast == edited


@pytest.mark.both_backends
def test_a_cancelled_training_stores_nothing(home, monkeypatch):
    job = review.start_training(home, "lake", TARGET, "")
    with pytest.raises(ConflictError, match="already under way"):
        review.start_training(home, "lake", TARGET, "")
    monkeypatch.setattr(
        "workflows.training.train.newest_day", lambda _: jobs.cancel(home, job.id) or 18_000
    )
    job_runner.run(home, job.id)
    assert jobs.job_by_id(home, job.id).state == State.CANCELLED
    assert review.models_of(home, "lake").waiting is None


@pytest.mark.both_backends
def test_a_job_whose_worker_dies_runs_again_once_and_then_fails(home, monkeypatch):
    monkeypatch.setattr(job_runner, "SILENT_AFTER", timedelta(seconds=-1))
    job = review.start_training(home, "lake", TARGET, "")
    for attempt, state in (1, State.WAITING), (2, State.FAILED):
        with writing(home.engine) as db:
            change_job(db, job, state=State.RUNNING, attempts=attempt)
        job_runner.recover(home)
        job = jobs.job_by_id(home, job.id)
        assert job.state == state


def test_discounted_days_stay_an_edit_after_training(home):
    plain = open_site(home, "lake")
    days = tuple(plain.model.meta_ensembles[7].samples.days[::2].tolist())
    save_edits(home, plain, [Edit(0.0, days=days)], 0, "Operator", "Why")
    train_site(home, "lake", TARGET, lambda *_: None)
    forecast, original = latest_forecast(open_site(home, "lake")), latest_forecast(plain)
    assert forecast.unedited.outlooks[7].forecast == original.outlooks[7].forecast
    assert forecast.outlooks[7].forecast != original.outlooks[7].forecast


def test_a_new_group_is_a_branch_by_any_route_and_can_be_reconsidered(home):
    add_a_telling_group(home)
    borrow_for_review(home, lambda *_: None, "lake", TARGET, [], [])
    offered = open_site(home, "lake", 2).model
    assert any("qPCR" in each for each in differences(open_site(home, "lake").model, offered).comes)
    adopt(home, {0: False, 1: False})
    assert review.models_of(home, "lake").rejected == ["qPCR"]
    train_for_review(home, lambda *_: None, "lake", TARGET, again=["qPCR"])
    assert open_site(home, "lake", 4).model.plan.offered == offered.plan.offered


def test_going_back_ends_a_waiting_model_and_the_news_of_the_last_one(home):
    train_in_worker(home)
    review.adopt(home, "lake", 2, {}, "Operator")
    train_in_worker(home)
    assert cached_status(home, "lake").waiting_model == 3
    review.roll_back(home, "lake", 1)
    models = review.models_of(home, "lake")
    assert (models.current.number, models.waiting, models.job) == (1, None, None)
