from models.days import to_date
from tests.lakes import LAST_DAY, TARGET
from workflows.data.lab_delays import set_delays, unset_delays
from workflows.data.manual_entry import TypedReading, enter_readings


def test_a_labs_delay_is_asked_for_and_suggested_from_when_results_came(home, set_today):
    assert unset_delays(home, "lake", "ph") == []
    assert unset_delays(home, "lake", TARGET)[0].suggested is None
    for week, wait in enumerate([3, 2, 3, 5], 1):
        sampled = LAST_DAY + 7 * week
        set_today(sampled + wait)
        enter_readings(home, "lake", [TypedReading(TARGET, str(to_date(sampled)), "900")])
    assert unset_delays(home, "lake", TARGET)[0].suggested == 3
    set_delays(home, "lake", {"algae": "0"})
    assert unset_delays(home, "lake", TARGET) == []
