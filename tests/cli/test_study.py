import csv
import json
import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest

from cli.main import main
from models.days import to_date
from models.study.problems import compounds
from store.data.records import load_record
from store.forecast.versions import load_model
from tests.lakes import LAST_DAY, TARGET
from tests.samples import batch_cultures, guild_counts, jar_test
from tests.servers import ROOT
from workflows.data.exclusions import exclude
from workflows.forecast.open_site import open_site
from workflows.schedule import job_runner
from workflows.sites import require_site
from workflows.training.review import models_of, start_training

PAPERS = ROOT.parent / "shared" / "papers"
published = pytest.mark.skipif(not PAPERS.is_dir(), reason="The published data sets are absent.")


@pytest.fixture
def run(home, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("BLOOMWHEEL_HOME", str(home.settings.home))
    monkeypatch.chdir(tmp_path)

    def run(line, *paths, **tables):
        """What was printed, parsed if it is JSON, or the one message of a failure."""
        for name, table in tables.items():
            table.to_csv(f"{name}.csv", index=False)
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, paths)])
        printed = capfd.readouterr().out
        if stop.value.code:
            assert not printed
            return f"failed: {stop.value.code}"
        return json.loads(printed, parse_constant=pytest.fail) if "--json" in line else printed

    return run


def test_a_table_is_studied_stored_exported_and_scores_new_rows(run):
    jars = jar_test().rename(columns={"dose": "=dose"})
    found = run("study jars.csv --outcome removal --ignore stirring --json", jars=jars)
    assert found["models"]["lasso"]["r2"] > 0.98 > found["models"]["linear"]["r2"]
    assert {each["variable"] for each in found["importance"]} == {"=dose", "ph"}
    assert run("studies 1 --json") == found
    assert "jars.csv, prediction: removal" in run("studies")
    assert [each["study"] for each in run("studies --json")] == [1]
    assert "Response surfaces" in run("studies 1")
    rows = list(csv.reader(run("studies 1 --csv importance").splitlines()))
    assert {row[0] for row in rows[1:]} == {"'=dose", "ph"}
    assert float(rows[1][1]) == found["importance"][0]["mda"]

    new = pd.DataFrame({"ph": [6.5, 7.5, 6.5], "=dose": [30, 20, 60]})
    scores = run("study-score 1 new.csv --json", new=new)["scores"]
    assert [each["score"] for each in scores] == pytest.approx([90, 75, 18], abs=2)
    assert [each["inputs_outside_range"] for each in scores] == [0, 0, 1]
    assert 'no column "=dose"' in run("study-score 1 new.csv", new=new[["ph"]])


def test_an_unknown_category_is_outside_the_study_and_an_empty_row_gets_no_score(run):
    jars = jar_test().assign(aid=["alum", "ferric"] * 32)
    run("study jars.csv --outcome removal --ignore stirring,ph", jars=jars)
    new = pd.DataFrame({"jar": [*"abc"], "dose": [30, 30, None], "aid": ["alum", "lime", None]})
    known, unknown, empty = run("study-score 1 new.csv --json", new=new)["scores"]
    assert (known["inputs_outside_range"], unknown["inputs_outside_range"]) == (0, 1)
    assert empty["score"] is None


def test_a_failure_is_one_message_and_stores_no_study(run):
    assert "Too few rows" in run("study few.csv --outcome removal", few=jar_test(5))
    assert "Cannot open" in run("study absent.csv --outcome removal")
    assert "either at one number" in run("study few.csv --outcome removal --above 1 --above-mean")
    assert 'no data group "taxa"' in run("study-site lake --kind community")
    assert "no finished study 1" in run("studies 1")
    assert "which study" in run("studies --csv leaderboard")
    assert run("studies") == ""


def test_indicator_taxa_help_when_the_outcome_follows_a_guild(run):
    counts, fortune = guild_counts(70)
    counts.insert(0, "sample", [f"s{place}" for place in range(70)])
    other = np.random.default_rng(0).normal(size=70)
    outcomes = pd.DataFrame({"sample": counts["sample"], "other": other, "rate": fortune[:, 1]})
    run("study outcomes.csv --outcome rate", outcomes=outcomes[::-1].head(66))
    found = run("study-taxa counts.csv --against 1 --json", counts=counts)
    guilds = {name.partition("_")[0] for name in found["indicators"]["hierarchical"]}
    assert guilds == {"guild0", "guild1", "guild2"}
    assert found["comparison"]["random_forest"]["hierarchical"] > 0.7
    assert found["comparison"]["random_forest"]["without"] < 0.1
    assert found["beats_chance"]["indicators"]
    turned = counts.set_index("sample").T.reset_index()
    again = run("study-taxa turned.csv --taxa-in-rows --json", turned=turned)
    assert again["indicators"] == found["indicators"]


def test_offered_taxa_are_later_counts_that_arrive_as_candidate_branches(run, home):
    counts, days = guild_counts(200)[0], LAST_DAY - 8 - 7 * np.arange(200)[::-1]
    dates = {"date": list(map(to_date, days)), "report_date": list(map(to_date, days + 4))}
    run("import lake taxa.csv", taxa=counts.assign(**dates))
    offer = run("study-site lake --kind community --json")["offer"]
    assert "Train again" in run("study-offer 1 --grouping gaussian")
    with home.engine.connect() as db:
        record = load_record(db, require_site(db, "lake"))
    offered = {name for name, each in record.items() if each.variable.group == "indicator taxa"}
    assert offered == {f"derived indicator_{name}" for name in offer["variables"]["gaussian"]}
    later = days > offer["chosen_on"]
    for name in offer["variables"]["gaussian"]:
        np.testing.assert_array_equal(record[f"derived indicator_{name}"].known, days[later] + 4)
        np.testing.assert_array_equal(
            record[f"derived indicator_{name}"].value, counts[name][later]
        )

    last = str(to_date(days[-1]))
    exclude(home, "lake", name, last, last, "Miscounted")
    assert open_site(home, "lake").record[f"derived indicator_{name}"].sampled[-1] == days[-2]

    job_runner.run(home, start_training(home, "lake", TARGET, "").id)
    with home.engine.connect() as db:
        waiting = load_model(db, models_of(home, "lake").waiting)
    assert {"indicator taxa"} in [set(recipe.groups) for recipe in waiting.plan.offered]


def test_kinetics_predict_unseen_runs_better_than_a_network_where_they_are_true(run):
    models = run("study-growth flasks.csv --json", flasks=batch_cultures(4))["models"]
    assert min(models["kinetics"]["r2"], models["hybrid"]["r2"]) > 0.99 > models["network"]["r2"]


def test_the_biology_agrees_at_a_simulated_lake(run):
    found = run("study-site lake --kind growth --json")
    assert found["models"]["kinetics"]["skill"] > 0
    assert found["beats_chance"]["growth"]
    assert "Phosphorus half-saturation (Monod)" in [each["name"] for each in found["parameters"]]


def test_compounds_are_told_apart_by_their_descriptors(run, monkeypatch):
    ends = {"O": 1, "C(=O)O": 1, "Cl": 0, "C(Br)Br": 0}
    rows = [("C" * length + end, ends[end]) for length, end in product((2, 3, 5, 6), ends)]
    rows += [("OCC", 1), ("not a molecule", 0)]
    table = pd.DataFrame(rows, columns=["SMILES", "degrades"])
    describe = compounds.describe
    # Every descriptor is computed. A twentieth of them is enough to study, and far quicker.
    monkeypatch.setattr(
        compounds,
        "describe",
        lambda *given: (lambda n, v: (n[::20], v[:, ::20]))(*describe(*given)),
    )
    found = run("study compounds.csv --outcome degrades --json", compounds=table)
    assert "16 samples" in found["about"]
    assert {"accuracy", "sensitivity", "specificity", "mcc", "auc", "auc_sd"} <= set(
        found["models"]["random_forest"]
    )
    new = pd.DataFrame({"smiles": ["CCCCO", "CCCCCl", "?!"]})
    alcohol, chloride, unreadable = run("study-score 1 new.csv --json", new=new)["scores"]
    assert alcohol["score"] > 0.5 > chloride["score"]
    assert unreadable["score"] is None

    names, values = describe(["CCO"], lambda *_: None)
    assert values[0, names.index("MW")] == pytest.approx(46.04, abs=0.01)
    monkeypatch.setattr(compounds, "installed", lambda: False)
    assert "[chem]" in run("study compounds.csv --outcome degrades")


def test_help_and_showing_a_study_import_nothing_heavy(run, home):
    run("study-taxa counts.csv", counts=guild_counts()[0])
    script = """
import sys, cli.main
from components.application import create_server
page = create_server(single_user=True).test_client().get("/study/tables/1?question=organisms")
assert "Association tree" in page.text
print([name for name in ("sklearn", "scipy", "xgboost", "rdkit") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"[]"


@published
def test_published_figures_are_reproduced(run):
    hydrogen = PAPERS / "hydrogen-box-behnken" / "bbd_hydrogen.csv"
    found = run("study --outcome hpr_mL_L_h --ignore hpr_sd --json", hydrogen)
    assert found["models"]["quadratic"]["r2"] == pytest.approx(0.8697, abs=5e-5)

    twins = pd.read_csv(PAPERS / "twins-dmm" / "Twins.csv", index_col=0).T
    lean = twins[np.loadtxt(PAPERS / "twins-dmm" / "TwinStudy.t") == 0]
    one = run("study-taxa lean.csv --json", lean=lean)["dirichlet"][0]
    assert [one["laplace"], one["bic"], one["aic"]] == pytest.approx([9027, 9333, 9196], rel=1e-3)


def test_a_table_of_copies_is_ranked_by_its_score_on_new_samples(run):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(16, 4)), columns=[*"abcy"]).round(3)
    found = run("study noise.csv --outcome y --above-mean --json", noise=pd.concat([noise] * 4))
    forest = found["models"]["random_forest"]
    assert forest["with_repeats_split"]["accuracy"] > 0.9 > 0.7 > forest["accuracy"]
    assert not any(found["beats_chance"].values())
    header, *rows = csv.reader(run("studies 1 --csv leaderboard").splitlines())
    assert (header[1], header[-1]) == ("Accuracy", "Accuracy with repeats split")
    assert float(rows[0][1]) == max(each["accuracy"] for each in found["models"].values())
