"""The study tools against published figures, and against their targets for speed.

    python -m benchmarks.study [--data FOLDER] [PART...]

FOLDER holds `papers/` and `lakes/`, which belong to others and are not part of the project. The
parts that need them are skipped when it is absent.
"""

import argparse
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance
from threadpoolctl import threadpool_limits

from benchmarks import results
from benchmarks.results import report
from ingest.tables.sample_table import read_samples
from models.growth.batch import estimate_parameters
from models.growth.cultures import cultures_in
from models.import_choices import Choices
from models.progress import ignore_progress
from models.study.options import Options, StudyKind
from models.study.prediction.importance import donors_within
from models.study.prediction.shuffling import Shuffler
from models.study.problems import compounds
from tests.samples import (
    KINETICS,
    batch_cultures,
    csv_of,
    idle_cultures,
    noise_table,
    one_driver,
    planted_correlate,
    unrelated_counts,
)
from workflows.data.files.file_import import File, file_at, import_files
from workflows.home import open_home
from workflows.settings import Settings
from workflows.study.start import run_now
from workflows.study.stored import Subject, open_study
from workflows.study.tables import add_table

DATA = Path(__file__).parents[2] / "shared"
RUNS = 20  # of each simulated study


def study(home, source, kind, title, within=None, **options):
    """The figures of a study of a file, a table's bytes or a site, with its number."""
    wall, cpu = time.perf_counter(), time.process_time()
    if isinstance(source, str):
        subject = Subject(source)
    else:
        content = source.read_bytes() if isinstance(source, Path) else source
        subject = add_table(home, title, content)
    number = run_now(home, subject, kind, Options(**options), ignore_progress)
    report(f"{title}: wall time", time.perf_counter() - wall, "s", at_most=within)
    report("  CPU time", time.process_time() - cpu, "s")
    return open_study(home, number)[1].figures | {"number": number}


def percent(name, share, **target):
    report(f"  {name}", 100 * share, "%", **target)


def rank(figures, variable, measure):
    order = sorted(figures["importance"], key=lambda each: -each[measure])
    return 1 + [each["variable"] for each in order].index(variable)


def shuffling(home, data):
    for rows, columns, repeats in (23, 10, 30), (100, 40, 30), (500, 150, 5), (2000, 10, 10):
        name = f"Importance, {rows} rows by {columns}, {repeats} repeats: over scikit-learn"
        report(name, _times_faster(rows, columns, repeats), "x", at_least=2)


def _times_faster(rows, columns, repeats):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(2 * rows, columns))
    outcome = table[:, 0] + table[:, 1] * table[:, 2] + rng.normal(size=2 * rows)
    forest = RandomForestRegressor(60, max_features=1 / 3, random_state=0)
    forest.fit(table[rows:], outcome[rows:])
    table, outcome = table[:rows], outcome[:rows]

    def ours():
        shuffler, rises = Shuffler(forest, table, np.arange(columns)), []
        for column in range(columns):
            predicted = shuffler.shuffled(column, donors_within(np.zeros(rows, int), repeats, rng))
            rises.append(np.mean((predicted - outcome) ** 2 - (shuffler.predicted - outcome) ** 2))
        return rises

    def theirs():
        options = {"scoring": "neg_mean_squared_error", "n_repeats": repeats, "random_state": 0}
        return permutation_importance(forest, table, outcome, **options).importances_mean

    np.testing.assert_allclose(ours(), theirs(), atol=0.15)
    fast, slow = (
        min(timeit.repeat(work, timer=time.process_time, number=1, repeat=2))
        for work in (ours, theirs)
    )
    return slow / fast


def planted(home, data):
    table = csv_of(planted_correlate())
    figures = study(home, table, StudyKind.PREDICTION, "Planted correlate", outcome="bloom")
    report("  the correlate's rank, plain", rank(figures, "echo", "mda"), "", at_most=2)
    report("  the correlate's rank, conditional", rank(figures, "echo", "cmda"), "", at_least=3)
    for each in figures["importance"][:3]:
        percent(f"{each['variable']}, plain", each["mda"])
        percent(f"{each['variable']}, conditional", each["cmda"])


def findings(home, source, kind, **options):
    """The keys of the answers that claim something, and the figures."""
    subject = Subject(source) if isinstance(source, str) else add_table(home, "t", csv_of(source))
    found = open_study(home, run_now(home, subject, kind, Options(**options), ignore_progress))[1]
    return [key for key, is_claimed in found.findings.items() if is_claimed], found.figures


def rate(name, happened):
    """The target is 1 in 20, and is missed by a count that such a rate would seldom give."""
    most = stats.binom.ppf(0.95, len(happened), 0.05)
    report(f"{name}, of {len(happened)}", sum(map(bool, happened)), "", at_most=most)


def noise(home, data):
    """How often a table of noise yields any claim."""
    dates = pd.date_range("2020-01-06", periods=65, freq="7D")
    tables = {
        "amounts": (noise_table, {}),
        "20 amounts": (lambda seed: noise_table(seed, 20), {}),
        "dated amounts": (lambda seed: noise_table(seed).assign(date=dates), {}),
        "classes": (lambda seed: noise_table(seed, 40), {"above_mean": True}),
    }
    for name, (table, options) in tables.items():
        claims = [
            findings(home, table(seed), StudyKind.PREDICTION, outcome="y", **options)[0]
            for seed in range(RUNS)
        ]
        rate(f"Claims from noise: {name}", claims)
    for name, memory in ("taxa", 0), ("slowly changing taxa", 0.8):
        counts = (unrelated_counts(seed, memory=memory) for seed in range(RUNS))
        rate(
            f"Claims from noise: {name}",
            [findings(home, e, StudyKind.COMMUNITY)[0] for e in counts],
        )
    flasks = map(idle_cultures, range(RUNS))
    rate("Claims from noise: cultures", [findings(home, e, StudyKind.GROWTH)[0] for e in flasks])


def bystanders(home, data):
    """How often an input of noise is named beside a real one."""
    named, missed = [], []
    for seed in range(2 * RUNS):
        figures = findings(home, one_driver(seed), StudyKind.PREDICTION, outcome="removal")[1]
        real = {each["variable"] for each in figures["importance"] if each["beats_chance"]}
        named.append((real | set(figures["best_settings"])) - {"dose"})
        missed.append("dose" not in real & set(figures["best_settings"]))
    rate("A noise input is named or given a best value", named)
    rate("The real input is missed", missed)


def noisy_sites(home, data):
    """How often a site at which everything is noise yields any claim."""
    claims = {kind: [] for kind in (StudyKind.PREDICTION, StudyKind.COMMUNITY, StudyKind.GROWTH)}
    dates = pd.date_range("2018-01-01", periods=200, freq="7D")
    for seed in range(RUNS):
        values = noise_table(seed, 200)
        tables = {
            "algae": pd.DataFrame({"cells_ml": 10 ** (3 + 0.4 * values["y"])}),
            "sonde": pd.DataFrame({"water_temp_c": 18 + 3 * values["a"], "probe": 9 + values["b"]}),
            "taxa": unrelated_counts(seed, 200).iloc[:, ::2],
        }
        files = [
            File(f"{name}.csv", csv_of(each.assign(date=dates))) for name, each in tables.items()
        ]
        import_files(home, f"noise {seed}", files, Choices())
        for kind, so_far in claims.items():
            so_far.append(findings(home, f"noise {seed}", kind, outcome="cells_ml")[0])
    for kind, so_far in claims.items():
        rate(f"Claims from noise: a site's {kind} study", so_far)


def coverage(home, data):
    """How often a culture's 95% intervals hold the truth."""
    for runs, lag in (4, 0), (4, 3), (1, 0):
        held = []
        for seed in range(3 * RUNS):
            table = batch_cultures(runs, noise=0.03, seed=seed, lag=lag)
            found = estimate_parameters(cultures_in(read_samples(csv_of(table)), Options()))
            pairs = zip(found, KINETICS.values(), strict=False)
            held.append([each.low < truth < each.high for each, truth in pairs])
        for name, share in zip(KINETICS, np.mean(held, axis=0), strict=True):
            percent(f"{name} is held, with {runs} runs and a lag of {lag}", share, at_least=85)


def bioreactor(home, data):
    folder = data / "papers" / "tsai-bioreactor"
    options = {"outcome": "SeRR", "ignore": ("NRR", "NRF", "SeRF"), "above_mean": True}
    table = folder / "df_waterchem.csv"
    figures = study(home, table, StudyKind.PREDICTION, "Bioreactor", 30, **options)
    for name, score in figures["models"].items():
        percent(name, score["accuracy"])
        # The table's 56 rows are 20 different ones, and the paper splits the copies.
        as_published, least = score["with_repeats_split"], 93 if name == "random_forest" else None
        percent("  with repeats split", as_published["accuracy"], at_least=least)
    for measure in "mda", "cmda":
        report(f"  rank of Se_D_in by {measure}", rank(figures, "Se_D_in", measure), "", at_most=1)
    report("  rank of EBCT by cmda", rank(figures, "EBCT", "cmda"), "")
    for raw in False, True:
        title = f"Bioreactor OTUs, {'raw' if raw else 'log'} counts"
        options = {"raw_counts": raw, "earlier": figures["number"] if raw else None}
        found = study(home, folder / "df_all.csv", StudyKind.COMMUNITY, title, **options)
        for method, correlation in found["cophenetic"].items():
            report(f"  cophenetic correlation, {method}", correlation, "")
        report("  clusters", found["clusters"], "")
    for criterion, groups in found["gaussians"].items():
        report(f"  Gaussian groups by {criterion}", groups, "")
    for name, row in found["comparison"].items():
        for inputs, accuracy in row.items():
            percent(f"{name}, {inputs}", accuracy)


def twins(home, data):
    folder = data / "papers" / "twins-dmm"
    figures = study(home, folder / "Twins.csv", StudyKind.COMMUNITY, "Twins", taxa_in_rows=True)
    report("  community types, away from 4", abs(figures["types"] - 4), "", at_most=0)
    best = figures["dirichlet"][figures["types"] - 1]
    for criterion in "laplace", "bic", "aic":
        report(f"  {criterion}", best[criterion], "")
    for weight in best["weights"]:
        percent("weight", weight)
    counts = pd.read_csv(folder / "Twins.csv", index_col=0).T
    lean_twins = counts[np.loadtxt(folder / "TwinStudy.t") == 0].to_csv().encode()
    figures = study(home, lean_twins, StudyKind.COMMUNITY, "Lean twins")
    report("  community types", figures["types"], "", at_most=1)
    for criterion, published in ("laplace", 9027), ("bic", 9333), ("aic", 9196):
        ours = figures["dirichlet"][0][criterion]
        percent(f"{criterion} of {ours:.1f}, off by", abs(ours / published - 1), at_most=0.1)


def hydrogen(home, data):
    table = data / "papers" / "hydrogen-box-behnken" / "bbd_hydrogen.csv"
    options = {"outcome": "hpr_mL_L_h", "ignore": ("hpr_sd",)}
    models = study(home, table, StudyKind.PREDICTION, "Hydrogen", **options)["models"]
    for name, score in models.items():
        report(f"  leave-one-out R² of {name}, times 10,000", 1e4 * score["r2"], "")
    percent("quadratic, away from 0.8697", abs(models["quadratic"]["r2"] - 0.8697), at_most=0.005)


def cultures(home, data):
    for table in sorted((data / "papers" / "batch-growth").glob("*.tsv")):
        figures = study(home, table, StudyKind.GROWTH, table.stem)
        for name, score in figures["models"].items():
            percent(f"held-out R² of {name}", score["r2"])
        if "yeast" in table.stem:
            found = next(each for each in figures["parameters"] if each["name"] == "Biomass yield")
            name = f"  biomass yield ({found['low']:.3f} to {found['high']:.3f}), times 1,000"
            report(name, 1e3 * found["value"], "", at_least=247)
            report(name, 1e3 * found["value"], "", at_most=308)


def biodegradability(home, data):
    if not compounds.installed():
        print("Biodegradability: skipped, because the chem extra is not installed")
        return
    table = data / "papers" / "biodeg-lunghini" / "AllPublicnew.csv"
    figures = study(home, table, StudyKind.PREDICTION, "Compounds", outcome="ReadyBiodegradability")
    for name, score in figures["models"].items():
        percent(f"accuracy of {name}", score["accuracy"])
    for metric in "mcc", "auc":
        least = 91 if metric == "auc" else None
        report(
            f"  XGBoost's {metric}, times 100",
            100 * figures["models"]["xgboost"][metric],
            "",
            least,
        )


def community(home, data):
    files = [file_at(path) for path in sorted((data / "lakes" / "mendota-counts").glob("*.csv"))]
    import_files(home, "counts", files, Choices())
    options = {"outcome": "cyanobacteria_cells_ml", "horizon": 14}
    study(home, "counts", StudyKind.COMMUNITY, "Community of mendota-counts", 60, **options)


OWN_DATA = [shuffling, planted, noise, bystanders, noisy_sites, coverage]
PUBLISHED = [bioreactor, twins, hydrogen, cultures, community, biodegradability]


def main(parts=(), data=DATA):
    """False if a target was missed."""
    missed_before = len(results.missed)
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        home = open_home(Settings(home=Path(folder)))
        for part in OWN_DATA + PUBLISHED:
            if parts and part.__name__ not in parts:
                continue
            if part in PUBLISHED and not (data / "papers").is_dir():
                print(f"{part.__name__}: skipped, because the published data are absent")
            else:
                part(home, data)
        home.engine.dispose()
    return len(results.missed) == missed_before


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument(
        "parts", nargs="*", help=", ".join(p.__name__ for p in OWN_DATA + PUBLISHED)
    )
    sys.exit(not main(**vars(parser.parse_args())))
