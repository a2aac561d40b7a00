"""Nothing that is done for one of a site's forecasts falls back on the main one."""

import pytest

from components.application import create_server
from models.errors import NotFoundError
from models.library.model_file import read_donor
from tests.forms import Form
from tests.lakes import TARGET
from tests.whole_lake import TOXIN
from workflows import jobs
from workflows.forecast.targets import targets_of
from workflows.training import review, train

pytestmark = pytest.mark.whole_lake


@pytest.fixture
def client(home):
    return create_server(home.settings, single_user=True).test_client()


def test_a_model_file_holds_the_forecast_that_was_on_screen(client, home):
    form = Form(client, "/sites/lake/library", "Download the model file")
    form.fields["samples"] = "on"
    review.make_main(home, "lake", TOXIN)
    assert read_donor(form.send().data).target.name == TARGET
    form = Form(client, f"/sites/lake/library?target={TARGET}", "Download the model file")
    assert read_donor(form.send().data).target.name == TARGET


def test_a_forecast_that_is_removed_while_it_retrains_stays_removed(client, home):
    stale = Form(client, f"/sites/lake/model?target={TOXIN}", "Train")
    job = review.start_training(home, "lake", TOXIN, "")
    with pytest.raises(NotFoundError, match="has been removed"):
        train.train_for_review(
            home, lambda *_: review.remove_forecast(home, "lake", TOXIN), "lake", TOXIN
        )
    assert jobs.job_by_id(home, job.id).state == "cancelled"
    assert stale.send().status_code == 404
    assert [target.name for target in targets_of(home, "lake")] == [TARGET]
    assert review.models_of(home, "lake").waiting is None
