"""The water at each gate, from profiles."""

import pytest

from components.application import create_server
from models.days import to_date
from models.gates import at_depth
from models.import_choices import Choices
from tests.alarms import agreeing
from tests.lakes import LAST_DAY
from tests.workflows.alerts.test_decide_status import add, page_of
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.alerts.status_cache import cached_status
from workflows.consent import Person, WouldEndAlarms, acting
from workflows.data.files.file_import import File, import_files
from workflows.data.gates import add_gate, use_gate
from workflows.site_log import events_of

PIGMENT = "phycocyanin_rfu"


@pytest.fixture
def dam(empty_home, set_today):
    """A layer of 9.2 RFU at 5 to 7 m, over water that loses its oxygen with depth."""
    set_today(LAST_DAY)
    rows = [
        f"{to_date(LAST_DAY - 1)} 10:{m:02},{m},"
        f"{9.2 if 5 <= m <= 7 else 0.28 / (1 + (m > 9))},{9 - m / 2}"
        for m in range(15)
    ]
    text = "\n".join([f"time,depth_m,{PIGMENT},oxygen_mg_l", *rows])
    import_files(empty_home, "dam", [File("profile.csv", text.encode())], Choices(depth="0-2"))
    set_levels(empty_home, "dam", [TypedLevel("High", "5", PIGMENT, "Change gate")])
    for name, depth in ("Upper", "2"), ("Middle", "6"), ("Lower", "12.5"):
        add_gate(empty_home, "dam", name, depth, in_use=name == "Middle")
    return empty_home


def test_each_gate_has_its_water_from_an_earlier_profile(dam):
    answer = create_server(dam.settings, single_user=True).test_client().get("/api/sites/dam/gates")
    assert [(e["name"], e["depth_m"], e["in_use"], e["values"]) for e in answer.json] == [
        ("Upper", 2, False, {PIGMENT: 0.28, "oxygen_mg_l": 8}),
        ("Middle", 6, True, {PIGMENT: 9.2, "oxygen_mg_l": 6}),
        ("Lower", 12.5, False, {PIGMENT: 0.14, "oxygen_mg_l": 2.75}),
    ]
    assert "Lower is lowest in phycocyanin. It is short of oxygen" in page_of(dam, "/sites/dam")


def test_a_level_is_judged_at_the_gate_in_use_until_that_changes(dam):
    add(dam, "dam", "sonde.csv", PIGMENT, LAST_DAY, 0.2)  # at the surface
    assert cached_status(dam, "dam").headline == (
        "Phycocyanin at the gate in use measured at or above “High”"
    )
    with acting(Person("Operator")), pytest.raises(WouldEndAlarms, match="gate now in use"):
        use_gate(dam, "dam", "upper")
    with agreeing():
        use_gate(dam, "dam", "upper")
    assert cached_status(dam, "dam").active == ()
    assert events_of(dam, "dam")[0].note == "From “Middle” (6 m) to “Upper” (2 m)"


def test_a_gate_that_no_profile_reaches_ends_nothing_and_says_so(dam):
    add_gate(dam, "dam", "Bottom", "30", in_use=True)
    status = cached_status(dam, "dam")
    assert status.active[0].unsupported
    assert "No profile reaches “Bottom”" in str(status.cautions)


@pytest.mark.parametrize(("depth", "value"), [(1.5, 3), (0, 2), (6, None), (10.9, 9), (12, None)])
def test_a_gate_reads_between_near_depths_and_not_across_a_gap(depth, value):
    assert at_depth({1: 2, 3: 6, 10: 9}, depth) == value
