"""Signs, flags and limits stay with their values, and no column is merged across."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.import_choices import ColumnRole, DepthUnit, ImportQuestion, UnitSystem
from tests.imports import DAY, results, understood

LONG = "Date,Analyte,Result,Units"
TOXIN = "microcystin_ug_l"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("8.2 H", "8.2"),
        ("8.2 (J)", "8.2"),
        ("0.3 U", "<0.3"),
        ("ND (0.3)", "<0.3"),
        ("ND (RL=0.3)", "<0.3"),
        ("BDL <0.3", "<0.3"),
        ("< 0.3 ug/L", "<0.3"),
        ("800 ng/L", "0.8"),
        ("AQL (5)", ">5"),
        ("*Non-detect", "<0"),
    ],
)
def test_what_stands_in_a_cell_stays_with_its_number(cell, expected):
    assert results(f"Date,Microcystin (ug/L)\n2024-07-01,1.5\n{DAY},{cell}\n") == {TOXIN: expected}


@pytest.mark.parametrize("cell", ["TNTC", "AQL", "12k", "1.5m", "3-5", "see note"])
def test_an_unreadable_result_is_raised_and_never_takes_its_column(cell):
    text = f"Date,Microcystin (ug/L)\n2024-07-01,1.5\n2024-07-08,{cell}\n{DAY},{cell}\n"
    assert results(text, "2024-07-01") == {TOXIN: "1.5"}
    assert [cell in each.text for each in understood(text).doubts] == [True, True]


def test_a_result_with_a_mistyped_date_is_raised_and_a_total_is_not():
    (doubt,) = understood(f"Date,pH\n{DAY},7\n2024-07-32,8\nMean,7.5\n").doubts
    assert doubt.text == 'Line 3 is not stored: "2024-07-32" is not a date.'


@pytest.mark.parametrize(
    ("more", "row", "expected"),
    [
        ("Letter", "0.2,ug/L,<", "<0.2"),
        ("Zeichen", "5,ug/L,>", ">5"),
        ("Mnemonic", "0.2,ug/L,Value < limit", "<0.2"),
        ("Qualifier", "0.5,ug/L,H;U", "<0.5"),
        ("Qualifier", "5,ug/L,GT", ">5"),
        ("Qualifier", "0.5,ug/L,K", "<0.5"),
        ("Detected", "0.5,ug/L,No", "<0.5"),
        ("Quantitation Limit", "AQL,ug/L,5", ">5"),
        ("Reporting Limit", "ND,ug/L,0.15", "<0.15"),
    ],
)
def test_a_column_beside_a_result_is_worked_out_from_its_contents(more, row, expected):
    text = f"{LONG},{more}\n2024-07-01,Microcystin,1,ug/L,\n{DAY},Microcystin,{row}\n"
    assert results(text) == {TOXIN: expected}


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("State", "Good", "Bad"),
        ("Quality", "192", "0"),
        ("Review", "Accepted", "Rejected"),
        ("Category", "Regular", "Blank - field"),
        ("Flag", "<0>", "<-3> [SBO]"),
    ],
)
def test_rejected_rows_and_blanks_are_left_out(column, good, bad):
    long = f"{LONG},{column}\n{DAY},Microcystin,4,ug/L,{good}\n{DAY},Microcystin,0,ug/L,{bad}\n"
    wide = f"Date,Microcystin (ug/L),{column}\n{DAY},4,{good}\n{DAY},0,{bad}\n"
    assert results(long) == results(wide) == {TOXIN: "4"}


def test_a_suspect_result_is_stored_and_raised():
    text = f"{LONG},Flag\n{DAY},Microcystin,9,ug/L,Suspect\n"
    assert results(text) == {TOXIN: "9"}
    assert "suspect" in understood(text).doubts[0].text


def test_flags_and_limits_in_a_wide_table_find_their_columns():
    text = "Date,Microcystin (ug/L),Qual,Anatoxin-a MDL,Anatoxin-a (ug/L),"
    text += f"Anatoxin-a Flag\n{DAY},0.3,U,0.1,,ND\n"
    assert results(text) == {TOXIN: "<0.3", "anatoxin_a_ug_l": "<0.1"}


@pytest.mark.parametrize(
    ("text", "answer", "expected"),
    [
        (
            f"Date,pH,Microcystin (ug/L),Flag\n{DAY},7,0.3,U\n",
            {"flags": {"Flag": "Microcystin (ug/L)"}},
            {"ph": "7", TOXIN: "<0.3"},
        ),
        (
            f"{LONG},Flag\n{DAY},Microcystin,4,ug/L,\n{DAY},Microcystin,0,ug/L,X\n",
            {"flags": {"Flag:X": "reject"}},
            {TOXIN: "4"},
        ),
        (
            f"Site,Sample Point,Date,pH\nWTP,A,{DAY},8\nWTP,B,{DAY},6\n",
            {"roles": {"Sample Point": ColumnRole.STATION}, "station": "A"},
            {"ph": "8"},
        ),
        (
            f"Date,Niveau,pH\n{DAY},1,8\n{DAY},9,6\n2024-07-22,1,8\n2024-07-22,9,6\n",
            {"roles": {"Niveau": ColumnRole.DEPTH}, "depth": "0-2", "depth_unit": DepthUnit.METRES},
            {"ph": "8"},
        ),
        (
            f"Date,Run,Taxon,Cells/mL\n{DAY},1,Microcystis,100\n{DAY},2,Microcystis,300\n",
            {"roles": {"Run": ColumnRole.SAMPLE}},
            {"cyanobacteria_cells_ml": "200", "microcystis_cells_ml": "200"},
        ),
        (
            f"Date,Taxon,Factor,Colonies,Cells counted\n{DAY},Microcystis,250,4,320\n",
            {"roles": {"Cells counted": ColumnRole.VALUE}, "counts": "cells/mL"},
            {"cyanobacteria_cells_ml": "80000", "microcystis_cells_ml": "80000"},
        ),
    ],
)
def test_what_cannot_be_worked_out_is_asked(text, answer, expected):
    with pytest.raises(ImportQuestion):
        results(text)
    assert results(text, **answer) == expected


@pytest.mark.parametrize(
    "rows",
    [
        f"Date,Taxon,Cells/mL\n{DAY},Microcystis,100\n,Dolichospermum,500\n,Total,600\n",
        "Date,Taxon,Cells/mL\n" + f"{DAY},Microcystis,100\n{DAY},Dolichospermum,500\n" * 2,
        f"Row,Date,Taxon,Cells/mL\n1,{DAY},Microcystis,600\n2,{DAY},Microcystis,600\n",
        f"Date,Taxon,Size,Cells/mL\n{DAY},Microcystis,small,300\n{DAY},Microcystis,large,300\n",
        f"Date,Taxon,Factor,Tally\n{DAY},Microcystis,50,2\n{DAY},Dolichospermum,,10\n",
        f"Date,Taxon,Factor,Tally,Density (#/mL)\n{DAY},Microcystis,50,12,600\n",
    ],
)
def test_counts_add_up(rows):
    assert results(rows, counts="cells/mL")["cyanobacteria_cells_ml"] == "600"


def test_a_sum_with_an_unreadable_count_is_only_a_lower_bound():
    text = f"Date,Taxon,Cells/mL\n{DAY},Microcystis,TNTC\n{DAY},Dolichospermum,500\n"
    assert results(text)["cyanobacteria_cells_ml"] == ">500"
    assert "TNTC" in understood(text).doubts[0].text


PORTAL = "ActivityStartDate,Result_Characteristic,Result_Measure,Result_MeasureUnit,"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (
            f"{PORTAL}Result_ResultDetectionCondition,DetectionLimit_TypeA,DetectionLimit_MeasureA,"
            "DetectionLimit_TypeB,DetectionLimit_MeasureB\n"
            f"{DAY},Microcystin,*Present >QL,ug/L,,Lower Reporting,0.1,Upper Quantitation,5\n"
            f"{DAY},Saxitoxin,,ug/L,Not Detected,Upper Quantitation,5,Lower Reporting,0.1\n",
            {},
            {TOXIN: ">5", "saxitoxin_ug_l": "<0.1"},
        ),
        (
            f"{PORTAL}Activity_Media,Result_MeasureStatusIdentifier,ResultDepthHeight_Measure,"
            f"ResultDepthHeight_MeasureUnit\n{DAY},pH,8,,Water,Accepted,3,ft\n"
            f"{DAY},pH,6,,Water,Accepted,30,ft\n{DAY},pH,2,,Water,Rejected,1,ft\n"
            f"{DAY},pH,5,,Sediment,Accepted,1,ft\n",
            {"depth": "0-2"},
            {"ph": "8"},
        ),
        (
            "STATION,DATE,REPORT_TYPE,HourlyDryBulbTemperature,HourlyPrecipitation\n"
            f"7,{DAY}T09:20:00,FM-16,68,0.1\n7,{DAY}T09:56:00,FM-15,68,0.5\n"
            f"7,{DAY}T09:58:00,FM-16,99s,0.1\n7,{DAY}T10:56:00,FM-15,68,0.5\n"
            f"7,{DAY}T11:56:00,FM-15,68,T\n",
            {"units": UnitSystem.US},
            {"air_temp_c": "20", "precipitation_mm": "25.4"},
        ),
        (
            f'STATION,DATE,PRCP,PRCP_ATTRIBUTES,TMAX,TMAX_ATTRIBUTES\nU,{DAY},3,"T,,W",55,",X,W"\n',
            {"units": UnitSystem.METRIC},
            {"precipitation_mm": "3"},
        ),
        (
            "TOA5,Raft,CR6,Day\nTIMESTAMP,Rain,Odd\nTS,mm,m\n,Tot,Avg\n"
            f"{DAY} 00:00:00,1,1\n2024-07-16 00:00:00,7,7999\n",
            {},
            {"rain_mm": "7"},
        ),
        (
            "GNISIDNAME,Date,MEAN\nLong Lake_1,7/15/2024,6309.57666\n",
            {},
            {"satellite_cyanobacteria_mean_cells_ml": "<6309.58"},
        ),
        ("Collected,pH\n20240715093000,7\n", {}, {"ph": "7"}),
        ("Time (sec),pH\n1721037600,7\n", {}, {"ph": "7"}),
        (f"Date,Unit,Value\n{DAY},F,68\n", {}, {"temperature_c": "20"}),
        (f",Turbidity.Sonde\nTime,Value (NTU)\n{DAY},3\n", {}, {"turbidity_ntu": "3"}),
    ],
)
def test_a_format_is_read_as_its_maker_means_it(text, options, expected):
    assert results(text, **options) == expected


REPORT = {
    "Date": [DAY] * 5,
    "Station": ["Intake", "Intake", "Intake", "Tap", "Intake"],
    "Depth (m)": ["1", "1", "1", "1", "18"],
    "Sample Type": ["Routine", "Routine", "Field blank", "Routine", "Routine"],
    "Analyte": ["Microcystin", "Saxitoxin", "Microcystin", "Microcystin", "Microcystin"],
    "Qualifier": ["", "<", "<", "<", ""],
    "Result": ["8", "0.02", "0.3", "0.3", "1"],
    "Units": ["ug/L"] * 5,
}
ADDED = {
    "Comments": ["", "windy", "", "see log", ""],
    "Lab number": ["L1", "L2", "L3", "L4", "L5"],
    "Dilution": ["10", "1", "1", "1", "1"],
    "Project": ["Lakes"] * 5,
    "Analyst": ["A", "B", "B", "A", "B"],
}


@settings(max_examples=80)
@given(
    st.lists(st.sampled_from(list(ADDED)), unique=True, max_size=2).flatmap(
        lambda added: st.permutations([*REPORT, *added])
    ),
    st.sampled_from(["", *REPORT]),
    st.sampled_from(["Column A", "Feld", "Detail", "x7"]),
)
def test_renaming_reordering_or_adding_a_column_never_gives_other_values(order, renamed, name):
    rows = zip(*((REPORT | ADDED)[column] for column in order), strict=True)
    header = [name if column == renamed else column for column in order]
    text = "\n".join(map(",".join, [header, *rows]))
    try:
        found = results(text, station="Intake", depth="0-2")
    except ImportQuestion:
        assert renamed
    else:
        assert found == {TOXIN: "8", "saxitoxin_ug_l": "<0.02", f"finished {TOXIN}": "<0.3"}


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [
        ("Water quality", "Bad", "Good"),
        ("Odour", "Absent", "Present"),
        ("Remarks", "scum > 2 m wide", ""),
        ("Sampler", "MB", "JU"),
        ("Country code", "US", "US"),
        ("Turnaround", "Standard", "Rush"),
        ("Genus", "Microcystis", "Anabaena"),
    ],
)
def test_a_field_sheets_notes_change_no_result_and_bring_no_question(column, first, second):
    text = f"Date,{column},Microcystin (ug/L)\n{DAY},{first},9\n2024-07-22,{second},1\n"
    assert results(text) == {TOXIN: "9"}


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [
        ("Sample Type", "RW", "FW"),
        ("Comment", "", "Field blank"),
        ("Description", "", "Finished"),
        ("Depth (m)", "0-2", "10-12"),
        ("Depth (m)", "Top", "Middle"),
        ("Depth (m)", "Upper", "Lower"),
    ],
)
def test_two_kinds_of_sample_on_one_day_are_never_averaged_unasked(column, first, second):
    with pytest.raises(ImportQuestion):
        results(f"Date,{column},Microcystin (ug/L)\n{DAY},{first},9\n{DAY},{second},1\n")


def test_a_result_below_the_reporting_limit_takes_that_limit():
    text = f"{LONG},MDL,RL\n{DAY},Microcystin,<RL,ug/L,0.1,0.3\n{DAY},Saxitoxin,ND,ug/L,0.1,0.3\n"
    assert results(text) == {TOXIN: "<0.3", "saxitoxin_ug_l": "<0.1"}
