import os
import signal
import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest

from models.days import to_day
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnChoice
from store.data.records import load_record
from tests.lakes import TARGET
from tests.servers import ROOT
from workflows.data import exclusions, import_log
from workflows.data.files.file_import import File, import_files
from workflows.data.files.watched_folder import import_folder
from workflows.data.lab_delays import set_delays
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.forecast.summary import summarise_site
from workflows.forecast.targets import find_target
from workflows.issued.corrections import corrections_of
from workflows.sites import require_site, site_names

DAY = to_day(date(2024, 7, 1))


def take(home, *texts, name="sonde.csv"):
    return import_files(home, "pond", [File(name, text.encode()) for text in texts], Choices())


def record_of(home):
    with home.engine.connect() as db:
        return load_record(db, require_site(db, "pond"))


def test_a_repeat_changes_nothing_and_a_correction_keeps_the_old_value(empty_home):
    first = "date,ph\n2024-07-01,7\n2024-07-02,8\n"
    take(empty_home, first)
    (fix,) = take(empty_home, "date,reported,ph\n2024-07-01,2024-07-09,7.5\n2024-07-02,,8\n")
    assert (fix.new, fix.corrected) == (0, 1)
    assert take(empty_home, first)[0].repeated
    ph = record_of(empty_home)["ph"]
    assert ph.known_by(DAY + 7).value.tolist() == [7, 8]
    assert ph.known_by(DAY + 8).value.tolist() == [7.5, 8]


@pytest.mark.parametrize(
    ("first", "second", "on_day_7", "on_day_8"),
    [
        ("2024-07-09,7", ",7.5", [], [7.5]),  # a correction cannot precede what it corrects
        (",7", "2024-07-09,7", [], [7]),  # the report date came in a later file
        ("2024-07-03,7", "2024-07-09,7", [7], [7]),  # the lab sent the result again
    ],
)
def test_no_value_is_known_before_its_first_report(empty_home, first, second, on_day_7, on_day_8):
    for cells in (first, second):
        take(empty_home, f"date,reported,ph\n2024-07-01,{cells}\n2024-07-20,2024-07-21,8\n")
    ph = record_of(empty_home)["ph"]
    assert ph.known_by(DAY + 7).value.tolist() == on_day_7
    assert ph.known_by(DAY + 8).value.tolist() == on_day_8


def test_a_day_split_between_two_downloads_is_joined(empty_home):
    header = "time,ph,rain_mm\n"
    take(empty_home, header + "2024-07-01 03:00,7,1\n2024-07-01 09:00,7,2\n")
    (rest,) = take(empty_home, header + "2024-07-01 15:00,10,4\n")
    assert (rest.new, rest.corrected, corrections_of(empty_home, "pond")) == (2, 0, [])
    values = {name: each.known_by(DAY).value[0] for name, each in record_of(empty_home).items()}
    assert values == {"ph": 8, "rain_mm": 7}


def test_the_same_column_in_another_group_is_another_variable(empty_home):
    take(empty_home, "date,ph\n2024-07-01,7\n")
    lab = File("2024.csv", b"date,ph\n2024-07-01,9\n")
    import_files(empty_home, "pond", [lab], Choices(group="nutrients"))
    values = {each.variable.label: each.value[0] for each in record_of(empty_home).values()}
    assert values == {"pH": 7, "pH (nutrients)": 9}


def test_a_groups_delay_applies_where_there_is_no_report_date(empty_home):
    take(empty_home, "date,reported,tp_ug_l\n2024-07-01,,<4\n2024-07-02,2024-07-03,6\n")
    set_delays(empty_home, "pond", {"sonde": "5"})
    found = record_of(empty_home)["total_p_ug_l"]
    assert (found.known - DAY).tolist() == [5, 2]
    assert found.value.tolist() == [2, 6]


def test_one_bad_file_stores_nothing(empty_home):
    with pytest.raises(BloomwheelError, match="no column of dates"):
        take(empty_home, "date,ph\n2024-07-01,7\n", "a,b\n1,2\n")
    assert site_names(empty_home) == []


def values_of(home, name):
    series = record_of(home)[name]
    return series.known_by(DAY + 99).value.tolist()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGKILL")
def test_a_killed_import_stores_nothing(empty_home):
    script = (
        "import os; from store.data import records; from workflows.data.files.file_import import *;"
        "from workflows.home import open_home; add = records.put_history;"
        "records.put_history = lambda *given: (add(*given), os.kill(os.getpid(), 9));"
        "import_files(open_home(), 'pond', [File('a', b'date,x\\n2024-07-01,1')], Choices())"
    )
    env = {**os.environ, "BLOOMWHEEL_HOME": str(empty_home.settings.home)}
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=env, check=False)
    assert (done.returncode, site_names(empty_home)) == (-signal.SIGKILL, [])


def test_undoing_an_import_leaves_what_the_others_said(empty_home):
    first = "time,ph,only_here\n2024-07-01 03:00,6,1\n2024-07-02 03:00,7,1\n"
    one, _ = take(empty_home, first, "time,ph\n2024-07-01 15:00,8\n2024-07-02 03:00,7\n")
    assert values_of(empty_home, "ph") == [7, 7]
    import_log.undo_import(empty_home, "pond", one.id, "Ana")
    assert (list(record_of(empty_home)), values_of(empty_home, "ph")) == (["ph"], [8, 7])
    assert import_log.original_of(empty_home, "pond", one.id).content == first.encode()
    assert not take(empty_home, first)[0].repeated


def test_corrections_are_listed_with_the_old_value(empty_home):
    _, fix = take(empty_home, "date,ph\n2024-07-01,7\n", "date,ph\n2024-07-01,8\n2024-07-02,8\n")
    (found,) = corrections_of(empty_home, "pond")
    assert (found.key, found.variable.name, found.sampled) == (fix.id, "ph", DAY)
    assert (found.old, found.new) == (7, 8)


def test_other_names_and_units_join_one_variable_that_answers_to_each_name(empty_home):
    take(empty_home, "date,BGA-PC RFU,TP (µg/L)\n2024-07-01,1,20\n")
    take(empty_home, "date,TAL PC RFU,Total phosphorus (mg/L)\n2024-07-02,2,0.03\n")
    assert values_of(empty_home, "total_p_ug_l") == pytest.approx([20, 30])
    for column in ("BGA-PC RFU", "TAL PC RFU", "phycocyanin_rfu"):
        assert find_target(record_of(empty_home), column) == "phycocyanin_rfu"


def test_a_layout_is_remembered_with_its_corrections(empty_home):
    first = Choices("cp949", station="B", columns={"수온": ColumnChoice("Water temperature (°F)")})
    week = "date,site,수온\n{0},A,32\n{0},B,{1}\n"
    for text, choices in (
        (week.format("30/06/2024", 50), first),
        (week.format("01/07/2024", 68), Choices()),
    ):
        import_files(empty_home, "pond", [File("a.csv", text.encode("cp949"))], choices)
    series = record_of(empty_home)["water_temp_c"]
    assert (series.sampled.tolist(), series.value.round(6).tolist()) == ([DAY - 1, DAY], [10, 20])


def test_typed_readings_are_converted_checked_and_correctable(empty_home):
    take(empty_home, "date,water_temp_c,ph\n2024-07-01,10,7\n")
    warm = TypedReading("Water temperature", "2024-07-02", "68", "°F")
    toxin = TypedReading("Microcystins", "2024-07-02", "<0,3", "ug/L", reported="2024-07-05")
    assert enter_readings(empty_home, "pond", [warm, toxin]).new == 2
    assert enter_readings(empty_home, "pond", [warm]).repeated
    assert enter_readings(empty_home, "pond", [replace(warm, value="77")]).corrected == 1
    with pytest.raises(BloomwheelError, match="pH cannot be 70"):
        enter_readings(empty_home, "pond", [warm, TypedReading("ph", "2024-07-02", "70")])
    assert values_of(empty_home, "water_temp_c") == pytest.approx([10, 25])
    found = record_of(empty_home)["microcystins_ug_l"]
    assert (found.variable.group, found.known[0], found.value[0]) == ("toxins", DAY + 4, 0.15)


def test_excluded_days_leave_the_record_until_undone(empty_home):
    take(empty_home, "date,ph\n2024-07-01,7\n2024-07-02,8\n2024-07-03,9\n")
    exclusions.exclude(empty_home, "pond", "ph", "2024-07-02", "2024-07-03", "Fouled")
    assert values_of(empty_home, "ph") == [7]
    exclusions.undo_exclusion(
        empty_home, "pond", exclusions.exclusions_of(empty_home, "pond")[0].id
    )
    assert values_of(empty_home, "ph") == [7, 8, 9]


def test_a_model_whose_variable_is_wholly_excluded_says_so(home):
    before = summarise_site(home, "lake", None)
    exclusions.exclude(home, "lake", TARGET, "2000-01-01", "2021-01-01", "Wrong lake")
    with pytest.raises(BloomwheelError, match="no longer has any Cyanobacteria data"):
        summarise_site(home, "lake", None)
    exclusions.undo_exclusion(home, "lake", exclusions.exclusions_of(home, "lake")[0].id)
    assert summarise_site(home, "lake", None).horizons == before.horizons


def test_the_watched_folder_imports_each_file_of_a_known_layout_once(empty_home, tmp_path):
    settings = empty_home.settings.model_copy(update={"watch_folder": tmp_path})
    home = replace(empty_home, settings=settings)
    take(home, "date,ph\n2024-07-01,7\n")
    (tmp_path / "pond").mkdir()
    for name, header in (("known.csv", "ph"), ("new.csv", "x"), ("copying.csv", "ph")):
        (path := tmp_path / "pond" / name).write_text(f"date,{header}\n2024-07-02,8\n")
        if name != "copying.csv":
            os.utime(path, (1e9, 1e9))
    assert {each.file: each.failed for each in import_folder(home)} == {
        "known.csv": False,
        "new.csv": True,
    }
    assert import_folder(home) == []
    take(home, "date,x\n2024-07-01,1\n")
    assert [(each.file, each.failed) for each in import_folder(home)] == [("new.csv", False)]
    assert (values_of(home, "ph"), values_of(home, "x")) == ([7, 8], [1, 8])


def test_an_old_file_is_still_a_repeat_after_the_site_has_learnt_more_of_its_layout(empty_home):
    first = "date,ph\n2024-07-01,7\n"
    take(empty_home, first, "date,ph\n2024-07-01,7.5\n")
    assert take(empty_home, first)[0].repeated
    assert values_of(empty_home, "ph") == [7.5]


def test_two_spellings_of_an_unknown_unit_are_one_variable(empty_home):
    take(empty_home, "date,Coli (MPN/100ml)\n2024-07-01,1\n")
    take(empty_home, "date,Coli (MPN/100mL)\n2024-07-02,2\n")
    assert values_of(empty_home, "coli_mpn_100ml") == [1, 2]


def test_a_target_is_the_column_with_that_exact_header_whichever_file_came_first(empty_home):
    for name, header, value in (
        ("taxa", "cyanobacteria__cells_ml", 1),
        ("algae", "cyanobacteria_cells_ml", 9),
    ):
        text = f"date,{header}\n" + "".join(f"2020-07-{day:02},{value}\n" for day in range(1, 31))
        import_files(empty_home, "pond", [File(f"{name}.csv", text.encode())], Choices())
    record = record_of(empty_home)
    assert record[find_target(record, "cyanobacteria_cells_ml")].value.tolist() == [9] * 30


def test_another_stations_file_never_passes_for_a_correction(empty_home):
    intake, dam = (
        File("algae.csv", f"date,station,cyanobacteria_cells_ml\n2020-07-01,{row}\n".encode())
        for row in ("Intake,50000", "Dam,10")
    )
    with pytest.raises(BloomwheelError, match="a site of its own"):
        import_files(empty_home, "pond", [intake, dam], Choices())
    import_files(empty_home, "pond", [intake], Choices())
    with pytest.raises(BloomwheelError, match='no station "Intake"'):
        import_files(empty_home, "pond", [dam], Choices())
    assert record_of(empty_home)["cyanobacteria_cells_ml"].value.tolist() == [50000]
    assert import_files(empty_home, "pond", [dam], Choices(station="Dam"))[0].corrected == 1
