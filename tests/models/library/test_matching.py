from dataclasses import replace

import numpy as np
import pytest

from models.days import new_year
from models.library.matching import match_of
from models.library.profile import Facts, Measure, Profile, Waterbody, inferred_target, traits_of
from models.record import Series, Variable

FIRST = new_year(2018)


def lake(every=7, peak=220, days=730, first=FIRST, warm=True):
    sampled = np.arange(first, first + days, every)
    summer = np.cos(2 * np.pi * (sampled - FIRST - peak) / 365)
    columns = {
        ("cyano_cells_ml", "cells/mL"): 10 ** (3 + summer) - 1,
        ("total_p_mg_l", "mg/L"): 0.05 + 0 * summer,
        **({("water_temp_f", "°F"): 59 + 18 * summer} if warm else {}),
    }
    return {
        name: Series(Variable(name, name, unit, "lab"), sampled, sampled, values)
        for (name, unit), values in columns.items()
    }


def profile(record, **facts):
    cutoff = record["cyano_cells_ml"].sampled[-1] + 1
    return Profile(Facts(**facts), traits_of(record, "cyano_cells_ml", cutoff))


def test_traits_are_read_from_the_data_in_common_units():
    traits = profile(lake()).traits
    assert (traits.measure, traits.interval_days) == (Measure.CELLS, 7)
    counts = lake()["cyano_cells_ml"].value
    offset = np.sort(counts)[93] / 100  # the 90th percentile of 105 samples
    logs = np.log10(counts + offset)
    assert 10**traits.typical - 1 == pytest.approx(round(10 ** logs.mean() - offset, -2))
    assert traits.swing == pytest.approx(logs.std(), abs=0.01)
    assert traits.peak_day == pytest.approx(221, abs=4)
    assert (traits.phosphorus_ug_l, traits.summer_water_c) == (50, 24)


def test_traits_know_only_what_came_before_the_cut():
    cutoff = FIRST + 200
    assert traits_of(lake(), "cyano_cells_ml", cutoff) == traits_of(
        lake(days=200), "cyano_cells_ml", cutoff
    )


@pytest.mark.parametrize(
    ("record", "facts", "southern"),
    [
        (lake(), {}, False),
        (lake(peak=30), {}, True),
        (lake(peak=30, warm=False), {}, True),
        (lake(peak=30), {"latitude": 12}, False),
        (lake(first=FIRST - 40, days=140), {}, None),  # a northern winter and spring
    ],
)
def test_the_hemisphere_comes_from_latitude_or_else_from_the_seasons(record, facts, southern):
    assert profile(record, **facts).is_southern is southern


def test_a_like_site_ranks_first_and_the_reasons_name_what_differs():
    site = profile(lake(), waterbody=Waterbody.RESERVOIR, depth_m=20)
    twin = match_of(site, profile(lake(), waterbody=Waterbody.RESERVOIR, depth_m=22))
    river = match_of(site, profile(lake(), waterbody=Waterbody.RIVER, depth_m=2))
    daily = match_of(site, profile(lake(every=1), waterbody=Waterbody.RIVER, depth_m=2))
    assert 1 >= twin.score > river.score > daily.score > 0
    assert {"sampled every 7 days", "reservoir", "22 m deep"} <= set(twin.alike)
    assert (twin.unlike, daily.unlike) == ([], ["sampled daily", "river", "2 m deep"])


def test_a_twin_across_the_equator_matches_as_well_as_one_next_door():
    site = profile(lake())
    opposite = match_of(site, profile(lake(peak=220 - 182)))
    assert opposite.shift_days == 182
    assert opposite.score == pytest.approx(match_of(site, site).score, abs=0.02)


def test_an_untrained_site_is_taken_to_forecast_its_bloom_measure():
    names = ("ph", "phycocyanin_max_rfu", "phycocyanin_rfu")
    variables = [replace(Variable("", "", "", ""), name=name) for name in names]
    assert inferred_target(variables, "cells") == "phycocyanin_rfu"
    assert inferred_target(variables, "phycocyanin_max_rfu") == "phycocyanin_max_rfu"
    assert inferred_target(variables[:1], "cells") is None
