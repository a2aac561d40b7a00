import json
from importlib import import_module
from pkgutil import walk_packages

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

import store
from models.errors import BloomwheelError
from store.database import HEAD, MIGRATIONS, migrate, writing
from store.forecast.versions import from_json, to_json
from store.schema import metadata
from workflows.data.files.file_preview import waiting_of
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


def test_a_file_that_waited_for_an_answer_in_the_last_release_still_asks(tmp_path):
    preview = {"choices": {"station": "A"}, "problem": "Which order?", "option": "dates"}
    preview |= {"answers": [["day-first", "Day first"]], "roles": [], "header_line": 1}
    engine = create_engine(f"sqlite:///{tmp_path}/bloomwheel.db")
    with engine.begin() as db:
        migrate(db, "0005")
        db.exec_driver_sql(
            "INSERT INTO sites (name, simulated, record_stamp, stamp, is_intake) "
            "VALUES ('pond', 0, '', '', 0)"
        )
        db.exec_driver_sql(
            "INSERT INTO uploads (site_id, file_name, uploaded_at, zlib_content, preview) "
            "VALUES (1, 'a.csv', datetime('now'), x'', ?)",
            (json.dumps(preview),),
        )
    engine.dispose()
    (waiting,) = waiting_of(open_home(Settings(home=tmp_path)), "pond")
    assert waiting.preview.choices.station == "A"
    assert list(map(str, waiting.preview.questions)) == [
        "Which order? Say which with --dates day-first."
    ]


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
