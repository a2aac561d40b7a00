import csv
import io
import zipfile
from datetime import time

import pytest

from components.application import create_server
from components.pages.audit_export import audit_zip
from models.days import to_date
from models.site_log import ALGAECIDE
from tests.alarms import set_levels
from tests.lakes import LAST_DAY, TARGET
from tests.workflows.alerts.test_decide_status import FAR, TOXIN, add
from workflows.alerts.levels import TypedLevel
from workflows.data.import_log import undo_import
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.issued.affected import affected_by
from workflows.issued.corrections import corrections_of
from workflows.issued.history import period
from workflows.issued.issue import find_issued, issue, issue_if_changed, note_decision
from workflows.issued.look_back import known_on
from workflows.site_log import add_entry

DAY = LAST_DAY + 3
DATE = str(to_date(DAY))


@pytest.fixture
def at(set_today):
    """Moves the clock to an hour of DAY, or of a later day."""
    return lambda hour, days_later=0: set_today(DAY + days_later, time(hour))


def enter(home, value, variable=TARGET):
    return enter_readings(home, "lake", [TypedReading(variable, DATE, value)], "Lab").id


def table(home, name, first, last):
    archive = zipfile.ZipFile(io.BytesIO(audit_zip(home, "lake", first, last)))
    return list(csv.DictReader(archive.read(f"{name}.csv").decode("utf-8-sig").splitlines()))


def test_a_day_keeps_its_first_briefing_its_decision_and_the_value_that_was_corrected(home, at):
    at(8)
    enter(home, "479")
    at(9)
    first = issue(home, "lake", "Operator")
    at(10)
    note_decision(home, "lake", first, "Manager", "No action")
    at(11)
    enter(home, "4790")
    at(12)
    second = issue(home, "lake", "Operator")
    at(9, days_later=2)
    note_decision(home, "lake", second, "Manager", "Start the carbon")

    known = known_on(home, "lake", DATE)
    entries = [entry for entry in known.that_day if not entry.alarm_id]
    kinds = [entry.kind for entry in entries]
    assert kinds == ["imported", "issued", "decided", "imported", "corrected", "issued"]
    assert entries[4].text.endswith("479 cells/mL → 4,790 cells/mL")
    assert (known.in_force.id, len(known.later_decisions)) == (second, 1)
    by_day = [
        [row["decision"] for row in table(home, "decisions", day, day)] for day in (DAY, DAY + 2)
    ]
    assert by_day == [["No action"], ["Start the carbon"]]

    (row,) = table(home, "corrections", DAY, DAY)
    assert (row["old_value"], row["new_value"], row["forecast_numbers"]) == ("479.0", "4790.0", "1")
    client = create_server(home.settings, single_user=True).test_client()
    for number, is_marked in (first, True), (second, False):
        saved = client.get(f"/sites/lake/briefing?issued={number}&download=1").text
        assert ("Corrected after this was issued" in saved) == is_marked


@pytest.mark.both_backends
def test_undoing_imports_marks_the_past_and_does_not_rewrite_it(home, at):
    at(8)
    original = enter(home, "479")
    at(9)
    issue(home, "lake", "Operator")
    at(8, days_later=1)
    correction = enter(home, "4790")
    at(9, days_later=1)
    issue(home, "lake", "Operator")
    for days_later, undone in (2, correction), (3, original):
        at(8, days_later)
        undo_import(home, "lake", undone, "Manager")

    then = [known_on(home, "lake", str(to_date(DAY + n))).values for n in range(4)]
    assert [[each.then.value for each in held] for held in then] == [[479], [4790], [479], []]
    assert [each.withdrawn.id for (each,) in then[:3]] == [original, correction, original]
    changes = [
        (each.old, each.new, each.by == "import undone") for each in corrections_of(home, "lake")
    ]
    assert changes == [(479, 4790, False), (4790, 479, True), (479, None, True)]


def test_a_forecast_issued_on_old_data_is_still_the_one_in_force(home, at):
    at(9, days_later=40)
    number = issue(home, "lake", "Operator")
    known = known_on(home, "lake", str(to_date(DAY + 40)))
    assert (known.in_force.id, known.has_run_out) == (number, True)


@pytest.mark.parametrize("later", ["0.2", "<0.1", None])
def test_what_it_would_have_said_includes_a_toxin_status_that_would_have_gone(home, at, later):
    at(8)
    add(home, "lake", "toxins.csv", TOXIN, DAY - 7, 0.1)
    set_levels(home, "lake", [FAR, TypedLevel("Advisory", "1.6", TOXIN, "")])
    wrong = enter(home, "20", TOXIN)
    at(9)
    issue(home, "lake", "Operator")
    at(10)
    if later:
        enter(home, later, TOXIN)
    else:
        undo_import(home, "lake", wrong)
    (correction,) = corrections_of(home, "lake")
    (found,) = affected_by(home, "lake", [correction])
    assert (found.issued.briefing.site_status.status, found.status) == ("toxin", "")
    client = create_server(home.settings, single_user=True).test_client()
    page = client.get(
        f"/sites/lake/issued/corrections/{correction.key}{'' if later else '?undone=1'}"
    )
    assert "The Toxin status would have gone" in page.text


def test_the_daily_run_issues_when_status_or_cautions_change_and_a_person_always_does(home, at):
    def daily():
        number = issue_if_changed(home, "lake", "The daily run")
        return number and find_issued(home, "lake", number)[0].briefing.site_status.status

    at(6, days_later=-3)
    set_levels(home, "lake", [FAR])
    assert (daily(), daily()) == ("clear", None)
    add_entry(home, "lake", ALGAECIDE, str(to_date(LAST_DAY)), "", "Operator")
    assert (daily(), daily()) == ("treated", None)
    assert len({issue(home, "lake", "Operator", "The same words") for _ in range(2)}) == 2
    at(6, days_later=30)
    assert daily() == "unknown"
    at(6, days_later=31)
    assert daily() is None


def test_a_period_may_end_in_the_year_9999(home):
    assert table(home, "timeline", *period("0001-01-01", "9999-12-31"))
