import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.table import read_table
from ingest.variables import variable_of
from models.choices import Choices, DateOrder, DecimalMark
from models.errors import BloomwheelError

CLEAN = {"2024-07-03": 1234.5, "2024-07-31": 0.25}


def read(text, **choices):
    content = text if isinstance(text, bytes) else text.encode()
    column = read_table(content, Choices(**choices)).columns[0]
    return dict(zip(column.time.astype("M8[D]").astype(str), column.value, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "date,x\n2024-07-03,1234.5\n2024-07-31,0.25\n",
        'Date,x\r\n7/3/2024,"1,234.5"\r\n7/31/24,0.25',
        "Datum;x\n03.07.2024;1.234,5\n31.07.2024;0,25\n;\n",
        "x\tdate\n1.2345e3\t3 Jul 2024\n.25\tJuly 31, 2024\n",
        "Lake export\nMade,2025-01-01\n\ndate,x\n2024/07/03,1234.5\n2024/07/31,0.25\nTotal,9\n",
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
            "date,site,x\n2024-04-03,A,1\n2024-04-03,B,2\n",
            "--station",
            {"station": "B"},
            {"2024-04-03": 2},
        ),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, option, choice, expected):
    with pytest.raises(BloomwheelError, match=option):
        read(text)
    assert read(text, **choice) == expected


def test_zero_non_detect_and_not_sampled_stay_apart():
    text = b"date,x\n2024-07-01,0\n2024-07-02,<0.1\n2024-07-03,\n2024-07-04,ND\n2024-07-05,oops\n"
    readings = read_table(text, Choices())
    column = readings.columns[0]
    assert list(zip(column.value, column.qualifier, strict=True)) == [(0, ""), (0.1, "<"), (0, "<")]
    assert readings.left_out == ('line 6 ("oops"): not a number in "x"',)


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
    variable = variable_of(header, None)
    assert (variable.title, variable.group) == (title, group)


CELLS = ["date", "x", "site", "depth", "time", "2024-07-31", "13/01/24", "1/2/2024", "1,5", "2.5"]
CELLS += ["<1", "", '"', "9:30", "1e999", "\0", "2024-02-30", "Jan 1 0000", "１"]  # noqa: RUF001
TABLES = st.lists(st.lists(st.sampled_from(CELLS), max_size=4).map(";".join), max_size=6)


@settings(max_examples=300)
@given(st.binary(max_size=60) | TABLES.map(lambda lines: "\n".join(["date;x", *lines]).encode()))
def test_any_bytes_give_readings_or_a_clear_error(content):
    try:
        readings = read_table(content, Choices())
    except BloomwheelError:
        return
    for column in readings.columns:
        assert np.isfinite(column.value).all()
        assert not np.isnat(column.time).any()
