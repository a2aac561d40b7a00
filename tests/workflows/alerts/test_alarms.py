"""An alarm holds until a result, a correction or a person ends it."""

from datetime import time

import pytest

from components.application import create_server
from models.alerts.site_status import Status
from models.days import to_date
from models.errors import BloomwheelError, ConflictError
from models.import_choices import Choices
from tests.forms import Form
from tests.inboxes import inboxes, with_settings
from tests.lakes import LAST_DAY, TARGET
from tests.workflows.alerts.test_decide_status import FAR, TOXIN, add, page_of
from tests.workflows.alerts.test_notices import work
from workflows.alerts.answer_alarms import answer_alarms
from workflows.alerts.levels import TypedLevel, set_levels, settings_of
from workflows.alerts.recipients import add_recipients
from workflows.alerts.status_cache import cached_status
from workflows.alerts.suggested_levels import suggested_levels
from workflows.consent import Person, WouldEndAlarms, acting
from workflows.data.exclusions import exclude, exclusions_of
from workflows.data.files.file_import import File, import_files
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.data.merging import merge
from workflows.data.totals import add_total
from workflows.issued.history import issued_history
from workflows.issued.issue import issue
from workflows.site_log import log_page

ADVISORY = TypedLevel("Advisory", "1.6", TOXIN, "Start carbon", deadline_hours="24")
PARTS = ["particulate_microcystin_ug_l", "dissolved_microcystin_ug_l"]
CHIEF, TODAY = "chief@utility.example", LAST_DAY


@pytest.fixture
def pond(empty_home, set_today):
    """Real inboxes, and a site with no model whose toxin was not detected last week."""
    set_today(TODAY, time(9))
    with inboxes() as got:
        got.home = with_settings(empty_home, **got.settings, public_url="https://bloom.example")
        add(got.home, "pond", "toxins.csv", TOXIN, TODAY - 7, "<0.1")
        set_levels(got.home, "pond", [ADVISORY])
        yield got


def enter(home, value, days_ago=0, variable=TOXIN, site="pond"):
    reading = TypedReading(variable, str(to_date(TODAY - days_ago)), str(value), group="toxins")
    enter_readings(home, site, [reading])


def import_text(home, name, text):
    import_files(home, "pond", [File(name, text.encode())], Choices())


def open_alarms(home, site="pond"):
    return [alarm.result for alarm in cached_status(home, site).active]


def logged(home):
    return [(entry.kind, entry.text) for entry in reversed(log_page(home, "pond")[0])]


def client_of(home):
    return create_server(home.settings, single_user=True).test_client()


def as_operator():
    return acting(Person("Operator"))


@pytest.fixture
def total(pond):
    for part in PARTS:
        enter(pond.home, "<0.1", 9, part)
    name = add_total(pond.home, "pond", "Both", PARTS).name
    set_levels(pond.home, "pond", [TypedLevel("Advisory", "1.6", name, "Start carbon")])
    return pond.home


def test_an_inconclusive_result_ends_nothing_and_a_conclusive_one_does(pond):
    enter(pond.home, 9.5, 2)
    enter(pond.home, "<50", 1)
    assert open_alarms(pond.home) == ["9.5 µg/L"]
    enter(pond.home, "<1")
    assert open_alarms(pond.home) == []


def test_half_of_a_total_ends_nothing(total):
    for part in PARTS:
        enter(total, 2, 2, part)
    enter(total, 0.1, 0, PARTS[0])
    assert open_alarms(total) == ["4 µg/L"]
    enter(total, 0.1, 0, PARTS[1])
    assert open_alarms(total) == []


def test_excluding_one_part_leaves_the_other_at_the_level(total):
    enter(total, 30, 0, PARTS[0])
    enter(total, 0.2, 0, PARTS[1])
    with as_operator():
        exclude(total, "pond", PARTS[1], *[str(to_date(TODAY))] * 2, "Broken vial")
    assert open_alarms(total) == ["over 30 µg/L (with no Dissolved microcystin)"]


def test_a_total_with_one_part_undetected_and_the_other_missing_is_not_conclusive(total):
    enter(total, "<5", 0, PARTS[0])
    assert "incomplete, with no Dissolved microcystin. That does not rule out" in page_of(
        total, "/sites/pond"
    )


def test_a_total_is_judged_sample_by_sample(total):
    def sampled(days_ago, *rows):
        lines = [f"{to_date(TODAY - days_ago)},{row}" for row in rows]
        import_text(total, "toxins.csv", "\n".join([f"date,replicate,{','.join(PARTS)}", *lines]))

    sampled(1, "1,1.0,0.6", "2,0.6,0.9")
    assert open_alarms(total) == ["1.6 µg/L"]  # the day's means add up to 1.55
    sampled(0, "1,1.0,0.5", "2,0.6,0.9")
    assert open_alarms(total) == []  # the day's highest parts add up to 1.9


@pytest.mark.parametrize("excluded", ["source", "target"])
@pytest.mark.parametrize("bad_days_ago", [1, 2])
def test_a_merge_excludes_only_what_was_excluded(pond, excluded, bad_days_ago):
    other = "microcystin_lr_ug_l"
    bad, good = (other, TOXIN) if excluded == "source" else (TOXIN, other)
    enter(pond.home, 4.2, 1, good)
    enter(pond.home, 0.3, bad_days_ago, bad)
    exclude(pond.home, "pond", bad, str(to_date(TODAY - 3)), str(to_date(TODAY)), "Old kit")
    with as_operator():
        merge(pond.home, "pond", other, TOXIN)
    assert "4.2 µg/L" in open_alarms(pond.home)
    spans = [(TODAY - e.first_day, TODAY - e.last_day) for e in exclusions_of(pond.home, "pond")]
    assert spans == [(3, 2), (0, 0)]


def test_a_toxin_with_no_level_is_told_holds_and_is_told_again_with_its_level(pond, set_today):
    set_levels(pond.home, "pond", [])
    enter(pond.home, 9.5)
    work(pond.home)
    set_today(TODAY + 22)
    work(pond.home)
    assert open_alarms(pond.home) == ["9.5 µg/L"]
    with as_operator():
        set_levels(pond.home, "pond", [ADVISORY])
    work(pond.home)
    assert pond.subjects() == [
        "Microcystin was found, and has no alert level",
        "Not acknowledged: Microcystin was found, and has no alert level, on old data",
        'Microcystin measured at or above "Advisory", on old data',
    ]


def test_a_late_result_is_told_once_and_stays_on_today_until_it_is_acknowledged(pond):
    enter(pond.home, 0.2, 1)
    enter(pond.home, 9.5, 4)
    work(pond.home)
    (body,) = pond.bodies()
    assert "Microcystin 9.5 µg/L, sampled 11 Jun 2020" in body
    assert "A later result is lower: 0.2 µg/L" in body
    assert "acknowledged it Microcystin measured at or above" in page_of(pond.home, "/sites/pond")
    Form(client_of(pond.home), "/sites/pond", "Acknowledge").type(author="Operator").send()
    enter(pond.home, 0.3)
    assert "Ended before" not in page_of(pond.home, "/")


def test_one_of_two_replicates_raises_an_alarm_that_their_mean_does_not_end(pond):
    day = to_date(TODAY)
    import_text(pond.home, "toxins.csv", f"date,replicate,{TOXIN}\n{day},1,1.2\n{day},2,1.8")
    work(pond.home)
    assert (open_alarms(pond.home), len(pond.mail)) == (["1.8 µg/L"], 1)
    assert "1.8 µg/L 15 Jun 2020, today, highest of 2" in page_of(pond.home, "/sites/pond")


def test_raising_a_threshold_asks_first_and_is_told_with_its_reason(pond):
    enter(pond.home, 9.5)
    work(pond.home)
    client, form = (
        client_of(pond.home),
        Form(client_of(pond.home), "/sites/pond/settings", "Save levels"),
    )
    form.fields.setlist("threshold", ["20", ""])
    asked = form.send()
    assert (asked.status_code, "This would end an alarm" in asked.text) == (409, True)
    assert settings_of(pond.home, "pond").levels[0].threshold == 1.6
    again = Form(client, "/sites/pond/settings", "Go on", html=asked.text)
    assert again.type(ending_author="Operator").send().status_code == 409  # with no reason
    assert again.type(ending_reason="New state rule").send().status_code == 303
    work(pond.home)
    assert (
        "raised from 1.6 to 20 µg/L. Operator gave this reason: “New state rule”"
        in pond.bodies()[1]
    )
    change = "Changed “Advisory” on Microcystin: threshold from 1.6 µg/L to 20 µg/L."
    assert ("levels", change) in logged(pond.home)


def test_an_alarm_follows_its_level_through_a_new_name_and_holds_if_nobody_can_be_asked(pond):
    enter(pond.home, 9.5)
    with as_operator():
        set_levels(pond.home, "pond", [TypedLevel("Do not drink", "1.6", TOXIN, "Call")])
        with pytest.raises(WouldEndAlarms):
            set_levels(pond.home, "pond", [])
    set_levels(pond.home, "pond", [])
    found = cached_status(pond.home, "pond")
    assert (found.status, found.active[0].id) == (Status.TOXIN, 1)
    assert found.active[0].unsupported == "The level “Do not drink” has been removed."


@pytest.mark.parametrize(
    ("results", "status"),
    [
        ({97: "<0.1", 90: "<0.1"}, Status.UNKNOWN),
        ({700: "<50"}, Status.CLEAR),
        ({30: "<50"}, Status.UNKNOWN),
        ({14: "<0.1", 7: "<0.1"}, Status.CLEAR),
        ({462: "<0.1", 455: "<0.1", 97: "<0.1", 90: "<0.1"}, Status.CLEAR),  # as last year
        ({372: "<0.1", 365: "<0.1", 97: "<0.1", 90: "<0.1"}, Status.UNKNOWN),
    ],
)
def test_tests_that_have_stopped_are_not_clear_but_block_nothing_for_ever(
    home, set_today, results, status
):
    with acting(Person("Operator", "New levels", None)):
        set_levels(home, "lake", [FAR])
    set_today(TODAY)
    for days_ago, result in results.items():
        enter(home, result, days_ago, site="lake")
    set_levels(home, "lake", [FAR, ADVISORY])
    found = cached_status(home, "lake")
    assert found.status is status
    assert ("has not been measured since" in str(found.cautions)) == (min(results) > 21)


def test_a_fresh_toxin_warning_is_not_taken_back_by_an_old_forecast(wired, set_today):
    set_today(LAST_DAY + 200)
    add(wired.home, "lake", "toxins.csv", TOXIN, LAST_DAY + 192, 9.5)
    work(wired.home)
    assert "There is no current forecast of Cyanobacteria." in wired.bodies()[0]
    assert "today" not in wired.bodies()[0]


def test_the_night_shift_sees_who_acknowledged_and_what_was_done(pond, set_today):
    enter(pond.home, 9.5)
    client = client_of(pond.home)
    assert "Due now Advisory: Start carbon By 16 Jun 2020, 09:00" in page_of(
        pond.home, "/sites/pond"
    )
    Form(client, "/sites/pond", "Acknowledge").type(author="Day shift").send()
    set_today(TODAY, time(10))
    first, second = (Form(client, "/sites/pond", "Done") for _ in range(2))
    first.type(author="Plant", note="12 mg/L").send()
    refused = second.type(author="Night shift", note="Again").send()
    assert (refused.status_code, "Plant marked that as done" in refused.text) == (409, True)
    shown = page_of(pond.home, "/sites/pond")
    assert "Due now" not in shown
    assert "Done by Plant" in page_of(pond.home, "/")
    assert "Acknowledged by Day shift, 15 Jun 2020, 09:00" in shown
    assert "Done by Plant, 15 Jun 2020, 10:00 UTC: “12 mg/L”" in shown
    assert cached_status(pond.home, "pond").status is Status.TOXIN
    kinds = [kind for kind, _ in logged(pond.home)]
    assert kinds == ["levels", "alarm", "acknowledged", "done"]


def test_an_answer_does_not_cover_an_alarm_that_has_grown_since(pond, set_today):
    set_levels(pond.home, "pond", [TypedLevel("Advisory", "1.6", TOXIN, "", "", "2")])
    enter(pond.home, 2, 1)
    (unconfirmed,) = cached_status(pond.home, "pond").active
    answer_alarms(pond.home, "pond", {unconfirmed.id: None}, "acknowledge", "Operator", "")
    set_today(TODAY, time(11))
    enter(pond.home, 3)
    assert [alarm.id for alarm in cached_status(pond.home, "pond").unanswered] == [unconfirmed.id]
    with pytest.raises(ConflictError):
        answer_alarms(pond.home, "pond", {1: unconfirmed.version}, "acknowledge", "Operator", "")


def test_an_alarm_ended_by_hand_needs_a_reason_and_comes_back_with_the_next_result(pond):
    enter(pond.home, 9.5, 1)
    with pytest.raises(BloomwheelError, match="reason"):
        answer_alarms(pond.home, "pond", {1: None}, "end", "Operator", " ")
    answer = client_of(pond.home).post(
        "/api/sites/pond/alarms/1", json={"reply": "end", "name": "Operator", "note": "Off line"}
    )
    assert answer.json == []
    assert "ended by hand, but this still stands" in page_of(pond.home, "/sites/pond")
    enter(pond.home, 8)
    assert open_alarms(pond.home) == ["8 µg/L"]


@pytest.mark.parametrize(
    ("reply", "first", "second"),
    [
        (None, ["Not acknowledged", "Overdue", "Ended"], ["Not acknowledged", "Overdue", "Ended"]),
        ("acknowledge", ["Overdue", "Ended"], ["Overdue", "Ended"]),
        ("done", ["Ended"], []),
    ],
)
def test_an_unanswered_alarm_goes_again_and_then_to_the_second_list(
    pond, set_today, reply, first, second
):
    add_recipients(pond.home, "pond", "e-mail", CHIEF, is_second=True)
    enter(pond.home, 9.5, 1)
    work(pond.home)
    if reply:
        answer_alarms(pond.home, "pond", {1: None}, reply, "Operator", "")
    counts = []
    for days, hour, minute in (0, 9, 59), (0, 10, 0), (0, 11, 0), (0, 15, 0), (1, 9, 1), (1, 12, 0):
        set_today(TODAY + days, time(hour, minute))
        work(pond.home)
        counts.append((len(pond.bodies()), len(pond.bodies(CHIEF))))
    enter(pond.home, 0.1)
    work(pond.home)
    assert [subject.partition(":")[0] for subject in pond.subjects()[1:]] == first
    assert [subject.partition(":")[0] for subject in pond.subjects(CHIEF)] == second
    assert reply or counts == [(1, 0), (2, 0), (2, 1), (2, 1), (3, 2), (3, 2)]


def test_housekeeping_of_every_site_comes_in_one_digest_a_day(pond, set_today):
    for site in "pond", "weir":
        add(pond.home, site, "toxins.csv", TOXIN, TODAY - 1, "<50")
        set_levels(pond.home, site, [ADVISORY])
    work(pond.home)
    enter(pond.home, "<40")
    for days, hour in (0, 15), (1, 2):
        set_today(TODAY + days, time(hour))
        work(pond.home)
    assert pond.subjects() == ["Daily digest, 2 things to put right"]
    for days in 1, 2:
        set_today(TODAY + days, time(7))
        work(pond.home)
    assert len(pond.mail) == 2
    assert [post["site"] for post in pond.posts] == ["pond", "weir", "pond"]


def test_a_site_with_no_model_has_a_briefing_that_can_be_issued(pond):
    enter(pond.home, 9.5)
    work(pond.home)
    assert "https://bloom.example/sites/pond/briefing" in pond.bodies()[0]
    number = issue(pond.home, "pond", "Operator", "Switch to the well")
    for path in "briefing", f"briefing?issued={number}":
        assert "Advisory: Start carbon" in page_of(pond.home, f"/sites/pond/{path}")
    assert issued_history(pond.home, "pond", TODAY, TODAY)[0].issued.recommendation
    client, day = client_of(pond.home), to_date(TODAY)
    for path in "issued", "issued?export=1", f"issued/known?day={day}", "season":
        assert client.get(f"/sites/pond/{path}").status_code == 200
    assert client.get("/api/sites/pond/history").json[0]["forecast"] is None


def sonde(home, values, last_day=TODAY):
    days = range(last_day - len(values) + 1, last_day + 1)
    rows = [f"{to_date(day)},{value}" for day, value in zip(days, values, strict=True)]
    import_text(home, "sonde.csv", "\n".join(["date,phycocyanin_rfu", *rows]))


QUIET = [0.4, 0.5, 0.6, 0.5] * 5


@pytest.mark.parametrize(
    ("readings", "headline"),
    [
        ([*QUIET, 0.7, 1, 4.5], "Phycocyanin is 9 times what it was at your last count"),
        ([*QUIET, 0.6, 0.7, 0.8], None),
        ([*[20, 30] * 20, *QUIET, 0.7, 1, 4.5], None),  # which is low for this site
    ],
)
def test_a_sensor_that_jumps_raises_an_alarm_with_no_level_and_no_model(pond, readings, headline):
    add(pond.home, "pond", "algae.csv", TARGET, TODAY - 3, 400)
    sonde(pond.home, readings)
    work(pond.home)
    assert pond.subjects() == ([headline] if headline else [])
    assert not headline or "Check the probe, and sample today." in page_of(pond.home, "/")


@pytest.mark.parametrize(
    ("later", "is_open"), [([4, 4, 5], True), ([0, 0, 0], True), ([4, 1, 1], False)]
)
def test_a_jump_ends_when_the_sensor_falls_back_and_not_when_it_dies(
    pond, set_today, later, is_open
):
    sonde(pond.home, [*QUIET, 5])
    for day, value in enumerate(later, TODAY + 1):
        set_today(day)
        sonde(pond.home, [value], day)
    assert open_alarms(pond.home) == (["5 RFU"] if is_open else [])
    assert sum(kind == "alarm" for kind, _ in logged(pond.home)) == 1


def test_a_suggested_sensor_level_is_what_counting_by_hand_gives(pond):
    readings = [1 + day % 20 / 2 for day in range(140)]
    sonde(pond.home, readings)
    counts = {TODAY - 139 + day: 1000 * readings[day] for day in range(0, 140, 7)}
    rows = [f"{to_date(day)},{count}" for day, count in counts.items()]
    import_text(pond.home, "algae.csv", "\n".join([f"date,{TARGET}", *rows]))
    set_levels(pond.home, "pond", [TypedLevel("Warning", "6000", TARGET, "")])
    (one,) = suggested_levels(pond.home, "pond")
    # Ten samples are at 6,000 to 10,500, and the eighth highest of them is 7,000.
    assert (one.threshold, one.caught, one.at_level, one.false_alarms) == (7, 8, 10, 0)
    Form(client_of(pond.home), "/sites/pond/settings", "Add Phycocyanin at 7").send()
    assert settings_of(pond.home, "pond").levels[-1].name == "Warning by sensor"
    assert suggested_levels(pond.home, "pond") == []


def test_two_people_who_edit_one_level_end_with_one_level(pond):
    client = client_of(pond.home)
    first, second = (Form(client, "/sites/pond/settings", "Save levels") for _ in range(2))
    for form, threshold in (first, "2"), (second, "3"):
        form.fields.setlist("threshold", [threshold, ""])
    first.send()
    Form(client, "/sites/pond/settings", "Save levels", html=second.send().text).send()
    assert [level.threshold for level in settings_of(pond.home, "pond").levels] == [3]
    with pytest.raises(BloomwheelError, match="two levels called"):
        set_levels(pond.home, "pond", [ADVISORY, TypedLevel("advisory", "5", TOXIN, "")])
