from datetime import date

import pytest

from models.choices import Choices
from models.days import to_day
from models.errors import BloomwheelError
from store.records import load_record
from workflows.home import require_site, site_names
from workflows.importing import File, import_files
from workflows.site_settings import set_delays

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


def test_a_day_split_between_two_downloads_is_joined(empty_home):
    header = "time,ph,rain_mm\n"
    take(empty_home, header + "2024-07-01 03:00,7,1\n2024-07-01 09:00,7,2\n")
    take(empty_home, header + "2024-07-01 15:00,10,4\n")
    values = {name: each.known_by(DAY).value[0] for name, each in record_of(empty_home).items()}
    assert values == {"ph": 8, "rain_mm": 7}


def test_the_same_column_in_another_group_is_another_variable(empty_home):
    take(empty_home, "date,ph\n2024-07-01,7\n")
    take(empty_home, "date,ph\n2024-07-01,9\n", name="nutrients 2024.csv")
    values = {each.variable.label: each.value[0] for each in record_of(empty_home).values()}
    assert values == {"pH": 7, "pH (nutrients)": 9}


def test_a_groups_delay_applies_where_there_is_no_report_date(empty_home):
    take(empty_home, "date,reported,tp\n2024-07-01,,<4\n2024-07-02,2024-07-03,6\n")
    set_delays(empty_home, "pond", {"sonde": "5"})
    found = record_of(empty_home)["tp"]
    assert (found.known - DAY).tolist() == [5, 2]
    assert found.value.tolist() == [2, 6]


def test_one_bad_file_stores_nothing(empty_home):
    with pytest.raises(BloomwheelError, match="no column of dates"):
        take(empty_home, "date,ph\n2024-07-01,7\n", "a,b\n1,2\n")
    assert site_names(empty_home) == []
