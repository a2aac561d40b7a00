from components.charts.site_charts import levels_to_draw
from models.alerts.levels import AlertLevel


def test_a_level_on_which_sites_differ_is_drawn_once_with_its_site():
    def levels(**thresholds):
        return [AlertLevel(name, value, "", "cells") for name, value in thresholds.items()]

    drawn = levels_to_draw({"dam": levels(Low=1, High=9), "arm": levels(Low=1, High=7, Scum=50)})
    named = {each.name: each.threshold for each in drawn}
    assert named == {"Low": 1, "High (dam)": 9, "Scum (arm)": 50}


def test_two_levels_of_one_name_at_a_site_are_both_drawn():
    levels = [AlertLevel("Warning", threshold, "", "cells") for threshold in (10, 20)]
    assert levels_to_draw({"dam": levels, "arm": levels}) == levels
