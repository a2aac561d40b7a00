"""What a whole study of a table claims, and how it scores new rows."""

import numpy as np
import pandas as pd
import pytest

from ingest.tables.sample_table import read_samples
from models.progress import ignore_progress
from models.study.options import Options
from models.study.prediction import learners
from models.study.prediction.compare import study_problem
from models.study.prediction.new_rows import pack, score_rows
from models.study.problems.table_problem import plan_table, problem_of
from tests.samples import csv_of, noise_table, one_driver


@pytest.fixture(autouse=True)
def quick_models(monkeypatch):
    monkeypatch.setattr(learners, "FOR_AMOUNTS", ("linear", "quadratic", "lasso"))


def studied(table, outcome):
    """The report, and a function that scores new rows."""
    plan = plan_table(read_samples(csv_of(table)), Options(outcome))
    problem = problem_of(plan, ignore_progress)
    report = study_problem(problem, None, [], False, ignore_progress)
    packed = pack(problem, plan.encodings, report)
    return report, lambda rows, lowest=False: score_rows(
        packed, read_samples(csv_of(rows)), lowest, ignore_progress
    )


def test_noise_yields_no_claim_and_every_score_says_so():
    report, score = studied(noise_table(0), "y")
    assert list(report.findings.values()) == [False] * 5
    scored = score(noise_table(1, 3) / 10)
    assert scored.answers[0].sentence.startswith("Do not use these scores")
    assert all("no better than chance" in e["cautions"][0] for e in scored.figures["scores"])


def test_only_the_real_input_is_named_and_new_rows_keep_their_names_and_cautions():
    report, score = studied(one_driver(0), "removal")
    answers = {each.key: each for each in report.answers}
    assert [plot.x_axis for plot in answers["surfaces"].plots] == ["dose"]
    assert [e["variable"] for e in report.figures["importance"] if e["beats_chance"]] == ["dose"]
    assert "inputs would do: dose." in answers["filters"].sentence

    new = pd.DataFrame({"Sample ID": [501, 502, 503, 504], "dose": [40, 10, None, 400]})
    scored = score(new.assign(ph=7, warmth=18, stirring=100), lowest=True)
    cautions = {each["sample"]: each["cautions"] for each in scored.figures["scores"]}
    assert cautions["501"] == cautions["502"] == []
    assert cautions["503"] == ["Left empty: dose"]
    assert cautions["504"][0] == "Outside what was studied: dose"
    assert scored.answers[0].plots[0].labels[:2] == ["504 (caution)", "502"]
    assert "for 502." in scored.answers[0].sentence


def test_a_count_is_never_predicted_below_zero():
    warmth = np.random.default_rng(0).uniform(10, 30, 65).round(1)
    score = studied(pd.DataFrame({"warmth": warmth, "cells": np.exp(warmth / 3)}), "cells")[1]
    scores = score(pd.DataFrame({"warmth": range(11, 30)})).figures["scores"]
    lowest = min(scores, key=lambda each: each["score"])
    assert lowest["score"] == 0
    assert "impossible" in lowest["cautions"][0]
