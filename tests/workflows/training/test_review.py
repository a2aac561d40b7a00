from datetime import timedelta

import numpy as np
import pytest

from models.days import to_date
from models.errors import BloomwheelError, ConflictError
from models.forecast.edits import Address, Edit
from models.import_choices import Choices
from store.database import writing
from store.jobs import State, change_job
from tests.lakes import TARGET
from workflows import jobs
from workflows.data.file_import import File, import_files
from workflows.forecast.edits import save_edits
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.forecast.track_record import track_record_of
from workflows.schedule import job_runner
from workflows.training import review
from workflows.training.train import train_site

pytestmark = pytest.mark.both_backends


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
    assert {each.recipe for each in later if "qPCR" in each.recipe.groups} == {alone} != {paired}


def test_rejecting_every_branch_leaves_the_forecast_as_it_was(home):
    before = latest_forecast(open_site(home, "lake")).outlooks[14]
    add_a_telling_group(home)
    train_in_worker(home)
    after = latest_forecast(adopt(home, {0: False, 1: False})).outlooks[14]
    np.testing.assert_allclose(after.quantiles, before.quantiles)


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


def test_a_job_whose_worker_dies_runs_again_once_and_then_fails(home, monkeypatch):
    monkeypatch.setattr(job_runner, "SILENT_AFTER", timedelta(seconds=-1))
    job = review.start_training(home, "lake", TARGET, "")
    for attempt, state in (1, State.WAITING), (2, State.FAILED):
        with writing(home.engine) as db:
            change_job(db, job, state=State.RUNNING, attempts=attempt)
        job_runner.recover(home)
        job = jobs.job_by_id(home, job.id)
        assert job.state == state
