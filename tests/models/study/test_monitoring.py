import numpy as np
import pytest

from models.alerts.levels import AlertLevel
from models.forecast.scoring.track_record import Baseline, track_record
from models.progress import ignore_progress
from models.study.answers.monitoring import monitoring_report
from models.study.chance import Gain
from models.study.monitoring import HalfRate, Replays, SiteForecast, Warnings, thinned_record
from tests.lakes import LAST_DAY, series

DAYS = LAST_DAY - 7 * np.arange(150)[::-1]


@pytest.fixture(scope="module")
def driven():
    """The cells follow last week's weather. The dice say nothing."""
    push, dice = np.random.default_rng(0).normal(size=(2, 150))
    record = {
        "cells": series("cells", DAYS, 10 ** (3 + 0.5 * np.roll(push, 1)), "algae"),
        "push": series("push", DAYS, push, "weather"),
        "dice": series("dice", DAYS, dice, "dice"),
    }
    return SiteForecast(record, "cells", LAST_DAY)


def test_the_group_that_drives_the_target_pays_and_random_numbers_do_not(driven):
    replays = Replays(driven, 7)
    worth = replays.group_worth(ignore_progress)
    assert worth["weather"].to_the_rest.low > 0.05
    assert abs(worth["dice"].to_the_rest.value) < 0.02
    sentence = monitoring_report(replays, worth, replays.half_rate([]), []).answers[0].sentence
    assert sentence.startswith("Weather pays most")
    assert sentence.endswith("Little or nothing is gained from dice.")


def test_half_the_samples_cost_skill_and_the_full_rate_is_the_track_records():
    cells = series("cells", DAYS, 10 ** (3 + np.random.default_rng(1).normal(0, 0.2, 150).cumsum()))
    level = AlertLevel("High", float(np.median(cells.value)), "", "cells")
    replays = Replays(SiteForecast({"cells": cells}, "cells", LAST_DAY), 7)
    half = replays.half_rate([level])
    theirs = track_record({7: replays.track}, cells, 7, DAYS[0], LAST_DAY, [level], replays.offset)
    assert half.skills[0] == pytest.approx(theirs.overall.skill[Baseline.NAIVE], abs=0.01)
    assert half.warnings[0].full == theirs.levels[0].events
    assert half.gaps == (7, 14)
    assert half.loses_skill


def test_thinning_skips_whole_visits_and_starts_afresh_each_season():
    visits = np.array([0, 7, 14, 200, 207, 214, 221])
    record = {
        "cells": series("cells", visits, range(7), "algae"),
        "nitrate": series("nitrate", visits, range(7), "nutrients"),
        "rain": series("rain", visits, range(7), "weather"),
        "buoy": series("buoy", range(222), range(222), "sonde"),
    }
    kept = {name: each.sampled.tolist() for name, each in thinned_record(record, "cells").items()}
    assert kept["cells"] == kept["nitrate"] == [0, 14, 200, 214]
    assert (len(kept["rain"]), len(kept["buoy"])) == (7, 222)


@pytest.mark.parametrize("helps", [True, False])
def test_lost_days_of_warning_are_claimed_only_if_the_skipped_samples_told_anything(helps):
    lost = Warnings(AlertLevel("High", 1, "", "cells"), None, None, Gain(3.0, 1.0, 5.0))
    half = HalfRate((7, 14), (0.3, 0.2), Gain(0.1, 0.05, 0.15), [lost], helps)
    assert (half.loses_skill, half.loses_warning(lost)) == (helps, helps)
