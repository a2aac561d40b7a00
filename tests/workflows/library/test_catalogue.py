import numpy as np
import pytest
from sqlalchemy import update

from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.import_choices import Choices
from store.database import writing
from store.schema import sites
from tests.lakes import LAST_DAY, TARGET, files_of
from tests.library import NEIGHBOUR, add_young_site
from workflows import jobs
from workflows.data.files.file_import import import_files
from workflows.forecast.caveats import caveats_of
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.forecast.track_record import track_record_of
from workflows.library import catalogue, profiles
from workflows.schedule import job_runner
from workflows.training import review
from workflows.training.backtest import backtest_site
from workflows.training.train import train_site


def quiet(done, total):
    pass


def forecast_of(home, name, number=None):
    return latest_forecast(open_site(home, name, number))


def reviewed(home, name, donors, choices):
    """The effects that were promised, once `choices` are made."""
    job_runner.run(home, review.start_borrowing(home, name, TARGET, donors, [], "").id)
    number = review.models_of(home, name).waiting.number
    effects = review.branch_effects(forecast_of(home, name, number))
    review.adopt(home, name, number, choices, "")
    if choices:
        job_runner.run(home, jobs.latest_job(home, "adopt", name).id)
    return {recipe.source: effect for recipe, effect in effects.items()}


@pytest.mark.parametrize("samples", [1, 3, 15])
def test_a_young_site_gets_a_wide_forecast_that_says_it_is_not_validated(home, samples):
    add_young_site(home, samples)
    assert "not yet validated here" in train_site(home, "young", TARGET, quiet).about_borrowing[0]
    young, settled = forecast_of(home, "young"), track_record_of(open_site(home, "lake"), 7)
    assert "not yet validated here" in caveats_of(young, 7)[0].headline
    width = np.log10((young.outlooks[7].high80 + 1) / (young.outlooks[7].low80 + 1))
    assert width > 0.8 * np.median(settled.high80 - settled.low80)
    assert [each.entry.name for each in profiles.site_library(home, "lake").donors] == []
    with pytest.raises(BloomwheelError, match="too little history of its own"):
        catalogue.export_model(home, "young", False)


def test_a_real_site_does_not_borrow_from_a_simulated_one_unasked(home):
    with writing(home.engine) as db:
        db.execute(update(sites).values(simulated=True))
    add_young_site(home, 5)
    with pytest.raises(BloomwheelError, match="Too little history"):
        train_site(home, "young", TARGET, quiet)
    reviewed(home, "young", ["lake"], {0: True})
    assert open_site(home, "young").model.meta_ensembles[7].borrowed_weight == 1


def test_an_accepted_donor_does_what_was_promised_and_can_be_given_back(home):
    catalogue.import_model(home, catalogue.export_model(home, "lake", False), "Other utility")
    add_young_site(home, 60)
    train_site(home, "young", TARGET, quiet)
    alone = forecast_of(home, "young").outlooks[7].forecast
    effects = reviewed(home, "young", ["lake", "Other utility"], {0: False, 1: True})
    assert effects["lake"][7].without == pytest.approx(alone)
    promised = effects["Other utility"][7].with_branch
    assert forecast_of(home, "young").outlooks[7].forecast == pytest.approx(promised) != alone

    catalogue.remove_model(home, "Other utility")
    assert forecast_of(home, "young").outlooks[7].forecast == pytest.approx(promised)
    assert "no longer available" in train_site(home, "young", TARGET, quiet).about_borrowing[0]
    reviewed(home, "young", ["lake"], {0: True})
    assert reviewed(home, "young", [], {}) == {}
    assert forecast_of(home, "young").outlooks[7].forecast == pytest.approx(alone)


def test_files_keep_their_facts_and_never_share_a_name(home, empty_home):
    profiles.set_facts(home, "lake", {"waterbody": "Reservoir", "latitude": "−33,5"})
    content = catalogue.export_model(home, "lake", False)
    entry = catalogue.import_model(empty_home, content)
    assert (entry.name, entry.profile.facts.latitude, entry.has_samples) == ("lake", -33.5, False)
    assert catalogue.catalogue(empty_home) == [entry]
    assert catalogue.import_model(home, content).name == "lake (file)"
    with pytest.raises(ConflictError, match="already holds"):
        catalogue.import_model(home, content)
    with pytest.raises(NotFoundError, match="nothing called"):
        review.start_borrowing(home, "lake", TARGET, ["lake"], [], "")


@pytest.mark.parametrize(
    ("fact", "text", "wanted"),
    [("latitude", "91", "−90 to 90"), ("depth_m", "0", "above 0"), ("waterbody", "x", "one of")],
)
def test_an_impossible_fact_changes_nothing(home, fact, text, wanted):
    with pytest.raises(BloomwheelError, match=wanted):
        profiles.set_facts(home, "lake", {"area_km2": "3", fact: text})
    assert profiles.site_library(home, "lake").profile.facts.area_km2 is None


def test_a_backtest_borrows_from_untrained_sites_and_needs_no_earlier_data(empty_home):
    add_young_site(empty_home, 12)
    with pytest.raises(BloomwheelError, match="nothing to borrow"):
        backtest_site(empty_home, "young", TARGET, 14, 2020, quiet, borrow=True)
    import_files(empty_home, "other", files_of(LAST_DAY, NEIGHBOUR), Choices())
    days, table = backtest_site(empty_home, "young", TARGET, 14, 2020, quiet, True).day_by_day()
    forecast, low, high, _ = table.T
    assert len(days) == 12
    assert ((low < forecast) & (forecast < high)).all()
