"""A whole home of version 0.2.0 opens with all that it held. Never regenerate its files.

second_release_in_full.backup.xz holds simulated data. Its lake has three sites, levels and a total.
"lake" has two forecasts, an edit, an adjustment, an exclusion, events, issued briefings with a
decision, recipients, a notice that failed and a result that had not been told. "north" left the
lake and came back. "south" joined last, and reports its toxin in mg/L.
"""

import json
from dataclasses import replace
from datetime import time
from pathlib import Path

import pytest

from components.application import create_server
from models.site_log import Event
from tests.lakes import LAST_DAY
from tests.releases import restore_second_release_in_full, restore_second_release_with_profiles
from tests.store.test_stored_formats import assert_holds
from workflows.admin.accounts import all_users
from workflows.alerts.levels import set_levels, settings_of
from workflows.alerts.notice_log import notice_log
from workflows.alerts.status_cache import cached_status
from workflows.alerts.write_notices import write_alarm_notices
from workflows.data.gates import add_gate, gates_of
from workflows.issued.issue import find_issued
from workflows.site_log import described, events_of, log_page


@pytest.fixture
def released(empty_home, set_today):
    set_today(LAST_DAY, time(18))
    return restore_second_release_in_full(empty_home)


@pytest.mark.both_backends
def test_it_answers_as_the_release_did(released):
    client = create_server(released.settings, single_user=True).test_client()
    file = Path(__file__).with_name("second_release_in_full_answers.json")
    answers = json.loads(file.read_text("utf-8"))
    assert "Advisory" in client.get(f"/embed/card?key={answers.pop('embed key')}").text
    for path, answer in answers.items():
        assert_holds(client.get(path).json, answer, path)
    for path in "briefing?issued=1", "issued?export=1", "issued/known?day=2020-06-15", "season":
        assert client.get(f"/sites/lake/{path}").status_code == 200
    assert [user.name for user in all_users(released)] == ["admin", "viewer"]


@pytest.mark.both_backends
def test_events_decisions_recommendations_and_notices_are_in_the_log(released):
    entries = log_page(released, "lake")[0][::-1]
    assert [(entry.author, described(entry)) for entry in entries[:5]] == [
        ("Operator", "Carbon dose on 10 Jun 2020: “12 mg/L”"),
        ("Operator", "Cleaning on 11 Jun 2020: “By mistake”"),
        ("Manager", "On forecast 1: “Sample twice a week”"),
        ("Manager", "On forecast 1: “Order carbon”"),
        ("Manager", "On forecast 2: “Watch the north arm”"),
    ]
    assert described(entries[5]).endswith("Sent to duty@utility.example")
    assert events_of(released, "lake") == [Event("carbon dose", LAST_DAY - 5, "12 mg/L")]
    issued, (decision,) = find_issued(released, "lake", 1)
    assert (issued.recommendation, decision.text) == ("Sample twice a week", "Order carbon")


def test_a_standing_warning_becomes_an_alarm_and_no_notice_is_lost(released):
    write_alarm_notices(released)
    owed = [each for each in notice_log(released, "lake").deliveries if each.is_open]
    assert sum("Microcystin: 500 µg/L, sampled" in each.notice.body for each in owed) == 2
    assert sum("503" in each.reason for each in owed) == 1
    assert cached_status(released, "lake").unanswered[0].result == "500 µg/L"


@pytest.mark.both_backends
def test_its_sites_follow_the_lakes_levels_and_total(released):
    south = cached_status(released, "south")
    assert {alarm.level.name for alarm in south.active} == {"Advisory", "Saxitoxin"}
    rows = settings_of(released, "lake").rows
    set_levels(released, "lake", [replace(row, threshold="0.01") for row in rows])
    assert {level.threshold for level in cached_status(released, "north").levels} == {0.01}


@pytest.mark.both_backends
def test_its_profiles_reach_gates(empty_home):
    add_gate(restore_second_release_with_profiles(empty_home), "dam", "Middle", "6", in_use=True)
    assert gates_of(empty_home, "dam")[0].readings[0].value == 9.2
