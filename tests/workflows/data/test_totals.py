import pytest

from models.alerts.presets import PRESETS
from models.alerts.site_status import Status
from models.days import to_date
from models.errors import BloomwheelError
from store.alerts import outbox
from tests.imports import take
from tests.lakes import LAST_DAY
from workflows.alerts.levels import TypedLevel, set_levels, settings_of
from workflows.alerts.status_cache import cached_status
from workflows.data.exclusions import exclude
from workflows.data.export import site_csv
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.data.totals import add_total, remove_derived
from workflows.sites import write_site

PARTS = ["particulate_microcystin_ug_l", "dissolved_microcystin_ug_l"]
BEFORE, TODAY = (str(to_date(LAST_DAY - ago)) for ago in (7, 0))


@pytest.fixture
def total(empty_home, set_today):
    set_today(LAST_DAY)
    take(empty_home, f"date,{','.join(PARTS)},ph\n{BEFORE},<0.1,<0.1,7\n", "toxins.csv")
    made = add_total(empty_home, "pond", "Both", PARTS)
    set_levels(empty_home, "pond", [TypedLevel("Act", "1", made.name, "")])
    return made


def enter(home, *results):
    enter_readings(
        home, "pond", [TypedReading(n, TODAY, r) for n, r in zip(PARTS, results, strict=True)]
    )
    return cached_status(home, "pond")


@pytest.mark.both_backends
def test_a_total_reaches_a_level_that_no_part_does_and_follows_its_parts(empty_home, total):
    assert enter(empty_home, "0.6", "0.5").status is Status.TOXIN
    with write_site(empty_home, "pond") as (db, site):
        assert [n.alarm.result for n in outbox.take_news(db, site) if n.alarm.is_at_level] == [
            "1.1 µg/L"
        ]
    assert f"{BEFORE},Both,µg/L,0.2,<" in site_csv(empty_home, "pond")

    found = enter(empty_home, "0.6", "<0.5")
    assert (found.status, "settles nothing" in found.active[0].unsupported) == (Status.TOXIN, True)
    assert "does not rule out" in str(found.cautions)
    assert enter(empty_home, "0.6", "<0.4").headline == "No forecast"
    exclude(empty_home, "pond", PARTS[0], TODAY, TODAY, "Wrong bottle")
    (latest,) = [e for e in cached_status(empty_home, "pond").measured if e.variable == total]
    assert latest.result() == "incomplete, with no Particulate microcystin"


def test_a_total_needs_like_parts_and_its_own_name_and_stays_while_it_is_used(empty_home, total):
    for label, parts, why in [
        ("Odd", [PARTS[0], "ph"], "cannot be added"),
        ("One", PARTS[:1] * 2, "at least two"),
        ("Dissolved microcystin", PARTS, "already has"),
    ]:
        with pytest.raises(BloomwheelError, match=why):
            add_total(empty_home, "pond", label, parts)
    with pytest.raises(BloomwheelError, match="has alert levels"):
        remove_derived(empty_home, "pond", total.name)
    settings = settings_of(empty_home, "pond")
    assert {e.measure.label for e in PRESETS if total == settings.suited_to(e).chosen} == {
        "total microcystins"
    }
