import pytest

from models.alerts.presets import PRESETS, suited_to
from models.alerts.starter_actions import starter_action
from models.errors import BloomwheelError
from models.measures.counterparts import quantity_of
from models.record import Series, Variable
from tests.lakes import series


def preset(start):
    return next(each for each in PRESETS if each.framework.startswith(start))


@pytest.mark.parametrize(
    ("framework", "unit", "names", "chosen", "offered"),
    [
        ("Oregon", "µg/L", ["microcystin_lr", "total_microcystins"], "total_microcystins", 2),
        ("Oregon", "µg/L", ["microcystin_lr", "particulate_microcystin"], None, 2),
        ("Oregon", "µg/L", ["finished microcystin", "raw_microcystin"], "raw_microcystin", 1),
        ("US EPA", "µg/L", ["finished microcystin", "microcystin"], "finished microcystin", 2),
        ("US EPA", "µg/L", ["microcystin"], None, 1),
        ("EU", "µg/L", ["finished microcystin", "finished mc_lr"], "finished mc_lr", 2),
        ("WHO 2021", "mm³/L", ["diatom_biovolume", "cyanobacteria"], "cyanobacteria", 1),
        ("WHO 2021", "mm³/L", ["total_biovolume"], None, 1),
        ("WHO 1999", "cells/mL", ["green_algae", "blue_green_algae"], "blue_green_algae", 1),
        ("Ohio, raw water (microcystin genes)", "copies/mL", ["mcye", "16s"], "mcye", 1),
    ],
)
def test_a_framework_is_matched_to_what_a_variable_measures(
    framework, unit, names, chosen, offered
):
    variables = [Variable(name, name, unit, "lab") for name in names]
    suited = suited_to(preset(framework), {v: quantity_of(v) for v in variables})
    assert (suited.chosen and suited.chosen.name, len(suited.offered)) == (chosen, offered)


def test_a_detection_in_ohio_is_the_labs_own_reporting_limit():
    known = series("microcystin_ug_l", [1, 2, 3], [0.12, 0.5, 0.12])
    variable = Variable("microcystin_ug_l", "Microcystin", "µg/L", "toxins")
    with pytest.raises(BloomwheelError, match="reporting limit"):
        preset("Ohio").levels_on(variable, known)
    limits = Series(
        variable, known.sampled, known.known, known.value, censored=-(known.value < 0.2).astype(int)
    )
    (level,) = preset("Ohio").levels_on(variable, limits)
    assert (level.threshold, level.deadline_hours) == (0.24, 24)
    assert "weekly" in starter_action(level, variable)
