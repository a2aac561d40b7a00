"""Finished water is imported with its raw water, and never mixed with it."""

import pytest

from models.alerts.across_plant import AcrossPlant
from models.alerts.results import Result
from models.alerts.site_status import Status
from models.days import to_date
from models.errors import BloomwheelError
from models.import_choices import Choices
from models.record import Variable
from tests.ingest.tables.test_layouts import workbook
from tests.lakes import LAST_DAY
from tests.workflows.alerts.test_decide_status import TOXIN, add, page_of
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.alerts.status_cache import cached_status, site_statuses
from workflows.data.export import site_csv
from workflows.data.files.file_import import File, import_files
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.data.merging import merge
from workflows.data.totals import add_total
from workflows.forecast.open_site import open_site

DAY, FINISHED = to_date(LAST_DAY), f"finished {TOXIN}"
LONG = "Collected,Site,Sample Description,Analyte,Result,Units\n"
LAYOUTS = {
    "long": f"{LONG}{DAY},Mill WTP,Raw water,Microcystins,8,ug/L\n"
    f"{DAY},Mill WTP,Finished water,Microcystins,0.4,ug/L\n",
    "stations": f"date,station,{TOXIN}\n{DAY},Intake,8\n{DAY},Entry point,0.4\n",
    "wide": f"Date,Raw microcystin (ug/L),Finished microcystin (ng/L)\n{DAY},8,400\n",
    "bracketed": f"Date,Microcystin (ug/L),Microcystin treated water (ug/L)\n{DAY},8,0.4\n",
    "sample IDs": f"Date,Sample ID,Microcystin (ug/L)\n{DAY},RAW-0715,8\n{DAY},FIN-0715,0.4\n",
    "headings": f",Raw,Finished\nDate,Microcystin (ug/L),Microcystin (ug/L)\n{DAY},8,0.4\n",
}


@pytest.fixture(autouse=True)
def on_the_last_day(set_today):
    set_today(LAST_DAY)


def take(home, text, site="mill", **choices):
    content = text if isinstance(text, bytes) else text.encode()
    import_files(home, site, [File("lab.csv", content)], Choices(**choices))


def pairs(home, site="mill"):
    return [
        (pair.raw and pair.raw.value, pair.finished.value, pair.removal)
        for pair in cached_status(home, site).across_plant
    ]


@pytest.mark.parametrize("layout", [*LAYOUTS, "sheets"])
def test_both_waters_come_in_at_once_and_the_finished_has_tap_levels(empty_home, layout):
    sheets = {name: [["date", TOXIN], [str(DAY), v]] for name, v in (("Raw", 8), ("Finished", 0.4))}
    take(empty_home, LAYOUTS.get(layout) or workbook(**sheets))
    status = cached_status(empty_home, "mill")
    assert pairs(empty_home) == [(8, pytest.approx(0.4), "95%")]
    assert f",Microcystin{'s' * (layout == 'long')},µg/L,8," in site_csv(empty_home, "mill")
    assert (status.status, status.active[0].level.name) == (Status.TOXIN, "Young children")
    assert "in finished water measured" in status.headline
    assert [site_csv(empty_home, "mill", finished=f).count(str(DAY)) for f in (False, True)] == [
        2,
        2,
    ]


def test_later_files_may_hold_either_water_alone(empty_home):
    take(empty_home, LAYOUTS["long"].replace(str(DAY), str(to_date(LAST_DAY - 7))))
    take(empty_home, f"{LONG}{DAY},Mill WTP,Finished water,Microcystins,<0.1,ug/L\n")
    take(empty_home, f"{LONG}{DAY},Mill WTP,Raw water,Microcystins,5,ug/L\n")
    assert pairs(empty_home) == [(5, 0.1, "over 98%"), (8, 0.4, "95%")]
    assert "5 &lt;0.1 over 98%" in page_of(empty_home, "/sites/mill")


def test_coded_stations_are_named_by_a_person(empty_home):
    text = f"date,station,{TOXIN}\n{DAY},IN001,8\n{DAY},EP001,0.4\n{DAY},IN002,1\n"
    take(empty_home, text, station="IN001", finished="EP001")
    assert pairs(empty_home) == [(8, 0.4, "95%")]


def test_a_site_that_is_itself_finished_water_stays_as_it_was(empty_home):
    take(empty_home, LAYOUTS["stations"], station="Entry point")
    assert [(m.variable.name, m.value) for m in cached_status(empty_home, "mill").measured] == [
        (TOXIN, 0.4)
    ]


def test_it_is_never_forecast_from_merged_or_added_up_and_its_alarms_come_first(home):
    add(home, "a-pond", "toxins.csv", TOXIN, LAST_DAY, 900)
    set_levels(home, "a-pond", [TypedLevel(f"L{n}", str(n), TOXIN, "") for n in (1, 2, 3)])
    take(home, LAYOUTS["stations"], "lake")
    assert FINISHED not in open_site(home, "lake").record
    assert [status.site for status in site_statuses(home)] == ["lake", "a-pond"]
    with pytest.raises(BloomwheelError, match="cannot be merged"):
        merge(home, "lake", FINISHED, TOXIN)
    with pytest.raises(BloomwheelError, match="never added up"):
        add_total(home, "lake", "Both", [TOXIN, FINISHED])
    for name, value in (FINISHED, "0.2"), ("Microcystin", "4"):
        enter_readings(home, "lake", [TypedReading(name, str(DAY), value)])
    assert pairs(home, "lake") == [(4, 0.2, "95%")]


@pytest.mark.parametrize(
    ("raw", "finished", "removal"),
    [
        ((10, ""), (0.001, ""), "99%"),
        ((5, ">"), (1, ""), "over 80%"),
        ((0.2, ""), (0.3, "<"), ""),
        ((0.2, ""), (0.3, ""), "higher than raw"),
        ((0.1, "<"), (0.3, ""), "higher than raw"),
        ((0.1, "<"), (0.1, "<"), ""),
    ],
)
def test_removal_claims_no_more_than_the_results_show(raw, finished, removal):
    variable = Variable(FINISHED, "", "", "")
    assert AcrossPlant(variable, Result(0, *finished), Result(0, *raw)).removal == removal
