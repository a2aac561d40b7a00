import lzma

import pytest

from components.application import create_server
from models.errors import BloomwheelError, DatabaseDownError
from store.admin.backups import _copy
from store.database import connect, migrate, revision_of, sqlite_url, writing
from tests.servers import free_port
from tests.store.test_stored_formats import HERE
from workflows.admin.backups import back_up
from workflows.home import open_home
from workflows.settings import Settings
from workflows.sites import site_names


@pytest.fixture
def as_released(tmp_path, backend):
    """Settings for a home whose database is as the first release left it."""
    file = tmp_path / "home" / "bloomwheel.db"
    file.parent.mkdir()
    file.write_bytes(lzma.decompress((HERE / "first_release_in_full.backup.xz").read_bytes()))
    if backend:
        source, target = connect(sqlite_url(file)), connect(backend["database_url"])
        with source.connect() as old, writing(target) as new:
            migrate(new, "0001")
            _copy(old, new)
        source.dispose(), target.dispose()
    return Settings(home=file.parent, **backend)


@pytest.mark.both_backends
def test_a_released_home_is_backed_up_as_it_was_and_then_upgraded_in_place(as_released):
    home = open_home(as_released)
    (kept,) = as_released.home.glob("before-upgrade-0001-*.backup")
    with connect(sqlite_url(kept)).connect() as db:
        assert revision_of(db) == "0001"
        assert sorted(db.exec_driver_sql("SELECT name FROM sites").scalars()) == site_names(home)
    client = create_server(as_released, single_user=True).test_client()
    for name in site_names(home):
        for screen in "briefing", "issued", "season", "data", "model", "library", "settings":
            assert client.get(f"/sites/{name}/{screen}").status_code == 200
    assert client.post("/sites/new", data={"name": "later"}).status_code == 303
    home.engine.dispose()


def test_nothing_is_upgraded_when_no_backup_can_be_written(as_released, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("store.upgrades.write_backup", full_disk)
    with pytest.raises(BloomwheelError, match="no backup"):
        open_home(as_released)
    with connect(sqlite_url(as_released.home / "bloomwheel.db")).connect() as db:
        assert revision_of(db) == "0001"


def test_a_mistyped_or_empty_home_is_not_backed_up(tmp_path, empty_home):
    with pytest.raises(BloomwheelError, match="no Bloomwheel home"):
        open_home(Settings(home=tmp_path / "mistyped"), must_exist=True)
    with pytest.raises(BloomwheelError, match="holds no data"):
        back_up(empty_home, tmp_path / "monday.backup", overwrite=False)
    assert [each.name for each in tmp_path.iterdir()] == ["empty"]


def test_an_outage_does_not_tell_users_where_the_database_is():
    port = free_port()
    with (
        pytest.raises(DatabaseDownError) as refusal,
        writing(connect(f"postgresql://127.0.0.1:{port}/x")),
    ):
        pass
    assert not any(part in str(refusal.value) for part in ("127.0.0.1", str(port)))
