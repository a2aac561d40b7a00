"""What one file may and may not do to what another has stored or answered."""

import os
import time
from dataclasses import replace

import pytest

from models.errors import BloomwheelError
from models.import_choices import ColumnRole, Repeats
from tests.imports import DAY, held, take
from workflows.data.exclusions import exclude
from workflows.data.files.watched_folder import import_folder
from workflows.data.manual_entry import TypedReading, enter_readings

SAMPLES = "Date,Sample ID,Reported,Microcystin (ug/L)\n"


@pytest.fixture
def home(empty_home, tmp_path):
    (tmp_path / "watched").mkdir()
    settings = empty_home.settings.model_copy(update={"watch_folder": tmp_path / "watched"})
    return replace(empty_home, settings=settings)


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_report_of_a_sample_stands_in_any_order(home, order):
    for row in [f"{DAY},S2,2024-07-17,0.4\n", f"{DAY},S2,2024-07-24,0.9\n"][::order]:
        take(home, SAMPLES + row)
    assert held(home) == {"Microcystin": "0.9"}


def test_another_sample_of_the_day_must_agree_or_be_called_a_repeat(home):
    take(home, f"{SAMPLES}{DAY},LT1,,3\n")
    with pytest.raises(BloomwheelError, match="mean of 3 µg/L and 1 µg/L"):
        take(home, f"{SAMPLES}{DAY},EP1,,1\n")
    assert held(home) == {"Microcystin": "3"}
    take(home, f"{SAMPLES}{DAY},EP1,,1\n", repeats=Repeats.AVERAGE)
    assert held(home) == {"Microcystin": "2"}


def test_a_typed_correction_overrules_its_own_sample_and_no_other(home):
    take(home, f"{SAMPLES}{DAY},x,,>10\n")
    enter_readings(home, "pond", [TypedReading("Microcystin", DAY, "24")])
    take(home, f"{SAMPLES}{DAY},y,,>10\n")
    assert held(home) == {"Microcystin": ">17"}
    take(home, f"{SAMPLES}{DAY},x,,>10\n{DAY},y,,>10\n")
    assert held(home) == {"Microcystin": ">17"}


def test_a_file_that_only_rejects_challenges_the_stored_result(home):
    header = "Date,Analyte,Result,Units,Qualifier\n"
    take(home, f"{header}{DAY},Microcystin,2.5,ug/L,\n")
    (doubt,) = take(home, f"{header}{DAY},Microcystin,2.5,ug/L,R\n").doubts
    assert "still stored as 2.5 µg/L" in doubt.text
    with pytest.raises(BloomwheelError, match="rejects all of its results"):
        take(home, f"{header}2024-07-22,Microcystin,2.5,ug/L,R\n")


def test_a_station_chosen_for_one_file_is_not_the_answer_for_the_next(home):
    both = "Date,Site,Microcystin (ug/L)\n{0},Raw,7\n{0},Finished,<0.15\n"
    take(home, both.format("2024-07-01"), station="Raw")
    take(home, both.format("2024-07-08"), station="Finished")
    take(home, both.format(DAY))
    assert held(home) == {"Microcystin": "7"}


@pytest.mark.parametrize(
    ("header", "answered", "answer", "alike", "unforeseen"),
    [
        (
            "Sample ID",
            ("A,5", "B,3"),
            {"roles": {"Sample ID": ColumnRole.SAMPLE}},
            ("C,4", "D,2"),
            ("E,12", "F,<0.3"),
        ),
        ("Analyst", ("A,5", "A,3"), {"repeats": Repeats.AVERAGE}, ("A,4", "A,2"), ("A,12", "A,1")),
        (
            "Notes",
            ("tap,5",),
            {"roles": {"Notes": ColumnRole.IGNORED}},
            ("calm,3",),
            ("invalid,3",),
        ),
        ("Basin", ("North,5",), {}, ("NORTH,3",), ("South,3",)),
    ],
)
def test_an_answer_covers_later_files_like_it_and_no_others(
    home, header, answered, answer, alike, unforeseen
):
    def file(day, rows):
        return f"Date,{header},Microcystin (ug/L)\n" + "".join(f"{day},{row}\n" for row in rows)

    take(home, file("2024-07-08", answered), **answer)
    take(home, file(DAY, alike))
    assert held(home) == {"Microcystin": "3"}
    with pytest.raises(BloomwheelError, match="Say which with"):
        take(home, file("2024-07-22", unforeseen))


def test_a_cell_above_the_table_is_remembered_by_its_label_or_its_text(home):
    table = "Analyte,Result,Units\nMicrocystin,{},ug/L\n"
    cells = {"B2": ColumnRole.DATE, "A1": ColumnRole.IGNORED}
    take(
        home,
        "Treated water log\nDrawn:,2024-07-01\nPrinted:,2024-07-03\n" + table.format(1),
        cells=cells,
    )
    take(home, f"Amended\nPrinted:,2024-07-19\nTreated water log\nDrawn:,{DAY}\n" + table.format(2))
    assert held(home) == {"Microcystin": "2"}
    with pytest.raises(BloomwheelError, match='says "Finished water"'):
        take(home, "Finished water\nDrawn:,2024-07-22\n" + table.format(3))


def test_a_sample_that_comes_again_for_another_day_is_raised(home):
    take(home, f"{SAMPLES}{DAY},L1001,2024-07-18,5\n")
    (doubt,) = take(home, f"{SAMPLES}2024-07-16,L1001,2024-07-20,5\n").doubts
    assert "15 Jul 2024 is now given for 16 Jul 2024" in doubt.text


def test_the_watched_folder_says_what_it_does_not_read_and_why(home):
    take(home, "Date,pH\n2024-07-01,7\n")
    folder = home.settings.watch_folder / "Pond"
    (folder / "July").mkdir(parents=True)
    table = f"Date,pH\n{DAY},8\n".encode()
    files = {"a.csv": table, "b.pdf": b"%PDF-1.7", "c.xlsx": b"PK\x03\x04", "July/d.csv": table}
    for name, content in files.items():
        (folder / name).write_bytes(content)
        os.utime(folder / name, (time.time() - 60,) * 2)
    said = {each.file: each.message for each in import_folder(home) if each.failed}
    assert held(home) == {"pH": "8"}
    assert "PDF" in said.pop("b.pdf")
    assert "damaged workbook" in said.pop("c.xlsx")
    assert said == {"July/d.csv": "It is in another folder, which is not read. Move it to Pond."}
    assert import_folder(home) == []


def test_an_exclusion_that_covers_nothing_is_refused(home):
    take(home, f"Date,pH\n{DAY},7\n")
    with pytest.raises(BloomwheelError, match="no values on those days"):
        exclude(home, "pond", "ph", "2024-07-16", "2024-07-20", "Fouled")
