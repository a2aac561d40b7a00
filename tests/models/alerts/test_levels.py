import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.values.variables import variable_of
from models import words
from models.alerts.levels import Judgement, judge
from models.forecast.scoring.onsets import days_at_level
from models.record import Series, Variable
from models.variable_kinds import is_early_sign, is_toxin

AMOUNTS = st.integers(1, 10**7).map(lambda thousandths: thousandths / 1000)


@pytest.mark.parametrize(
    ("value", "qualifier", "expected"),
    [
        (1000, "", Judgement.REACHED),
        (999.9, "", Judgement.BELOW),
        (5000, "<", Judgement.INCONCLUSIVE),
        (1000, "<", Judgement.BELOW),
        (500, ">", Judgement.INCONCLUSIVE),
        (1000, ">", Judgement.REACHED),
        (np.nextafter(1000, 0), "", Judgement.REACHED),
    ],
)
def test_a_result_is_reached_below_or_inconclusive(value, qualifier, expected):
    assert judge(value, qualifier, 1000) == expected


@given(AMOUNTS, st.sampled_from(["", "<", ">"]), AMOUNTS)
def test_a_judgement_holds_for_every_value_that_the_result_allows(value, qualifier, threshold):
    allowed = {"": [value], "<": [0, value - 1e-5], ">": [value + 1e-5, 1e9]}[qualifier]
    sides = {each >= threshold for each in allowed}
    expected = {(True,): Judgement.REACHED, (False,): Judgement.BELOW}
    assert judge(value, qualifier, threshold) == expected.get(tuple(sides), Judgement.INCONCLUSIVE)


@given(AMOUNTS, st.integers(-40, 40), st.integers(1, 3))
def test_rounding_never_crosses_a_level(threshold, ten_thousandths, digits):
    value = threshold * (1 + ten_thousandths / 10_000)
    printed = float(words.number(value, digits, [threshold]).replace(",", ""))
    assert judge(printed, "", threshold) == judge(value, "", threshold)


def test_a_value_or_chance_just_short_of_its_level_prints_short_of_it():
    assert words.result(9996, "", "cells/mL") == "9,996 cells/mL"
    assert words.result(0.2996, "", "µg/L", [0.3]) == "0.2996 µg/L"
    assert words.number(9960, thresholds=[10_000]) == "9,960"
    assert (words.chance(0.197, 0.2), words.chance(0.203, 0.2)) == ("19%", "20%")


def test_a_high_detection_limit_is_no_onset():
    days, counted = np.array([1, 2]), np.array([2500.0, 2500.0])
    series = Series(Variable("a", "a", "", ""), days, days, counted, censored=np.array([-1, 0]))
    assert days_at_level(series, 1000).tolist() == [2]


@pytest.mark.parametrize(
    ("stem", "unit", "kind"),
    [
        ("geosmin", "ng/L", "sign"),
        ("2_mib", "ng/L", "sign"),
        ("2_methylisoborneol", "ng/L", "sign"),
        ("mcye", "copies/mL", "sign"),
        ("sxta_gene", "", "sign"),
        ("microcystin_gene", "copies/mL", "sign"),
        ("anatoxin_a", "µg/L", "toxin"),
        ("anabaena", "cells/mL", ""),
        ("16s", "copies/mL", ""),
    ],
)
def test_early_signs_are_told_from_toxins(stem, unit, kind):
    variable = variable_of(stem, unit, "toxins" if kind else None)
    assert (is_early_sign(variable), is_toxin(variable)) == (kind == "sign", kind == "toxin")
