"""Each family of exports, written here with made-up numbers."""

import io
import json
import zipfile
from datetime import date, time
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import xlwt

from models.daily_values import as_tuples
from models.days import to_date
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnRole, DepthUnit, ImportQuestion, UnitSystem
from tests.imports import read_table, understood

EXPORTS = Path(__file__).parents[4] / "shared" / "exports"
CASES = json.loads((EXPORTS / "expected.json").read_text()) if EXPORTS.exists() else []
DAY = "2020-07-15"
CFS = 0.3048**3


def stored(content, **options):
    """Each variable's value on DAY."""
    content, choices = content.encode() if isinstance(content, str) else content, Choices(**options)
    batches = understood(content, **vars(choices)).batches
    return {
        batch.variable.name: value.value
        for batch in batches
        for value in as_tuples(batch.contribution.values)
        if str(to_date(value.sampled)) == DAY
    }


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


FAMILIES = {
    "YSI EXO": (
        "sep=,\nKorEXO MEASUREMENT DATA FILE EXPORT\nFILE CREATED:,7/20/2020 1:00:00 PM\n"
        ",,MEAN VALUE:,9,9\nDate (MM/DD/YYYY),Time (HH:mm:ss),TAL PC RFU,Temp °F,Battery V\n"
        "7/15/2020,10:00:00,1,68,6\n7/15/2020,10:15:00,2,68,6\n"
        "Date (MM/DD/YYYY),Time (HH:mm:ss),Temp °F,BGA-PC RFU\n7/15/2020,11:00:00,68,6\n".encode(
            "utf-16"
        ),
        {"phycocyanin_rfu": 3, "water_temp_c": 20},
    ),
    "In-Situ": (
        "<html><table><tr><td>Location Properties</td></tr><tr><td>Start = 2020-07-01</td></tr>"
        "<tr><th>Date Time</th><th>RDO Concentration (mg/L) (123456)</th></tr>"
        "<tr><td>2020-07-15 10:00:00</td><td><b>8.5</b></td></tr></table></html>",
        {"oxygen_mg_l": 8.5},
    ),
    "Onset HOBO": (
        '"Plot Title: A"\n"#","Date Time, GMT-05:00","Water Temp, °F (LGR S/N: 1, SEN S/N: 1)"\n'
        "1,07/15/20 11:50:00 PM,50\n2,07/16/20 12:00:00 AM,59\n",
        {"water_temp_c": 10},
    ),
    "Campbell TOA5": (
        '"TOA5","Raft","CR6"\n"TIMESTAMP","RECORD","Rain","Odd"\n"TS","RN","inch","furlongs"\n'
        '"","","Tot","Smp"\n"2020-07-15 01:00:00",1,1,"NAN"\n"2020-07-15 02:00:00",2,0.5,4\n',
        {"rain_mm": 38.1, "odd_furlongs": 4},
    ),
    "bbe FluoroProbe": (
        "Date/Time\tGreen Algae\tBluegreen\tBluegreen\ndate\tµg/l\tµg/l\tcells/ml\n"
        "15.07.2020 10:00:00\t1,5\t2,5\t900\n".encode("cp1252"),
        {
            "green_algae_ug_l": 1.5,
            "blue_green_algae_by_fluorescence_ug_l": 2.5,
            "blue_green_algae_by_fluorescence_cells_ml": 900,
        },
    ),
    "USGS RDB": (
        "# a comment\n#   77  70301  00003  Solids, milligrams per liter\n"
        "agency_cd\tsite_no\tdatetime\t5_00060_00003\t5_00060_00003_cd\t77_70301_00003\n"
        "5s\t15s\t20d\t14n\t10s\t14n\nUSGS\t01\t2020-07-15\t100\tA\t3\nUSGS\t01\t2020-07-16\tIce\tP\t3\n",
        {"discharge_m3_s": 100 * CFS, "solids_mg_l": 3},
    ),
    "Water Quality Portal": (
        "ActivityTypeCode,ActivityStartDate,CharacteristicName,ResultSampleFractionText,"
        "ResultMeasureValue,ResultMeasure/MeasureUnitCode,ResultDetectionConditionText,"
        "DetectionQuantitationLimitMeasure/MeasureValue,"
        "DetectionQuantitationLimitMeasure/MeasureUnitCode\n"
        "Sample-Routine,2020-07-15,Phosphorus,Total,0.02,mg/l,,,\n"
        "Sample-Routine,2020-07-15,Phosphorus,Total,24,ug/l,,,\n"
        "Quality Control Sample-Lab Spike,2020-07-15,Phosphorus,Total,9,mg/l,,,\n"
        "Sample-Routine,2020-07-15,Phosphorus,Dissolved,,,Not Detected,0.004,mg/l\n",
        {"total_p_mg_l": 0.022, "dissolved_phosphorus_mg_l": 0.004},
    ),
    "Open-Meteo": (
        "latitude,longitude,utc_offset_seconds\n1.5,2.5,0\n\n"
        "time,sunrise (iso8601),wind_speed_10m_max (km/h)\n2020-07-15,2020-07-14T22:00,36\n",
        {"wind_speed_max_m_s": 10},
    ),
    "NASA POWER": (
        "-BEGIN HEADER-\nT2M     MERRA-2 Temperature at 2 Meters (C)\n-END HEADER-\n"
        "YEAR,DOY,T2M\n2020,197,21.5\n2020,198,-999\n",
        {"air_temp_c": 21.5},
    ),
    "CyAN summary": (
        "GNISIDNAME,Date,MEAN,STD\nLong Lake_1,7/15/2020,8000.5,3\n",
        {"satellite_cyanobacteria_mean_cells_ml": 8000.5},
    ),
    "German state gauge": (
        'Pegel:;"12,5 m"\n\nDatum;Mittelwert;"Abfluss [m3/s]"\n15.07.2020;1.234,5\n',
        {"discharge_m3_s": 1234.5},
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_known_layout_gives_known_variables(family):
    content, expected = FAMILIES[family]
    content = content.encode() if isinstance(content, str) else content
    assert read_table(content, Choices()).tables[0].layout.name == family
    assert stored(content) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "option", "answer", "expected"),
    [
        ("date,site,x\n2020-07-15,A,1\n2020-07-15,B,2\n", "station", {"station": "b"}, {"x": 2}),
        (
            "STATION,DATE,PRCP,TMAX\nUS1,2020-07-15,25,300\n",
            "units",
            {"units": UnitSystem.TENTHS},
            {"precipitation_mm": 2.5, "air_temp_max_c": 30},
        ),
        ("date,depth_m,x\n2020-07-15,1,4\n2020-07-15,9,2\n", "depth", {"depth": "0-2"}, {"x": 4}),
        (
            "date,depth,x\n2020-07-15,1,4\n2020-07-15,6,2\n2020-07-15,30,0\n",
            "depth_unit",
            {"depth": "0-2", "depth_unit": DepthUnit.FEET},
            {"x": 3},
        ),
        (
            "date,basin,x\n2020-07-15,east,1\n2020-07-15,west,2\n",
            "role",
            {"roles": {"basin": ColumnRole.STATION}, "station": "west"},
            {"x": 2},
        ),
        (
            "Sample ID,Date,Analyte,Result\nIntake,2020-07-15,x,4\nBeach,2020-07-15,x,0\n",
            "role",
            {"roles": {"Sample ID": ColumnRole.STATION}, "station": "Intake"},
            {"x": 4},
        ),
        (
            "Taxon,2020-07-15\nMicrocystis sp.,5000\n",
            "counts",
            {"counts": "cells/L"},
            {"cyanobacteria_cells_ml": 5, "microcystis_cells_ml": 5},
        ),
        (
            workbook(a=[["date", "x"], [DAY, 1]], b=[["date", "x"], [DAY, 2]], notes=[["Hello"]]),
            "sheet",
            {"sheet": "b"},
            {"x": 2},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_the_file_does_not_say_is_asked(text, option, answer, expected):
    with pytest.raises(ImportQuestion) as asked:
        stored(text)
    assert asked.value.questions[0].option == option
    assert stored(text, **answer) == pytest.approx(expected)


COUNTED = {"cyanobacteria_cells_ml": 70, "microcystis_cells_ml": 30, "dolichospermum_cells_ml": 40}


@pytest.mark.parametrize(
    "content",
    [
        "Date,Species,Density (cells/L),Density (cells/mL),Tally\n"
        "2020-07-15,Microcystis aeruginosa,10000,10,1\n2020-07-15,Microcystis sp.,20000,20,1\n"
        "2020-07-15,Dolichospermum cf. lemmermannii,40000,40,1\n"
        "2020-07-15,Fragilaria,900000,900,1\n",
        "Date,Microcystis aeruginosa (cells/mL),Microcystis sp. (cells/mL),"
        "Dolichospermum (cells/mL)\n2020-07-15,10,20,40\n",
        workbook(
            counts=[
                ["Counts in cells/mL"],
                ["Taxon", date(2020, 7, 8), date(2020, 7, 15)],
                ["Cyanobacteria"],
                ["Microcystis aeruginosa", 1, 10],
                ["Microcystis wesenbergii", None, 20],
                ["Dolichospermum sp.", 1, 40],
                ["Diatoms"],
                ["Fragilaria sp.", 1, 900],
                ["Total", 3, 970],
            ]
        ),
    ],
    ids=["long", "wide", "by date"],
)
def test_taxa_are_summed_to_genus_and_to_all_cyanobacteria(content):
    found = stored(content)
    assert {name: found[name] for name in COUNTED} == pytest.approx(COUNTED)


def test_replicate_counts_are_averaged_and_a_sample_without_cyanobacteria_is_zero():
    text = "Date,Replicate,Taxon,Count (cells/mL)\n"
    text += "2020-07-15,a,Microcystis,10\n2020-07-15,b,Synedra,4\n"
    assert stored(text) == {
        "cyanobacteria_cells_ml": 5,
        "microcystis_cells_ml": 5,
        "synedra_cells_ml": 2,
    }


def test_kinds_of_pigment_reading_are_never_converted_into_each_other():
    found = stored("date,BGA-PC RFU,BGA-PC ug/L,BGA-PC cells/mL\n2020-07-15,1,2,3\n")
    assert found == {"phycocyanin_rfu": 1, "phycocyanin_ug_l": 2, "phycocyanin_cells_ml": 3}


def test_old_and_new_workbooks_read_alike():
    old, file = xlwt.Workbook(), io.BytesIO()
    sheet = old.add_sheet("a")
    sheet.write(0, 0, "Date"), sheet.write(0, 1, "x"), sheet.write(1, 1, 1.234)
    sheet.write(1, 0, date(2020, 7, 15), xlwt.easyxf(num_format_str="DD/MM/YYYY"))
    old.save(file)
    new = workbook(a=[["Date", "Time", "x"], [date(2020, 7, 15), time(9, 30), 1.234]])
    assert stored(file.getvalue()) == stored(new) == {"x": 1.234}


def test_a_merged_date_stands_for_each_of_its_rows():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Date", "x"], [date(2020, 7, 15), 1], [None, 3]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(file)
    assert stored(file.getvalue()) == {"x": 2}


def test_a_usgs_series_number_is_not_taken_for_a_parameter():
    text = "agency_cd\tdatetime\t69928_00060\n5s\t20d\t14n\nUSGS\t2020-07-15 00:15\t100\n"
    assert stored(text) == pytest.approx({"discharge_m3_s": 100 * CFS})


def test_a_workbook_is_refused_by_its_unpacked_size_and_its_span():
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr("xl/worksheets/sheet1.xml", bytes(151_000_000))
    with pytest.raises(BloomwheelError, match="unpacks to 151 MB"):
        stored(bomb.getvalue())
    book, far = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["ZZ1000000"] = 1
    book.save(far)
    with pytest.raises(BloomwheelError, match="1,000,000 rows by 702 columns"):
        stored(far.getvalue())


def test_a_damaged_workbook_gives_readings_or_a_message():
    whole, rng = workbook(a=[["date", "x"], [DAY, 1]]), np.random.default_rng(0)
    for place in rng.integers(4, len(whole), 60):
        for content in (whole[:place], whole[:place] + b"\xff" + whole[place + 1 :]):
            try:
                assert stored(content) == {"x": 1}
            except BloomwheelError as error:
                assert str(error).endswith(".")


@pytest.mark.skipif(not CASES, reason="../shared/exports is absent")
@pytest.mark.parametrize(
    "case",
    [case for case in CASES if "mean" in case.get("facts", {})],
    ids=lambda case: case["file"],
)
def test_real_lab_files_give_their_published_means(case):
    fact, sheet = case["facts"]["mean"], case["facts"].get("sheet")
    (table,) = read_table((EXPORTS / case["file"]).read_bytes(), Choices(sheet=sheet)).tables
    by_name = {}
    for column in table.columns:
        plain = (column.rows.time.astype("M8[D]").astype(str) == fact["day"]) & (
            np.isin(column.qualifier, ("", "?")) & ~np.isnan(column.value)
        )
        by_name.setdefault((column.header, column.unit), []).extend(column.value[plain])
    found = [np.mean(values) for values in by_name.values() if len(values) == fact["n_values"]]
    assert pytest.approx(fact["value"], rel=1e-4) in found
