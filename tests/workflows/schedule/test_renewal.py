from tests.releases import restore_first_release
from workflows import jobs
from workflows.alerts.status_cache import cached_status
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.schedule import job_runner
from workflows.schedule.renewal import submit_renewals
from workflows.training import review


def cautions(home, name):
    return " ".join(cached_status(home, name).cautions)


def test_after_an_upgrade_each_site_gets_one_new_model_to_review(empty_home):
    home = restore_first_release(empty_home)
    for name in "simulated", "simulated-young":
        before = latest_forecast(open_site(home, name)).outlooks[7].forecast
        assert "needs a new model" in cautions(home, name)
        submit_renewals(home)
        job = jobs.latest_job(home, "train", name)
        job_runner.run(home, job.id)

        assert "waiting for review" in cautions(home, name)
        assert "earlier Bloomwheel" in cautions(home, name)
        assert latest_forecast(open_site(home, name)).outlooks[7].forecast == before
        submit_renewals(home)
        assert jobs.latest_job(home, "train", name).id == job.id

        review.adopt(home, name, review.models_of(home, name).waiting.number, {}, "")
        if adopting := jobs.latest_job(home, "adopt", name):  # one of them has a new data group
            job_runner.run(home, adopting.id)
        model = open_site(home, name).model
        assert not model.is_from_first_release
        assert any(each.origin for each in model.meta_ensembles[7].ensembles)
        assert "earlier Bloomwheel" not in cautions(home, name)


def test_a_model_of_this_release_is_left_alone(home):
    submit_renewals(home)
    assert jobs.latest_job(home, "train", "lake") is None
    assert "new model" not in cautions(home, "lake")
