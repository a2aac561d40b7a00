"""What version 0.2.0 stored still forecasts the same, until its successors are accepted.

second_release.backup.xz holds one simulated site with two forecasts, levels, a pruned rule,
discounted days and an issued briefing. second_release_answers.json holds that release's answers to
requests about it. Never regenerate them.
"""

import json
from pathlib import Path

import pytest

from components.application import create_server
from tests.explain_client import ExplainClient
from tests.lakes import LAST_DAY, TARGET
from tests.releases import restore_second_release
from tests.store.test_stored_formats import assert_holds
from workflows import jobs
from workflows.alerts.status_cache import cached_status
from workflows.forecast.open_site import open_site
from workflows.schedule import job_runner
from workflows.schedule.renewal import submit_renewals
from workflows.training import review


@pytest.fixture
def released(empty_home, set_today):
    set_today(LAST_DAY)
    return restore_second_release(empty_home)


def assert_answers_as_released(home):
    client = create_server(home.settings, single_user=True).test_client()
    answers = json.loads(Path(__file__).with_name("second_release_answers.json").read_text())
    for path, answer in answers.items():
        assert_holds(client.get(path).json, answer, path)
    return client


@pytest.mark.both_backends
def test_the_api_answers_as_the_release_did_and_the_wheel_opens(released):
    client = assert_answers_as_released(released)
    for view in {}, {"issued": 1}:
        tab = ExplainClient.on(client, **view).do("open_link")
        assert "Before edits" in tab.html["card"]
        assert "Restore the rule" in tab.html["leading-rules"]
    assert sum(e["weight"] for e in client.get("/api/sites/lake/sources").json) == pytest.approx(1)


def test_each_forecast_gets_one_successor_to_review(released):
    started = []
    for _ in range(3):
        submit_renewals(released)
        if (job := jobs.latest_job(released, "train", "lake")).id not in started:
            started.append(job.id)
            job_runner.run(released, job.id)
    forecasts = review.models_of(released, "lake").forecasts
    assert len(started) == len(forecasts) == 2
    assert_answers_as_released(released)
    assert "does not hear sensors" in " ".join(cached_status(released, "lake").cautions)

    for each in forecasts:
        review.adopt(released, "lake", each.waiting.number, {}, "Operator")
    assert not open_site(released, "lake", target=TARGET).model.is_from_earlier_release
    assert "earlier Bloomwheel" not in " ".join(cached_status(released, "lake").cautions)
