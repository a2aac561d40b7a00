import json
from importlib import import_module
from pkgutil import walk_packages

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import store
from models.errors import BloomwheelError
from store.database import HEAD, MIGRATIONS, writing
from store.forecast.versions import from_json, to_json
from store.schema import metadata
from workflows.home import open_home
from workflows.settings import Settings


@pytest.mark.both_backends
def test_the_migrations_build_the_schema(empty_home):
    for module in walk_packages(store.__path__, "store."):
        import_module(module.name)
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == HEAD
    with empty_home.engine.connect() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_sqlite_has_its_journal_and_foreign_keys_on(empty_home):
    with empty_home.engine.connect() as db:
        assert db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert db.exec_driver_sql("PRAGMA foreign_keys").scalar() == 1


def test_a_home_from_a_newer_release_is_refused(tmp_path):
    with writing(open_home(Settings(home=tmp_path)).engine) as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(BloomwheelError, match="newer Bloomwheel"):
        open_home(Settings(home=tmp_path))


def test_a_model_is_plain_json_and_comes_back_exactly(model):
    text = to_json(model)
    json.loads(text, parse_constant=pytest.fail)
    again = from_json(text)
    assert to_json(again) == text
    rows = model.meta_ensembles[7].samples.rows
    np.testing.assert_array_equal(again.meta_ensembles[7].samples.rows, rows)
    np.testing.assert_array_equal(
        again.meta_ensembles[7].evaluator.predict(rows),
        model.meta_ensembles[7].evaluator.predict(rows),
    )
