"""Corrections, re-issues, doubts and the identity of variables, from file to stored value."""

import io
import os
from dataclasses import replace

import numpy as np
import pytest

from ingest.tables.reader import headers_of
from ingest.values.batches import Batch
from ingest.values.variables import possible_range, variable_of
from models.alerts.levels import AlertLevel
from models.daily_values import DAILY, NOT_REPORTED, Contribution
from models.days import to_date, today
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnChoice, ColumnRole, DateOrder, Repeats
from models.record import Variable
from store.alerts import levels, outbox
from store.data.sources import RememberedLayout, remember
from tests.imports import DAY, held, take
from tests.ingest.tables.test_layouts import workbook
from workflows.alerts.status_checks import checks_of_site
from workflows.data import import_log, merging
from workflows.data.files import file_preview
from workflows.data.files.file_import import File, import_files
from workflows.data.files.remembered_layouts import layouts_of
from workflows.data.files.watched_folder import import_folder
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.sites import create_site, site_named, write_site

TODAY = str(to_date(today()))
TOXIN = "Date,Microcystin (ug/L)\n"
COUNTS = "Date,Taxon,Cells/mL\n"
SONDE = "Date,Time,pH\n" + "".join(f"{DAY},{hour:02}:00,7.5\n" for hour in range(24))


@pytest.fixture
def home(empty_home):
    return empty_home


def counts(**taxa):
    return COUNTS + "".join(f"{DAY},{name},{count}\n" for name, count in taxa.items())


def set_level(home, variable, threshold, unit="µg/L"):
    with write_site(home, "pond") as (db, site):
        levels.replace_levels(
            db, site, {AlertLevel("Act", threshold, unit, variable): levels.LevelOrigin.TYPED}
        )


def announced(home):
    with write_site(home, "pond") as (db, site):
        return [n.alarm.result for n in outbox.take_news(db, site) if n.alarm.is_at_level]


def cautions(home):
    return [each.caution for each in checks_of_site(home, site_named(home, "pond"), today())]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["10:00,A,1", "10:05,B,2"], ["10:05,B,5"], "3"),
        (["10:00,A,1", "10:05,B,2"], ["16:00,B,5"], "3"),
        (["10:00,A,1"], ["10:00,B,5"], "3"),
        (["10:10,,1"], ["10:00,,5"], "5"),
        (["10:10,,1"], [",,5"], "5"),
        (["08:00,,1"], ["15:00,,5"], "3"),
        (["08:00,,1", "15:00,,2"], ["15:00,,5"], "3"),
    ],
)
def test_a_later_result_replaces_that_sample_and_nothing_else(home, first, second, expected):
    seen = []
    for rows in (first, second):
        text = "Date,Time,Sample ID,Microcystin (ug/L)\n" + "".join(f"{DAY},{r}\n" for r in rows)
        done = take(home, text, roles={"Sample ID": ColumnRole.SAMPLE}, repeats=Repeats.AVERAGE)
        seen.append(held(home))
    assert seen[1] == {"Microcystin": expected}
    import_log.undo_import(home, "pond", done.id)
    assert held(home) == seen[0]


@pytest.mark.parametrize(
    ("again", "total", "anabaena"),
    [
        (counts(Anabaena=40) + "2024-07-22,Microcystis,1\n", "8540", "40"),
        (counts(Microcystis=8000, Dolichospermum=6, Aphanizomenon=500), "8506", "0"),
        (counts(Dolichospermum=4), "8504", "0"),
        (counts(Microcystis=8000, Aphanizomenon=500), "8500", "0"),
        (counts(Planktothrix=100), "8604", "4"),
    ],
    ids=["corrected", "renamed in a re-issue", "renamed alone", "withdrawn", "added"],
)
def test_a_count_that_is_sent_again_adds_up(home, again, total, anabaena):
    take(home, counts(Microcystis=8000, Anabaena=4, Aphanizomenon=500))
    take(home, again)
    found = held(home)
    assert (found["Cyanobacteria"], found["Anabaena"], found["Microcystis"]) == (
        total,
        anabaena,
        "8000",
    )


def test_a_cumulative_log_does_not_undo_a_typed_correction(home):
    take(home, f"{TOXIN}{DAY},0.5\n")
    enter_readings(home, "pond", [TypedReading("Microcystin", DAY, "5")])
    done = take(home, f"{TOXIN}{DAY},0.5\n2024-07-22,1\n")
    assert (held(home), done.new) == ({"Microcystin": "5"}, 1)
    assert "corrected by hand" in done.left_out[0]
    take(home, f"{TOXIN}{DAY},5.1\n")
    assert held(home) == {"Microcystin": "5.1"}


def test_the_preview_shows_old_and_new_values_and_clashes(home):
    take(home, f"{TOXIN}{DAY},0.5\n")
    files = [File(name, f"{TOXIN}{DAY},{value}\n".encode()) for name, value in (("a", 5), ("b", 6))]
    file_preview.add_uploads(home, "pond", [(e.name, io.BytesIO(e.content)) for e in files])
    waiting = file_preview.waiting_of(home, "pond")
    assert [(each.old, each.new) for each in waiting[0].preview.effect.replaced] == [(0.5, 5)]
    (clash,) = file_preview.clashes_among(waiting)
    assert clash.results == (("a", "5 µg/L"), ("b", "6 µg/L"))
    assert "a and b disagree" in import_files(home, "pond", files, Choices())[1].doubts[0].text


def test_one_sample_at_a_level_warns_although_the_mean_is_below_it(home):
    take(home, f"{TOXIN}{DAY},0.1\n")
    set_level(home, "microcystin_ug_l", 1.6)
    take(home, f"{TOXIN}{TODAY},2\n{TODAY},0.2\n", repeats=Repeats.AVERAGE)
    assert (held(home, TODAY), announced(home)) == ({"Microcystin": "1.1"}, ["2 µg/L"])


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("Field samples.csv", "Microcystin (ug/L)"),
        ("nutrients.csv", "Total Microcystins (ppb)"),
        ("a.csv", "MC (ng/mL)"),
        ("a.csv", "Microcystins/Nodularins (ug/L)"),
    ],
)
def test_every_name_of_a_toxin_reaches_its_level(home, name, header):
    take(home, f"{TOXIN}{DAY},0.1\n", "Lab results.csv")
    set_level(home, "microcystin_ug_l", 0.3)
    take(home, f"Date,{header}\n{TODAY},0.3\n", name)
    assert announced(home) == ["0.3 µg/L"]


def test_typed_toxins_are_known_by_their_short_names(home):
    take(home, f"{TOXIN}{DAY},0.1\n")
    typed = [TypedReading("MC-LR", DAY, "1", "ppb"), TypedReading("MC", DAY, "2")]
    done = enter_readings(home, "pond", [*typed, TypedReading("Microcystin", DAY, "4")])
    assert {each.group for each in done.variables} == {"toxins"}
    assert held(home) == {"Microcystin": "3", "Microcystin-LR": "1"}


@pytest.mark.parametrize(
    "files",
    [
        (SONDE, f"Date,pH\n{DAY},8.4\n"),
        (SONDE, f"Date,Time,pH\n{DAY},10:30,8.4\n".replace("Date", "Sampled")),
        (f"Date,pH\n{DAY},8.4\n", SONDE),
        (f"Date,Chlorophyll <20 um\n{DAY},7.5\n", f"Date,Chlorophyll >20 um\n{DAY},8.4\n"),
        (f"Date,ดิน\n{DAY},7.5\n", f"Date,ดีน\n{DAY},8.4\n"),
        (f"Date,जल\n{DAY},7.5\n", f"Date,जली\n{DAY},8.4\n"),
    ],
)
def test_different_things_never_merge(home, files):
    for text in (*files, *(each.replace(DAY, "2024-07-22") for each in files)):
        take(home, text)
    assert sorted(held(home).values()) == ["7.5", "8.4"]
    assert held(home, "2024-07-22") == held(home)


def test_a_name_for_a_column_called_value_holds_only_for_files_named_alike(home):
    text = f"Date,Value\n{DAY},3\n"
    with pytest.raises(BloomwheelError, match="--column"):
        take(home, text, "turb 1.csv")
    take(home, text, "turb 1.csv", columns={"Value": ColumnChoice("Turbidity (NTU)")})
    assert take(home, text.replace(",3", ",4"), "turb 2.csv").corrected == 1
    with pytest.raises(BloomwheelError, match="--column"):
        take(home, text, "oxygen.csv")


def test_merged_variables_keep_their_values_levels_and_names(home):
    take(home, f"{TOXIN}{DAY},0.1\n")
    set_level(home, "microcystin_ug_l", 1.6)
    split = take(home, f"Date,Microcystin (ng/L)\n{TODAY},9500\n", group="field")
    (pair,) = merging.likely_pairs(home, "pond")
    assert announced(home) == []
    merging.merge(home, "pond", pair.source.name, pair.target.name)
    assert (held(home, TODAY), announced(home)) == ({"Microcystin": "9.5"}, ["9.5 µg/L"])
    take(home, "Date,Microcystin (ng/L)\n2024-07-22,200\n")
    enter_readings(home, "pond", [TypedReading(pair.source.name, "2024-07-23", "3", "ug/L")])
    assert [held(home, f"2024-07-{day}") for day in (22, 23)] == [
        {"Microcystin": v} for v in ("0.2", "3")
    ]
    with pytest.raises(BloomwheelError, match="merged already"):
        merging.merge(home, "pond", pair.source.name, pair.target.name)
    import_log.undo_import(home, "pond", split.id)
    assert held(home, TODAY) == {}


@pytest.mark.parametrize(
    ("header", "cell", "is_stored"),
    [
        ("pH", "72", False),
        ("Water temp (°C)", "81", False),
        ("Cyanobacteria (cells/mL)", "-500", False),
        ("Cyanobacteria (cells/mL)", "TNTC", False),
        ("Cyanobacteria (cells/mL)", "900000000", True),
        ("Microcystin (ug/L)", "8000", True),
        ("Total phosphorus (ug/L)", "0.008", True),
    ],
)
def test_an_implausible_result_reaches_today_until_it_is_put_right(home, header, cell, is_stored):
    text = f"Date,{header}\n2024-07-01,8\n2024-07-08,9\n{TODAY},{cell}\n"
    (variable,) = take(home, text).variables
    assert (bool(held(home, TODAY)), len(cautions(home))) == (is_stored, 1)
    enter_readings(home, "pond", [TypedReading(variable.name, TODAY, "8.5")])
    take(home, text + "2024-07-09,9\n")
    assert (held(home, TODAY), cautions(home)) == ({variable.label: "8.5"}, [])


def test_tomorrows_sample_is_raised_and_not_stored(home):
    tomorrow = str(to_date(today() + 1))
    done = take(home, f"{TOXIN}{DAY},1\n{tomorrow},9\n")
    assert (held(home, tomorrow), tomorrow in cautions(home)[0]) == ({}, True)
    import_log.mark_checked(home, "pond", done.id)
    assert cautions(home) == []
    with pytest.raises(BloomwheelError, match="in the future"):
        enter_readings(home, "pond", [TypedReading("Microcystin", tomorrow, "9")])


def test_the_watched_folder_raises_an_unreadable_result_and_ignores_thumbnails(home, tmp_path):
    home = replace(home, settings=home.settings.model_copy(update={"watch_folder": tmp_path}))
    take(home, f"Date,pH,Microcystin (ug/L)\n{DAY},7,1\n")
    (tmp_path / "pond").mkdir()
    for name in ("week.csv", "Thumbs.db"):
        (path := tmp_path / "pond" / name).write_text(
            f"Date,pH,Microcystin (ug/L),Comments\n{TODAY},7,high,x\n"
        )
        os.utime(path, (1e9, 1e9))
    assert [(each.file, each.failed) for each in import_folder(home)] == [("week.csv", False)]
    (caution,) = cautions(home)
    assert 'reads "high"' in caution


@pytest.mark.parametrize(
    "options",
    [
        {"station": "Intake"},
        {"depth": "0-2"},
        {"roles": {"Basin": ColumnRole.STATION}},
        {"roles": {"x": ColumnRole.FRACTION}},
        {"columns": {"y": ColumnChoice(keep=False)}},
    ],
)
def test_an_option_that_has_no_effect_is_an_error(home, options):
    with pytest.raises(BloomwheelError, match="has no effect"):
        take(home, f"Date,pH,x\n{DAY},7,1\n", **options)


@pytest.mark.parametrize("later", [["2026", "Notes", "2027"], ["Beach"]])
def test_a_remembered_sheet_is_asked_again_when_the_sheets_change(home, later):
    def book(names, value):
        return workbook(**{name: [["Date", "pH"], [DAY, value]] for name in names})

    take(home, book(["2026", "Notes"], 7), sheet="2026")
    assert take(home, book(["2026", "Notes"], 8)).corrected == 1
    with pytest.raises(BloomwheelError, match="--sheet"):
        take(home, book(later, 9))


def test_answers_outlast_an_added_column_but_not_an_undo(home):
    first = take(
        home,
        "Date,Site,pH\n03/04/2024,A,7\n03/04/2024,B,8\n",
        dates=DateOrder.DAY_FIRST,
        station="B",
    )
    second = take(home, "Date,Site,pH,Comments\n05/04/2024,A,7,\n05/04/2024,B,9,calm\n")
    assert held(home, "2024-04-05") == {"pH": "9"}
    for done in (first, second):
        import_log.undo_import(home, "pond", done.id)
    assert layouts_of(home, "pond") == []


@pytest.mark.parametrize("name", ["O'Shaughnessy Reservoir", "Lake Erie (WE2)", "อ่างเก็บน้ำ"])
def test_real_names_of_sites_are_accepted(home, name):
    create_site(home, name)
    assert site_named(home, name).name == name


def test_wind_has_a_ceiling_in_any_unit():
    in_metres, in_knots = (
        possible_range(variable_of("wind_speed", u, None)) for u in ("m/s", "knots")
    )
    assert (in_metres, in_knots) == ((0, 75), (0, pytest.approx(145.8, abs=0.1)))


@pytest.mark.parametrize(
    ("header", "old"),
    [
        ("MC-LR (ug/L)", Variable("mc_lr_ug_l", "Mc lr", "µg/L", "other")),
        ("Microcystins (ppb)", Variable("microcystins_ppb", "Microcystins", "ppb", "toxins")),
        ("CYN (ng/mL)", Variable("cyn_ng_ml", "Cyn", "ng/mL", "other")),
        ("Chlorophyll <20 um", Variable("chlorophyll_20_um", "Chlorophyll 20 um", "", "sonde")),
        ("ดิน", Variable("ด_น", "ด น", "", "other")),
        ("Cyanobacteria (#/mL)", Variable("cyanobacteria_ml", "Cyanobacteria", "#/mL", "algae")),
        ("pH", Variable("ph_nutrients", "pH (nutrients)", "", "nutrients")),
        ("Value", Variable("value", "Value", "", "other")),
    ],
)
def test_a_variable_under_its_first_release_name_keeps_receiving_its_data(home, header, old):
    create_site(home, "pond")
    file = File("nutrients 1.csv", f"Date,{header}\n2024-07-01,1\n".encode())
    values = np.array([(19_905, NOT_REPORTED, 1, "", 1, 0, 86_399, 0, 0)], DAILY)
    layout = RememberedLayout(
        headers_of(file.parsed, Choices())[""].signature, file.name, Choices()
    )
    with write_site(home, "pond") as (db, site):
        batch = Batch(old, (header,), Contribution(values))
        import_log.store_batches(db, site, file, [batch], None, "", import_log.FileNotes())
        remember(db, site, layout)
    for week in (2, 3):
        done = take(home, f"Date,{header}\n{DAY},{week}\n", f"nutrients {week}.csv")
        assert (done.variables, held(home)) == ((old,), {old.label: str(week)})
