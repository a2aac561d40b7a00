"""Nothing in a sheet is dropped unseen: its codes, units, margins, formats and unlike results."""

import io
import itertools
import string

import openpyxl
import pytest
import xlwt
from openpyxl.styles import Font

from ingest.text.flags import USGS_CODES, WQX_CODES, Verdict, verdict_of
from models.import_choices import ColumnChoice, ColumnRole, HiddenRows, ImportQuestion, Repeats
from tests.imports import DAY, results, understood

LONG = "Date,Analyte,Result,Units"
TOXIN = "microcystin_ug_l"
SUM = "cyanobacteria_cells_ml"


def questions(text, **options):
    with pytest.raises(ImportQuestion) as raised:
        understood(text, **options)
    return raised.value.questions


def test_hardly_any_three_letters_pass_for_harmless():
    codes = map("".join, itertools.product(string.ascii_uppercase, repeat=3))
    assert [code for code in codes if verdict_of(code) is Verdict.FINE] == ["DNQ", "EST"]


@pytest.mark.parametrize(
    ("code", "meanings"),
    [
        ("E", (None, "above", "keep")),
        ("r", (None, None, "keep")),
        ("R", ("reject", "reject", "keep")),
        ("u", (None, None, "suspect")),
        ("IDL", (None, "below", None)),
        ("H;FQC", (None, "reject", None)),
        ("U;INV", (None, None, None)),
        ("Not detected above reporting limit", ("below",) * 3),
        ("Below Sample-specific Detect Limit", ("below",) * 3),
    ],
)
def test_a_code_means_what_its_source_says_in_its_own_case(code, meanings):
    assert (verdict_of(code), verdict_of(code, WQX_CODES), verdict_of(code, USGS_CODES)) == meanings


ASKED = {
    "a code on every row": (
        f"{LONG},Qualifier\n{DAY},Microcystin,0.1,ug/L,INV\n{DAY},Saxitoxin,1,ug/L,INV\n",
        {"flags": {"Qualifier:INV": "below"}},
        {TOXIN: "<0.1", "saxitoxin_ug_l": "<1"},
    ),
    "a code in the cell": (
        f"Date,pH,Microcystin (ug/L)\n{DAY},7,0.1 INV\n",
        {"flags": {"Microcystin (ug/L):INV": "reject"}},
        {"ph": "7"},
    ),
    "a comment that rejects": (
        f"{LONG},Comments\n{DAY},pH,7,,calm\n{DAY},Microcystin,0.1,ug/L,kit invalid\n",
        {"flags": {"Comments:kit invalid": "reject"}},
        {"ph": "7"},
    ),
    "no unit": (
        f"Date,Microcystin\n{DAY},300\n",
        {"columns": {"Microcystin": ColumnChoice(unit="ng/L")}},
        {"microcystin_ng_l": "300"},
    ),
    "only an analysis date": (
        f"Analyte,Result,Units,Date Analyzed\nMicrocystin,2,ug/L,{DAY}\n",
        {"roles": {"Date Analyzed": ColumnRole.DATE}},
        {TOXIN: "2"},
    ),
    "an unlabelled date above": (
        f"Report of {DAY}\nAnalyte,Result,Units,Analyzed\nMicrocystin,2,ug/L,2024-07-19\n",
        {"cells": {"A1": ColumnRole.DATE}},
        {TOXIN: "2"},
    ),
    "two columns of dates": (
        f"Entrada,Toma,pH\n2024-07-19,{DAY},7\n",
        {"roles": {"Toma": ColumnRole.DATE}},
        {"ph": "7"},
    ),
    "a title about other water": (
        f"Finished water results\nDate,Microcystin (ug/L)\n{DAY},0.1\n",
        {"cells": {"A1": ColumnRole.IGNORED}},
        {TOXIN: "0.1"},
    ),
    "headings over columns": (
        f"Date,North,South\n,Microcystin (ug/L),Microcystin (ug/L)\n{DAY},1,6\n",
        {"station": "South"},
        {TOXIN: "6"},
    ),
    "a column with no name": (
        f"Date,,pH\n{DAY},3.5,7\n2024-07-22,2.5,7\n",
        {"columns": {"Column B": ColumnChoice("Turbidity (NTU)")}},
        {"turbidity_ntu": "3.5", "ph": "7"},
    ),
    "no names at all": (
        f"{DAY},3.5\n2024-07-22,2.5\n",
        {"columns": {"Column B": ColumnChoice("Turbidity (NTU)")}},
        {"turbidity_ntu": "3.5"},
    ),
    "numbered taps": (
        f"{LONG},Nr\n{DAY},Microcystin,3,ug/L,17\n{DAY},Microcystin,<0.2,ug/L,18\n",
        {"roles": {"Nr": ColumnRole.STATION}, "station": "17"},
        {TOXIN: "3"},
    ),
    "coded waters on different days": (
        f"Date,Kode,Microcystin (ug/L)\n{DAY},LT,9\n2024-07-16,EP,0.1\n"
        "2024-07-22,LT,7\n2024-07-23,EP,0.2\n",
        {"roles": {"Kode": ColumnRole.STATION}, "station": "LT"},
        {TOXIN: "9"},
    ),
    "a sonde's column in a lab's file": (
        f"Date,Kind,Microcystin (ug/L),BGA-PC (RFU)\n{DAY},Raw,4,6\n{DAY},Beach,0.1,0\n",
        {"station": "Raw"},
        {TOXIN: "4", "phycocyanin_rfu": "6"},
    ),
    "sections of the table": (
        f"Date,Microcystin (ug/L)\nNorth Basin,\n{DAY},5\nSouth Basin,\n2024-07-16,1\n",
        {"station": "North Basin"},
        {TOXIN: "5"},
    ),
    "a footnote that multiplies": (
        f"Date,Cyanobacteria (cells/mL)\n{DAY},5\nNote: counts are in thousands,\n",
        {"cells": {"A3": ColumnRole.IGNORED}},
        {SUM: "5"},
    ),
    "only a date of lab work": (
        f"Date Extracted,Microcystin (ug/L)\n{DAY},5\n",
        {"roles": {"Date Extracted": ColumnRole.DATE}},
        {TOXIN: "5"},
    ),
    "labels of no known kind that come round again": (
        f"Date,Planta,Microcystin (ug/L)\n{DAY},Norte,5\n2024-07-16,Sul,4\n2024-07-22,Norte,4\n",
        {"station": "Norte"},
        {TOXIN: "5"},
    ),
    "a limit far from a value": (
        f"Date,Pt,Microcystin (ug/L)\n{DAY},North,>5\n{DAY},South,40\n",
        {"station": "South"},
        {TOXIN: "40"},
    ),
    "results that disagree": (
        f"Date,Microcystin (ug/L)\n{DAY},3\n{DAY},1\n",
        {"repeats": Repeats.AVERAGE},
        {TOXIN: "2"},
    ),
    "a taxon counted twice": (
        f"Date,Taxon,Cells/mL\n{DAY},Microcystis,100\n{DAY},Microcystis,300\n",
        {"repeats": Repeats.ADD},
        {SUM: "400", "microcystis_cells_ml": "400"},
    ),
    "two rows of taxa": (
        f"Date,Microcystis (cells/mL)\n{DAY},100\n{DAY},300\n",
        {"repeats": Repeats.AVERAGE},
        {SUM: "200", "microcystis_cells_ml": "200"},
    ),
}


@pytest.mark.parametrize(("text", "answer", "expected"), ASKED.values(), ids=ASKED)
def test_what_may_make_a_difference_is_asked(text, answer, expected):
    assert len(questions(text)) == 1
    assert results(text, **answer) == expected


UNASKED = {
    "a certificate": (
        f"Date sampled:,{DAY}\nAnalyte,Result,Units,Analyzed\nMicrocystin,2,ug/L,2024-07-19\n",
        {TOXIN: "2"},
    ),
    "a row of limits": (f"Date,Microcystin (ug/L)\nRL,0.15\n{DAY},ND\n", {TOXIN: "<0.15"}),
    "a limit in its own unit": (
        f"{LONG},MDL,MDL unit\n{DAY},Microcystin,ND,ug/L,150,ng/L\n",
        {TOXIN: "<0.15"},
    ),
    "a unit in a title": (f"All results in ug/L\nDate,Microcystin\n{DAY},2\n", {TOXIN: "2"}),
    "a unit within a name": (f"Date,MC (ug/L) city lab\n{DAY},2\n", {TOXIN: "2"}),
    "parts per trillion": (f"Date,Geosmin (ppt)\n{DAY},12\n", {"geosmin_ng_l": "12"}),
    "a dew point": (f"date,dew_point_f\n{DAY},50\n", {"dew_point_c": "10"}),
    "thousands before a unit": (f"Date,Cyanobacteria (x1000 cells/mL)\n{DAY},50\n", {SUM: "50000"}),
    "millions as a power": (f"{LONG}\n{DAY},Cyanobacteria,50,10⁶ cells/L\n", {SUM: "50000"}),
    "thousands after a unit": (f"Date,Cyanobacteria cells/mL x10^3\n{DAY},5\n", {SUM: "5000"}),
    "not detected above a limit": (f"Date,Microcystin (ug/L)\n{DAY},ND > 0.3\n", {TOXIN: "<0.3"}),
    "a diluted rerun": (
        f"Date,Sample ID,Microcystin (ug/L)\n{DAY},A,>5\n{DAY},A,22\n",
        {TOXIN: "22"},
    ),
    "a failed check": (f"Date,Microcystin (ug/L),QC\n{DAY},5,Pass\n{DAY},0.1,Fail\n", {TOXIN: "5"}),
    "field notes": (
        f"Date,Microcystin (ug/L),Notes,Initials\n{DAY},5,Finished sampling at noon,ND\n"
        "2024-07-22,4,Suspect Microcystis bloom at shore,GT\n2024-07-29,4,Blank OK,ND\n",
        {TOXIN: "5"},
    ),
    "a standard method beside a blank": (
        f"{LONG},Method\n{DAY},MC,2,ug/L,Standard grab procedure\n{DAY},MC,0,ug/L,Field blank\n",
        {TOXIN: "2"},
    ),
    "close results": (f"Date,Microcystin (ug/L)\n{DAY},2\n{DAY},2.4\n", {TOXIN: "2.2"}),
    "a marked duplicate": (
        f"{LONG},Sample Type\n{DAY},MC,1,ug/L,Routine\n{DAY},MC,3,ug/L,Field duplicate\n",
        {TOXIN: "2"},
    ),
    "a later report first": (
        f"Lab ID,Reported,{LONG}\nS2,2024-07-24,{DAY},MC,2.4,ug/L\nS2,2024-07-17,{DAY},MC,9,ug/L\n",
        {TOXIN: "2.4"},
    ),
    "notes beside the table": (f"Date,pH,,,\n{DAY},7,,Level,9\n", {"ph": "7"}),
    "a reading like a missing code": (
        f"Date,ORP (mV)\n2024-07-14,-96\n{DAY},-99\n",
        {"orp_mv": "-99"},
    ),
    "a low air pressure": (
        "#YY MM DD hh mm PRES ATMP\n#yr mo dy hr mn hPa degC\n2024 07 15 00 00 999.0 999.0\n",
        {"air_pressure_hpa": "999"},
    ),
}


@pytest.mark.parametrize(("text", "expected"), UNASKED.values(), ids=UNASKED)
def test_what_the_file_settles_is_not_asked(text, expected):
    assert results(text) == expected


def test_all_questions_come_at_once_and_only_about_the_chosen_station():
    text = "Date,Site,Microcystin,Flag\n03/04/2024,A,1,X\n05/04/2024,B,2,Z\n"
    asked = [(each.option, each.column) for each in questions(text, station="A")]
    assert asked == [("dates", ""), ("flag", "Flag"), ("unit", "Microcystin")]


@pytest.mark.parametrize("station", ["North", "Minnetonka", "Summit"])
def test_a_wrong_date_is_raised_at_any_station(station):
    (doubt,) = understood(f"Date,Site,pH\n{DAY},{station},7\n2024-07-32,{station},8\n").doubts
    assert "Line 3" in doubt.text


ROWS = [["Date", "Microcystin (ug/L)"], [DAY, 0.3], [DAY, 9]]


def xlsx(number_format, is_struck):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.active["B2"].number_format = number_format
    book.active["B3"].font = Font(strike=is_struck)
    book.active.row_dimensions[3].hidden = True
    book.save(file)
    return file.getvalue()


def xls(number_format, is_struck):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Results")
    struck = xlwt.easyxf(f"font: struck_out {is_struck}")
    styles = [xlwt.easyxf(), xlwt.easyxf(num_format_str=number_format), struck]
    for line, (row, style) in enumerate(zip(ROWS, styles, strict=True)):
        sheet.write(line, 0, row[0])
        sheet.write(line, 1, row[1], style)
    sheet.row(2).hidden = True
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("workbook", [xlsx, xls])
@pytest.mark.parametrize(
    ("number_format", "expected"),
    [
        ('"<"0.00', "<0.3"),
        (r"\<0.00", "<0.3"),
        ('[<=0.3]"<0.30";0.00', "<0.3"),
        ('[<0.1]"<0.10";0.00', "0.3"),
        ('0.00" U"', "<0.3"),
        ("0.0", "0.3"),
    ],
)
def test_a_workbook_is_read_as_it_is_shown(workbook, number_format, expected):
    assert results(workbook(number_format, is_struck=True)) == {TOXIN: expected}
    hidden = workbook(number_format, is_struck=False)
    assert questions(hidden)[0].option == "hidden"
    assert results(hidden, hidden=HiddenRows.SKIP) == {TOXIN: expected}
