"""What version 0.1.0 stored and answered still reads the same. Never regenerate these files.

first_release_in_full.backup.xz holds two simulated sites, one of which borrows, with an uploaded
ensemble, model files, edits, issued forecasts, waiting files and studies.
first_release_answers.json holds that release's answers to requests about them.
"""

import json
from dataclasses import dataclass, is_dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from typing import get_args, get_type_hints

import pytest
from sqlalchemy import text

from components.application import create_server
from models.json_keys import JsonFormat, json_keys
from models.study.options import Options, StudyKind
from store.forecast import versions
from store.packing import unpack
from tests.releases import restore_first_release
from tests.samples import csv_of, jar_test
from tests.store.test_stored_keys import PINNED
from workflows.issued.issue import issue_if_changed
from workflows.study.start import run_now
from workflows.study.stored import Subject, open_study

HERE = Path(__file__).parent


@pytest.fixture
def released(empty_home):
    return restore_first_release(empty_home)


def assert_holds(new, old, where=""):
    """Keys may have been added since, and so may the caveat on climbing samples."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where}.{key}"
            assert_holds(new[key], value, f"{where}.{key}")
    elif isinstance(old, list):
        if where.endswith(".limits"):
            new = [caveat for caveat in new if caveat["kind"] != "climbing"]
        assert len(new) == len(old), where
        for place, value in enumerate(old):
            assert_holds(new[place], value, f"{where}[{place}]")
    else:
        assert new == (pytest.approx(old, rel=1e-9) if isinstance(old, float) else old), where


@pytest.mark.both_backends
def test_the_api_answers_as_the_release_did(released):
    client = create_server(released.settings, single_user=True).test_client()
    for path, answer in json.loads((HERE / "first_release_answers.json").read_text()).items():
        assert_holds(client.get(path).json, answer, path)


@pytest.mark.parametrize(
    ("column", "module", "name"),
    [
        ("briefing FROM issued", "store.issued", "BRIEFING_JSON"),
        ("zlib_snapshot FROM issued", "store.issued", "_SNAPSHOT"),
        ("entry FROM edit_log", "store.forecast.edit_log", "_ENTRY"),
        ("zlib_json FROM uploaded_ensembles", "store.library", "_UPLOADED"),
        ("profile FROM model_files", "store.library", "_PROFILE"),
        ("choices FROM layouts", "store.data.sources", "CHOICES"),
        ("options FROM studies", "store.study.studies", "_OPTIONS"),
        ("zlib_report FROM studies", "store.study.studies", "_REPORT"),
        ("preview FROM uploads", "workflows.data.files.file_preview", "_PREVIEW"),
        ("summary FROM imports", "workflows.data.import_log", "_SUMMARY"),
    ],
)
def test_each_document_is_written_back_with_the_keys_that_it_had(released, column, module, name):
    form = getattr(import_module(module), name)
    with released.engine.connect() as db:
        stored = db.scalars(text(f"SELECT {column}")).all()
    assert stored
    for each in stored:
        document = unpack(each) if isinstance(each, bytes) else each
        assert_holds(json.loads(form.to_json(form.from_json(document))), json.loads(document))


def test_models_are_written_back_with_the_keys_that_they_had(released):
    with released.engine.connect() as db:
        models = list(map(unpack, db.scalars(text("SELECT zlib_json FROM model_versions"))))
    assert len(models) == 4
    for model in models:
        again = json.loads(versions.to_json(versions.from_json(model)))
        assert_holds(again["model"], json.loads(model)["model"])


def test_a_stored_study_scores_new_rows(released):
    rows, options = csv_of(jar_test(5)), Options(earlier=1)
    number = run_now(
        released, Subject(table_id=1), StudyKind.SCORING, options, lambda *_: None, rows
    )
    assert len(open_study(released, number)[1].answers[0].sheet.rows) == 5


def test_the_daily_run_follows_a_forecast_that_the_release_issued_once(released):
    """Its cautions now ask for a new model."""
    assert issue_if_changed(released, "simulated", "The daily run")
    assert issue_if_changed(released, "simulated", "The daily run") is None


def test_every_dataclass_in_a_document_states_its_keys():
    def dataclasses_in(kind, found):
        if kind not in found:
            found += [kind] if is_dataclass(kind) else []
            for part in get_type_hints(kind).values() if is_dataclass(kind) else get_args(kind):
                dataclasses_in(part, found)

    found = []
    for package in "components", "models", "store", "workflows":
        for module in walk_packages(import_module(package).__path__, f"{package}."):
            for value in vars(import_module(module.name)).values():
                if isinstance(value, JsonFormat):
                    dataclasses_in(value.kind, found)
    assert len(found) > 50
    assert {f"{kind.__module__}.{kind.__name__}" for kind in found} <= set(PINNED)


def test_a_renamed_field_keeps_its_key():
    @dataclass
    class Renamed:
        caveats: int
        day: int

    form = JsonFormat(json_keys(caveats="limits")(Renamed))
    assert form.to_json(Renamed(1, 2)) == b'{"limits":1,"day":2}'
    assert form.from_plain({"limits": 1, "day": 2}) == Renamed(1, 2)
