import shutil

import pytest
from hypothesis import HealthCheck, settings

from models.choices import Choices
from models.forecast.training import train
from tests.lakes import LAST_DAY, TARGET, files_of, simulated_record
from tests.reference import recording_boosters
from workflows.home import open_home
from workflows.importing import import_files
from workflows.settings import Settings
from workflows.site_settings import add_preset
from workflows.training import train_site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)  # fmt: skip
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def record():
    return simulated_record()


@pytest.fixture(scope="session")
def trained(record):
    """A model, and the scikit-learn objects that it was exported from."""
    with recording_boosters() as boosters:
        return train(record, TARGET, LAST_DAY, {}), boosters


@pytest.fixture(scope="session")
def model(trained):
    return trained[0]


@pytest.fixture(scope="session")
def stocked_folder(tmp_path_factory):
    """A home with one trained site, "lake", which has alert levels."""
    folder = tmp_path_factory.mktemp("stocked")
    home = open_home(Settings(home=folder))
    import_files(home, "lake", files_of(LAST_DAY), Choices())
    train_site(home, "lake", TARGET, lambda *_: None)
    add_preset(home, "lake", "Korea, supply waters", TARGET)
    home.engine.dispose()
    return folder


@pytest.fixture
def home(stocked_folder, tmp_path):
    opened = open_home(Settings(home=shutil.copytree(stocked_folder, tmp_path / "home")))
    yield opened
    opened.engine.dispose()


@pytest.fixture
def empty_home(tmp_path):
    opened = open_home(Settings(home=tmp_path / "empty"))
    yield opened
    opened.engine.dispose()
