import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.explain.conditions import Condition, round_between, sentences, value_text
from models.forecast.inputs import SEASON, Input, InputKind
from models.record import Variable

VARIABLES = {
    "water": Variable("water", "Water temperature", "°C", "sonde"),
    "counts": Variable("counts", "Cyanobacteria", "cells/mL", "algae"),
    SEASON.name: SEASON,
}


@pytest.mark.parametrize(
    ("name", "conditions", "text"),
    [
        ("water", "latest > 22.4", "Water temperature is above 22.4 °C"),
        ("water", "week_mean < 9", "Water temperature averaged at most 9 °C over the week"),
        ("water", "week_change < -2", "Water temperature fell by 2 °C or more over the week"),
        (
            "counts",
            "week_change > -0.3",
            "Cyanobacteria did not fall by 0.3 cells/mL or more over the week",
        ),
        (
            "counts",
            "level > 495, level < 2000",
            "the latest sample is above 495 cells/mL but at most 2,000 cells/mL",
        ),
        (
            "counts",
            "since_previous > 0.82, since_previous > 0.86",
            "the latest sample is above 86% of the sample before",
        ),
        (SEASON.name, "day_of_year > 32", "the date is from 2 Feb to 31 Dec"),
        (SEASON.name, "day_from_july > 100", "the date is from 10 Oct to 1 Jul"),
        (
            SEASON.name,
            "day_from_july > 100, day_of_year > 32",
            "the date is from 2 Feb to 1 Jul or from 10 Oct to 31 Dec",
        ),
    ],
)
def test_conditions_on_one_input_make_one_sentence_in_real_units(name, conditions, text):
    parts = [each.split() for each in conditions.split(",")]
    made = [
        Condition(Input(name, InputKind(kind)), float(limit), sign == ">")
        for kind, sign, limit in parts
    ]
    assert sentences(made, VARIABLES) == [text]


def test_a_threshold_is_not_rounded_onto_a_sample_above_it():
    assert round_between(11.75, 11.7, 11.8) == 11.75


@given(st.integers(1, 10**5), st.integers(1, 50), st.integers(-4, 3))
def test_printed_values_stay_on_their_sides_of_the_printed_limit(low, gap, power):
    below, above = low * 10.0**power, (low + gap) * 10.0**power
    limit = round_between((below + above) / 2, below, above)
    printed = [
        float(value_text(InputKind.LATEST, v, limit).replace(",", "")) for v in (below, above)
    ]
    assert printed[0] <= limit < printed[1]
