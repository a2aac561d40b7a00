"""A lab re-issues a file, and rejects a result that is already stored."""

import pytest

from models.days import to_date
from models.import_choices import Choices
from tests.lakes import LAST_DAY
from workflows.alerts.status_cache import cached_status
from workflows.data.exclusions import exclude
from workflows.data.files.file_import import File, import_files
from workflows.data.import_log import doubts_of

DAY, TOXIN = str(to_date(LAST_DAY)), "microcystin_ug_l"
LONG = f"Date,Analyte,Result,Unit,Review\n{DAY},pH,8,,Accepted\n"
WIDE = "Date,pH,Microcystin (ug/L),Microcystin flag\n"


@pytest.fixture
def send(empty_home, set_today):
    set_today(LAST_DAY)

    def doubts_after(text):
        import_files(empty_home, "lake", [File("lab.csv", text.encode())], Choices())
        return [d.text for each in doubts_of(empty_home, "lake") for d in each.imported.doubts]

    return doubts_after


def toxin(value, review, unit="ug/L"):
    return f"{DAY},Microcystin,{value},{unit},{review}\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (LONG + toxin(2.5, "Accepted"), LONG + toxin(2.5, "Rejected")),
        (LONG + toxin(2.5, "Accepted"), LONG + toxin("", "Rejected")),
        (LONG + toxin(2.5, "Accepted"), LONG + toxin(2500, "Rejected", "ng/L")),
        (f"{WIDE}{DAY},8,2.5,\n", f"{WIDE}{DAY},8,2.5,Rejected\n"),
    ],
)
def test_it_is_to_be_checked_until_its_day_is_excluded(empty_home, send, first, second):
    assert send(first) == []
    (text,) = send(second)
    assert "still stored as 2.5 µg/L. Exclude that day" in text
    assert text in cached_status(empty_home, "lake").cautions
    exclude(empty_home, "lake", TOXIN, DAY, DAY, "Rejected by the lab")
    assert doubts_of(empty_home, "lake") == []


def test_one_that_was_never_stored_or_has_been_run_again_needs_no_check(send):
    assert send(LONG + toxin(9, "Rejected")) == []
    assert send(LONG + toxin(2.5, "Accepted")) == []
    assert send(LONG + toxin(2.5, "Rejected") + toxin(1.5, "Accepted")) == []
    assert send(LONG + toxin(2.5, "Rejected")) == []
