import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats.delimited import TEXT_ROWS
from ingest.readings import DOUBTED
from ingest.values.batches import understand
from models.errors import BloomwheelError
from models.import_choices import Choices, DateOrder, DecimalMark
from tests.imports import read_table, understood

CLEAN = {"2024-07-03": 1234.5, "2024-07-31": 0.25}


def read(text, **choices):
    content = text if isinstance(text, bytes) else text.encode()
    column = read_table(content, Choices(**choices)).tables[0].columns[0]
    pairs = zip(column.rows.time.astype("M8[D]").astype(str), column.value, strict=True)
    return {day: value for day, value in pairs if not np.isnan(value)}


@pytest.mark.parametrize(
    "text",
    [
        "date,x\n2024-07-03,1234.5\n2024-07-31,0.25\n",
        'Date,x\r\n7/3/2024,"1,234.5"\r\n7/31/24,0.25',
        "Datum;x\n03.07.2024;1.234,5\n31.07.2024;0,25\n;\n",
        "x\tdate\n1.2345e3\t3 Jul 2024\n.25\tJuly 31, 2024\n",
        "Lake export\nMade,2025-01-01\n\ndate,x\n2024/07/03,1234.5\n2024/07/31,0.25\nTotal,9\n",
        "date,x\n45476,1234.5\n45504,0.25\n",
        "Year,Month,Day,x\n2024,7,3,1234.5\n2024,7,31,0.25\n",
        "Date (DD/MM/YYYY),x\n03/07/2024,1234.5\n31/07/2024,0.25\n",
        "date,x\n,°C\n20240703,1234.5\n20240710,-9999\n20240717,n/a\n20240731,0.25\n",
        "date,x °C\n2024-07-03T23:30-08:00,1234.5\n2024-07-31 12:05 AM,0.25\n".encode("cp1252"),
        "date,x µg\n2024-07-03,1234.5\n2024-07-31,0.25\n".encode("utf-16"),
    ],
)
def test_files_as_people_save_them_read_the_same(text):
    assert read(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "option", "choice", "expected"),
    [
        ("date,x\n03/04/2024,1\n", "--dates", {"dates": DateOrder.DAY_FIRST}, {"2024-04-03": 1}),
        (
            "date;x\n2024-04-03;1,234\n",
            "--decimal",
            {"decimal": DecimalMark.POINT},
            {"2024-04-03": 1234},
        ),
        (
            "date,x\n20/07/03,1\n20/07/10,2\n",
            "--dates year-first",
            {"dates": DateOrder.YEAR_FIRST},
            {"2020-07-03": 1, "2020-07-10": 2},
        ),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, option, choice, expected):
    with pytest.raises(BloomwheelError, match=option):
        read(text)
    assert read(text, **choice) == expected


def test_zero_non_detect_and_not_sampled_stay_apart():
    text = b"date,x\n2024-07-01,0\n2024-07-02,<0.1\n2024-07-03,\n2024-07-04,ND\n2024-07-05,oops\n"
    (table,) = read_table(text, Choices()).tables
    np.testing.assert_array_equal(table.columns[0].value, [0, 0.1, np.nan, 0, np.nan])
    assert table.columns[0].qualifier.tolist() == ["", "<", "", "<", DOUBTED]
    assert list(map(str, table.left_out)) == ['line 6 ("oops"): not a number in "x"']


@pytest.mark.parametrize(
    ("header", "title", "group"),
    [
        ("water_temp_c", "Water temperature, °C", "sonde"),
        ("Water Temp (°C)", "Water temperature, °C", "sonde"),
        ("total_p_ug_l", "Total phosphorus, µg/L", "nutrients"),
        ("organic_c_mg_l", "Organic carbon, mg/L", "other"),
        ("pH", "pH", "sonde"),
        ("Scum (buckets)", "Scum, buckets", "other"),
    ],
)
def test_variables_get_readable_labels(header, title, group):
    readings = read_table(f"date,{header}\n2024-07-01,1\n".encode(), Choices())
    variable = understand(readings, "file", Choices(), []).batches[0].variable
    assert (variable.title, variable.group) == (title, group)


def test_a_logger_that_runs_through_midnight_shows_its_order_of_dates():
    assert read("time,x\n03/04/2024 23:45,1\n04/04/2024 00:00,2\n") == {
        "2024-04-03": 1,
        "2024-04-04": 2,
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,x\n2024-07-01,1,5\n", "Line 2 has more cells"),
        ('date,x,note\n2024-07-01,1,"oops\n2024-07-02,2,\n', "line 2 is never closed"),
        ("date,x\n13/01/2024,1\n01/14/2024,2\n", "dates disagree"),
        ("date,x\n", "no rows"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(BloomwheelError, match=cause):
        read(text)


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_a_long_file_reads_as_a_short_one_does(separator, mark):
    count = 2 * TEXT_ROWS
    times = np.datetime64("2020-01-01T00:00:00") + np.arange(count) * np.timedelta64(600, "s")
    values = np.random.default_rng(0).normal(50, 9, count).round(2)
    cells = [str(value).replace(".", mark) for value in values]
    cells[-3:] = [f"<0{mark}5", "oops", "-9999"]
    rows = [separator.join([str(t), "007", cell]) for t, cell in zip(times, cells, strict=True)]
    text = "\n".join(["Title", "", separator.join(["time", "site", "x"]), *rows])
    (table,) = read_table(text.encode(), Choices()).tables
    np.testing.assert_array_equal(table.columns[0].rows.time, times)
    np.testing.assert_allclose(table.columns[0].value, [*values[:-3], 0.5, np.nan, np.nan])
    assert (table.stations, table.columns[0].qualifier[-3]) == (("007",), "<")
    assert table.left_out[0].lines == ((count + 2, "oops"),)


NAMES = ["date", "x", "site", "depth", "time", "Taxon", "analyte", "result", "units", "year", "doy"]
NAMES += ["Microcystis (cells/L)", "pH", "reported", "flag", "mdl", "type", "", "°C", "2024-07-31"]
CELLS = ["2024-07-31", "2024-07-31 09:30", "13/01/24", "1/2/2024", "1,5", "2.5", "7", "2020", "<1"]
CELLS += ["", '"', "9:30", "1e999", "\0", "2024-02-30", "Jan 1 0000", "１", "ND", "blank", "<"]  # noqa: RUF001
CELLS += ["date", "Microcystis", "mg/L", "cells/mL", "٣", "45000"]
ROWS = st.lists(st.sampled_from(CELLS) | st.text(max_size=3), min_size=1, max_size=5)
TABLES = st.builds(
    lambda first, names, rows: "\n".join(
        map(";".join, [[first[0], *names], *([first[1], *row] for row in rows[1:]), *rows[:1]])
    ).encode(),
    st.sampled_from([("date", "2024-07-31"), ("Taxon", "Microcystis"), ("year", "2020")]),
    st.lists(st.sampled_from(NAMES), min_size=4, max_size=6),
    st.lists(ROWS, max_size=5),
)
STARTS = st.sampled_from([b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"<table><tr><td>", b'{"a":'])


@settings(max_examples=600)
@given(st.builds(bytes.__add__, STARTS, st.binary(max_size=60)) | TABLES | TABLES)
def test_any_bytes_give_readings_or_a_clear_error(content):
    try:
        proposal = understood(content, depth="all", counts="cells/mL")
    except BloomwheelError as error:
        assert str(error).endswith(".")
        return
    values = [value for batch in proposal.batches for value in batch.contribution.values["value"]]
    assert values or proposal.doubts
    assert np.isfinite(values).all()
