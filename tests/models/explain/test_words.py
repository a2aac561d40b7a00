import pytest

from models.explain import words
from models.forecast.inputs import SEASON, InputKind
from models.record import Variable

WATER = Variable("water_temp_c", "Water temperature", "°C", "sonde")
COUNTS = Variable("counts", "Cyanobacteria", "cells/mL", "algae")


@pytest.mark.parametrize(
    ("value", "text"),
    [(23_456, "23,000"), (4.46, "4.5"), (0.01234, "0.012"), (99.9, "100"), (0, "0"), (-2.0, "−2")],
)
def test_numbers_have_two_significant_digits(value, text):
    assert words.number(value) == text


@pytest.mark.parametrize(
    ("variable", "kind", "threshold", "above", "text"),
    [
        (WATER, InputKind.LATEST, 22.44, True, "Water temperature is above 22.4 °C"),
        (
            WATER,
            InputKind.WEEK_MEAN,
            9,
            False,
            "Water temperature averaged at most 9 °C over the week",
        ),
        (
            WATER,
            InputKind.WEEK_CHANGE,
            -2,
            False,
            "Water temperature fell by 2 °C or more over the week",
        ),
        (COUNTS, InputKind.LOG_VALUE, 2, True, "Cyanobacteria is above 495 cells/mL"),
        (
            COUNTS,
            InputKind.SINCE_PREVIOUS,
            1,
            True,
            "Cyanobacteria is above 10 times the sample before",
        ),
        (SEASON, InputKind.DAY_OF_YEAR, 32.5, True, "the date is after 1 Feb"),
    ],
)
def test_rules_read_in_real_units(variable, kind, threshold, above, text):
    assert words.condition(variable, kind, threshold, above, offset=5) == text
