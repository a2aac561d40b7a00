"""Leading rules, drivers, honest what-ifs and adjustments by hand."""

import math
import re

import pytest

from models.days import to_date
from tests.alarms import set_levels
from tests.explain_client import ExplainClient
from tests.lakes import LAST_DAY, TARGET
from tests.workflows.alerts.test_decide_status import add
from workflows.alerts.levels import TypedLevel
from workflows.alerts.status_cache import cached_status
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.forecast.summary import summarise_site
from workflows.forecast.track_record import track_record_of
from workflows.issued.issue import draft_briefing, issue_if_changed

API = "/api/sites/lake"


@pytest.fixture
def tab(client, set_today):
    set_today(LAST_DAY)
    return ExplainClient.on(client).do("open_link")


def text_of(html):
    return " ".join(re.sub("<[^>]+>", " ", html).split())


@pytest.mark.parametrize("horizon", [7, 14])
def test_a_rules_factor_is_what_pruning_its_arcs_undoes(client, home, horizon):
    offset = open_site(home, "lake").model.offset

    def forecast(**body):
        answer = client.post(f"{API}/what-if", json=body).json
        return answer["result"]["horizons"][str(horizon)]["forecast"] + offset

    rules = client.get(f"{API}/rules?horizon={horizon}").json
    sizes = [max(rule["factor"], 1 / rule["factor"]) for rule in rules]
    assert len(rules) > 5
    assert sizes == pytest.approx(sorted(sizes, reverse=True))
    for rule in rules[:6]:
        assert forecast() / forecast(prune=rule["arcs"]) == pytest.approx(rule["factor"])
    assert re.fullmatch(r"Helped in \d of \d later years", rules[0]["later_years"])
    assert client.get(f"{API}/rules?horizon=9").status_code == 400
    assert client.post(f"{API}/what-if", json={"prune": ["7-0-0-999"]}).status_code == 400


def test_the_five_leading_rules_make_most_of_the_move_and_each_is_one_edit(tab, home):
    start, latest = tab.forecast, summarise_site(home, "lake", None).latest.value
    listed = re.findall(r'aria-label="Prune the rule: (.*?)"', tab.html["leading-rules"])
    for _ in listed:
        tab.press("leading-rules", "Prune")
    assert re.findall(r'"Restore the rule: (.*?)"', tab.html["leading-rules"]) == listed
    assert len(tab.view["draft"]) == len(listed) == 5
    assert abs(tab.forecast - latest) < 0.6 * abs(start - latest)
    tab.do("save_draft", author="Operator", reason="Why")
    assert [each.description[:16] for each in draft_briefing(home, "lake").briefing.overruled] == [
        "Pruned the rule "
    ] * 5
    for _ in listed:
        tab.do("choose_tab", tab="Edits").press("tab", "Restore")
    assert tab.forecast == start


def test_a_repeated_prune_changes_nothing(tab):
    pruned = tab.prune("7-0").forecast
    assert (tab.do("prune_arc", trust=0).forecast, len(tab.view["draft"])) == (pruned, 1)


def test_a_fall_is_explained_as_a_fall_in_the_same_words_on_today(tab, home, set_today):
    set_today(LAST_DAY + 150)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 150, 40_000)
    assert tab.do("choose_tab", tab="Drivers").forecast < 40_000
    why = text_of(tab.html["leading-rules"])
    assert re.search(
        r"from the latest sample, 40,000 cells/mL, to a peak of about [\d,]+ ×0\.", why
    )
    reasons = cached_status(home, "lake").reasons
    reason, verb, _ = reasons[0].partition(". That lowers it")
    assert verb and reason in why
    lowered_by = float(re.search(r"by ([\d,]+)\.$", reasons[0])[1].replace(",", ""))
    first_factor = float(re.search(r"×([\d.]+)", why)[1])
    assert lowered_by == pytest.approx(40_000 * (1 - first_factor), rel=0.1)


def test_why_adds_up_to_the_forecast_and_reads_no_threshold_aloud(tab, home):
    site = open_site(home, "lake")
    why = text_of(tab.do("adjust_by_hand", factor="3").html["leading-rules"])
    factors = [float(each) for each in re.findall(r"×([\d.]+)", why)]
    start = site.record[TARGET].value[-1]
    assert start * math.prod(factors) == pytest.approx(tab.forecast, rel=0.04)
    assert not re.search("The date is|at most|% of", why)
    assert "What-if" in tab.type(TARGET, "9000").html["leading-rules"]


def test_a_pruned_rule_stays_pruned_after_the_next_sample(tab, home, client, set_today):
    rules = client.get(f"{API}/rules").json
    place = next(place for place, rule in enumerate(rules) if "time of year" in rule["text"])
    number = latest_forecast(open_site(home, "lake")).rules(7)[place].number
    tab.do("prune_rule", number=number, trust=0).do("save_draft", author="Operator", reason="Why")
    set_today(LAST_DAY + 90)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 90, 300)
    assert not any("time of year" in rule["text"] for rule in client.get(f"{API}/rules").json)
    why = tab.do("choose_tab", tab="Drivers").html["leading-rules"]
    assert re.search(r"Restore the rule: It is mid-September, a time of year", why)


def test_drivers_name_what_has_told_most_over_all_years(tab):
    drivers = tab.do("choose_tab", tab="Drivers").tab
    assert re.search(r"Direction Phycocyanin \d+% A rise: higher", text_of(drivers))
    assert tab.type(TARGET, "9000").tab == drivers


def test_a_what_if_shows_its_effect_on_the_source_that_reads_the_variable(tab):
    assert re.search(
        r"Since the sample goes from [\d,]+ to [\d,]+",
        text_of(tab.type("phycocyanin_rfu", "9").html["card"]),
    )


def test_climbing_samples_under_a_lower_forecast_are_pointed_out(tab, home, set_today):
    for week, count in enumerate((30_000, 60_000, 120_000)):
        set_today(day := LAST_DAY + 130 + 7 * week)
        add(home, "lake", "algae.csv", TARGET, day, count)
    assert tab.do("choose_tab", tab="Drivers").forecast < 120_000
    card = text_of(tab.html["card"])
    assert "doubling about every week, and the forecast is lower" in card
    assert "they would reach “Bloom” by about 28 Nov 2020" in card


def test_a_second_adjustment_says_that_it_replaces_the_first(tab, client):
    other = ExplainClient.on(client).do("open_link").do("adjust_by_hand", factor="2")
    tab.do("adjust_by_hand", factor="3").do("save_draft", author="First", reason="Scum")
    other.do("choose_tab", tab="Edits").do("save_draft", author="Second", reason="Less", seen=0)
    assert "would replace the one by ×3" in other.html["message"]
    assert "ends and replaces the adjustment by ×3" in other.tab
    assert "when Second replaced it" in other.do("save_draft", author="Second", reason="Less").tab


def test_a_14_day_adjustment_below_the_7_day_peak_is_refused(tab):
    tab.do("choose_horizon", days=14).do("adjust_by_hand", factor="0.1")
    assert not tab.view["draft"]
    assert "below the 7-day peak" in tab.html["message"]


def test_arcs_are_orange_where_they_push_up_and_blue_where_they_push_down(tab, home):
    meta_ensemble, checked = open_site(home, "lake").model.meta_ensembles[7], set()
    tab.do("focus_on", arc="7-s0")
    for place, arc in enumerate(tab.figures["wheel"]["data"][0]["ids"]):
        if (
            arc.count("-") == 3
            and abs(step := meta_ensemble.means[*map(int, arc.split("-")[1:])]) > 0.05
        ):
            red, _, blue = bytes.fromhex(tab.paint["fill"][6 * place :][:6])
            checked.add(step > 0)
            assert (red > blue) == (step > 0)
    assert checked == {True, False}


def test_a_what_if_on_a_variable_that_has_not_helped_says_so(tab, client):
    assert "has not helped" not in tab.type(TARGET, "9000").html["card"]
    assert "changes the past week, not the next" in tab.html["card"]
    assert "Inflow has not helped" in tab.type("inflow_m3_s", "9").html["card"]
    notes = client.post(f"{API}/what-if", json={"values": {"inflow_m3_s": 9}}).json["notes"]
    assert notes[1].startswith("Inflow has not helped")


def test_an_adjustment_is_signed_shown_scored_and_ends_with_its_horizon(tab, home, set_today):
    own = tab.forecast
    for refused in "1", "0", "a lot":
        assert not tab.do("adjust_by_hand", factor=refused).view["draft"]
    assert tab.do("adjust_by_hand", factor="3x").forecast == pytest.approx(3 * own)
    assert "The adjustment by hand" in tab.html["leading-rules"]
    tab.do("save_draft", author="Operator", reason="Scum at the intake")
    week, fortnight = summarise_site(home, "lake", None).horizons.values()
    assert (week.forecast, week.unedited.forecast) == pytest.approx((3 * own, own))
    assert week.high80 == pytest.approx(3 * week.unedited.high80)
    assert (week.caveats[0].kind, fortnight.forecast >= week.forecast) == ("adjusted", True)
    (overruled,) = draft_briefing(home, "lake").briefing.overruled
    assert (overruled.author, "×3, 15 Jun 2020 to 21 Jun" in overruled.description) == (
        "Operator",
        True,
    )
    assert not summarise_site(home, "lake", str(to_date(LAST_DAY - 1))).edited

    for day, is_edited in (LAST_DAY + 6, True), (LAST_DAY + 7, False):
        set_today(day)
        add(home, "lake", "algae.csv", TARGET, day, round(2.5 * own))
        assert summarise_site(home, "lake", None).edited == is_edited
    assert "so it came closer" in tab.do("choose_tab", tab="Edits").tab


def test_two_variables_gives_what_the_card_then_gives(tab):
    """Even where the 14-day peak is held at the 7-day one."""
    tab.do("adjust_by_hand", factor="50").do("choose_horizon", days=14)
    cells = tab.do("choose_tab", tab="Two variables").figures["tab-plot"]["data"][0]
    x, y = (sum(cells[axis][3:5]) / 2 for axis in "xy")
    hovered = float(cells["hovertext"][3][3].split()[0].replace(",", ""))
    assert tab.do("point_at_surface", x=x, y=y).forecast == pytest.approx(hovered, rel=0.15)


def test_each_plot_is_drawn_again_only_when_its_own_inputs_change(tab):
    def fired(control, **arguments):
        return set(tab.do(control, **arguments).scene["awaited"])

    assert fired("choose_tab", tab="Consensus") == set()
    assert "card" not in tab.scene["fragments"]
    assert fired("type_what_if", variable=TARGET, value="9000") == set()
    assert fired("choose_variable", value="ph") == {"dependence"}
    assert fired("select_arc", arc="7-0", explain=True) == {"rule"}
    assert fired("propose_trust", value=50) == set()
    curve = tab.figures["dependence-plot"]
    assert fired("prune_arc", trust=0.5) == {"rule"}
    assert tab.figures["dependence-plot"] != curve
    assert fired("undo_edit") == {"dependence", "rule"}


def test_a_chance_stands_beside_the_track_records_count_of_rises(tab, home):
    events = track_record_of(open_site(home, "lake"), 7).levels[0].events
    assert events.onsets
    assert f"% {events.caught} of {len(events.onsets)}" in text_of(tab.html["card"])


def test_the_card_and_why_come_in_the_first_html(tab, client):
    page = client.get("/sites/lake/explain").text
    assert tab.html["card"] in page and tab.html["leading-rules"] in page
    assert (
        "within 14 days of 1 Jun 2020"
        in client.get("/sites/lake/explain?days=14&day=2020-06-01").text
    )
    assert client.get("/sites/lake/explain?issued=x&day=soon").status_code == 200


def test_the_rises_warned_of_are_the_track_records_on_overview_and_on_the_card(
    client, home, set_today
):
    set_today(LAST_DAY)
    set_levels(home, "lake", [TypedLevel("Watch", "5000", TARGET, "")])
    (scored,) = track_record_of(open_site(home, "lake"), 7).levels
    counted = f"{scored.events.caught} of {len(scored.events.onsets)}"
    assert len(scored.events.onsets) > 1
    assert f"Past rises warned of: Watch {counted}." in text_of(client.get("/sites/lake").text)
    issue_if_changed(home, "lake", "Operator")
    assert counted in text_of(client.get("/sites/lake/briefing?issued=1").text)
    assert "Within 7 days" in client.get(f"/sites/lake/issued/known?day={to_date(LAST_DAY)}").text
    assert counted in text_of(ExplainClient.on(client).do("open_link").html["card"])


def test_a_non_detect_is_never_shown_as_a_value(client, home, set_today):
    set_today(LAST_DAY + 1)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 1, "<50")
    shown = ExplainClient.on(client).do("open_link").html
    assert re.search(r'class="holes" d="M[^M"]+"', shown["card"])
    assert "the lab gave &lt;50" in " ".join(shown.values())
