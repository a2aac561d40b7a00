import shutil
from datetime import datetime

import pytest
from hypothesis import HealthCheck, settings

from models.days import to_date
from models.forecast.training.train import train
from models.import_choices import Choices
from store.shipped_library import shipped_donors
from tests.inboxes import inboxes, with_settings
from tests.lakes import LAST_DAY, TARGET, driven_record, files_of, simulated_record
from tests.reference import recording_boosters
from tests.services import postgresql, redis
from tests.whole_lake import make_lake
from workflows.admin.backups import restore
from workflows.alerts.levels import add_preset
from workflows.data.files.file_import import import_files
from workflows.home import open_home
from workflows.settings import Settings
from workflows.training.train import train_site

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
        return train(record, TARGET, LAST_DAY), boosters


@pytest.fixture(scope="session")
def model(trained):
    return trained[0]


@pytest.fixture(scope="session")
def driven():
    """A model in which outside variables have proved themselves, its boosters and its record."""
    record = driven_record()
    with recording_boosters() as boosters:
        return train(record, TARGET, LAST_DAY), boosters, record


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


@pytest.fixture(scope="session")
def whole_lake_folder(stocked_folder, tmp_path_factory):
    folder = shutil.copytree(stocked_folder, tmp_path_factory.mktemp("whole") / "home")
    home = open_home(Settings(home=folder))
    make_lake(home)
    home.engine.dispose()
    return folder


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames and metafunc.definition.get_closest_marker(
        "both_backends"
    ):
        metafunc.parametrize("backend", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def backend(request):
    """Settings for a home: none for SQLite and files, or fresh PostgreSQL and Redis databases."""
    if getattr(request, "param", "sqlite") == "sqlite":
        return {}
    return request.getfixturevalue("shared_servers")()


@pytest.fixture(scope="session")
def shared_servers():
    with postgresql() as new_database, redis() as emptied_redis:
        yield lambda: {"database_url": new_database(), "redis_url": emptied_redis()}


@pytest.fixture
def home(stocked_folder, tmp_path, backend, request):
    if request.node.get_closest_marker("whole_lake"):
        stocked_folder = request.getfixturevalue("whole_lake_folder")
    if not backend:
        shutil.copytree(stocked_folder, tmp_path / "home")
    opened = open_home(Settings(home=tmp_path / "home", **backend))
    if backend:
        restore(opened, stocked_folder / "bloomwheel.db", replace=False)
    yield opened
    opened.engine.dispose()


@pytest.fixture
def empty_home(tmp_path, backend):
    opened = open_home(Settings(home=tmp_path / "empty", **backend))
    yield opened
    opened.engine.dispose()


@pytest.fixture
def set_today(monkeypatch):
    """Makes the given day today. The stocked home's data end on LAST_DAY."""

    def set_today(day, at=None):

        class Clock(datetime):
            @classmethod
            def now(cls, zone):
                return datetime.combine(to_date(day), at or datetime.now().time()).astimezone(zone)

        monkeypatch.setattr("models.days.datetime", Clock)

    return set_today


@pytest.fixture
def wired(home, set_today):
    """Real inboxes, with the `home` that notifies them, on the last day of its data."""
    set_today(LAST_DAY)
    with inboxes() as got:
        got.home = with_settings(home, **got.settings)
        yield got


@pytest.fixture(autouse=True)
def _only_its_own_donors(request, monkeypatch):
    """A test borrows from the shipped models only if it asks for `shipped`."""
    if "shipped" not in request.fixturenames:
        monkeypatch.setattr("store.shipped_library.shipped_donors", dict)


@pytest.fixture
def shipped():
    return shipped_donors()
