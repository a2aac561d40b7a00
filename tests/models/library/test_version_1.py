import numpy as np
import pytest

from models.forecast.evaluator import evaluator_of
from models.forecast.inputs import latest_log_value
from models.forecast.starting_points import Start
from models.forecast.trees import Ensemble, Origin, Recipe
from models.library.model_file import read_donor
from models.library.snapshots import as_trees_alone
from store import library
from tests.lakes import TARGET
from tests.releases import restore_first_release
from workflows.forecast.open_site import open_site
from workflows.library.catalogue import import_model
from workflows.training.train import borrow_for_review


def steps_of(donor, rows):
    model = donor.snapshots[-1].models[7]
    origin = Origin(model.line, None, "")
    ensemble = Ensemble(Recipe(Start.BORROWED, ()), model.trees, 0, 0, 0, origin)
    return evaluator_of([ensemble], rows.shape[1]).predict(rows) - latest_log_value(rows)


@pytest.mark.parametrize("name", ["with samples", "without samples"])
def test_a_version_1_file_imports_and_lends_trees_that_predict_as_it_did(empty_home, name):
    home = restore_first_release(empty_home)
    with home.engine.connect() as db:
        content = library.file_content(db, name)
        rows = read_donor(library.file_content(db, "with samples")).histories[7].rows
    donor = read_donor(content)
    old, new = steps_of(donor, rows), steps_of(as_trees_alone(donor), rows)
    assert np.corrcoef(old, new)[0, 1] > 0.8

    import_model(home, content, "again")
    borrow_for_review(home, lambda *_: None, "simulated-young", TARGET, ["again"], [])
    own = open_site(home, "simulated-young", 2).model.meta_ensembles[7]
    assert own.borrowed_weight > 0
    assert not own.evaluator.lines
