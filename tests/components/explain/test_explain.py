import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from components.explain.view import Tab
from models.days import to_date
from models.import_choices import Choices
from tests.explain_client import ExplainClient
from tests.lakes import LAST_DAY, TARGET, files_of
from workflows.data.files.file_import import File, import_files
from workflows.data.import_log import imports_of, undo_import
from workflows.forecast.open_site import open_site
from workflows.forecast.summary import summarise_site
from workflows.training.train import train_site


@pytest.fixture
def open_tab(client):
    def open_tab(query="", site="lake"):
        return ExplainClient.on(client, site).do("open_link", query=query)

    return open_tab


def save(tab, author):
    return tab.do("save_draft", author=author, reason="Why")


def test_the_inner_ring_names_every_source_with_room_to_read_it(open_tab, home):
    import_files(home, "lake", [File("qpcr.csv", b"date,mcye_copies_ml\n2020-06-01,5")], Choices())
    tab = open_tab()
    wheel = tab.figures["wheel"]["data"][0]
    assert len(wheel["ids"]) <= 450
    size = dict(zip(wheel["ids"], wheel["values"], strict=True))
    for arc, parent in reversed(list(zip(wheel["ids"][:-1], wheel["parents"], strict=False))):
        size[parent] += size[arc]
    inner = [place for place, parent in enumerate(wheel["parents"]) if parent == "hub"]
    names = {
        " ".join(wheel["labels"][p].split("</b>")[0][3:].replace("<br>", " ").split())
        for p in inner
    }
    assert names >= {"Recent samples", "Since the sample", "Season", "Weather", "Hydrology", "qPCR"}
    assert min(size[wheel["ids"][place]] for place in inner) > 0.05 * size["hub"]
    for wanted in "Says", "of the weight", "Data:", "R² on later days", "the season alone":
        assert wanted in tab.paint["hovers"]["0"]


def test_an_opened_source_holds_every_arc_and_one_opaque_path_for_each_tree(open_tab, home):
    tab, meta_ensemble = open_tab(), open_site(home, "lake").model.meta_ensembles[7]
    for source in meta_ensemble.sources:
        wheel = tab.do("focus_on", arc=f"7-s{source.places[0]}").figures["wheel"]["data"][0]
        trees = [tree for member in source.members for tree in member.ensemble.trees]
        assert sum(arc.count("-") == 3 for arc in wheel["ids"]) == sum(len(t.column) for t in trees)
        opaque = {
            arc for arc, state in zip(wheel["ids"], tab.paint["state"], strict=True) if state & 1
        }
        parent = dict(zip(wheel["ids"], wheel["parents"], strict=True))
        assert all(parent[arc] in opaque | {""} for arc in opaque)
        assert len(opaque - set(wheel["parents"])) == len(trees)


def test_pruning_a_source_takes_all_of_its_weight_away(open_tab, client):
    tab = open_tab().prune("7-s0")
    heaviest = client.get("/api/sites/lake/sources").json[0]["name"]
    save(tab, "Operator")
    weights = {each["name"]: each["weight"] for each in client.get("/api/sites/lake/sources").json}
    assert weights[heaviest] == 0 and sum(weights.values()) == pytest.approx(1)


def test_the_screen_agrees_with_the_api_and_a_draft_is_private(open_tab, home):
    issued = summarise_site(home, "lake", None).horizons[7].forecast
    tab = open_tab()
    assert tab.forecast == issued
    assert tab.prune("7-0").forecast != issued
    assert open_tab().forecast == issued
    assert save(tab, "Operator").forecast == summarise_site(home, "lake", None).horizons[7].forecast
    assert open_tab().forecast == tab.forecast


def test_the_preview_is_what_the_edit_then_does(open_tab):
    tab = open_tab().do("select_arc", arc="7-1").do("propose_trust", value=30)
    promised = re.search(r"to <b>(.*?)</b>", tab.html["proposal"])[1]
    assert (
        f">{promised}</b>" in tab.press("proposal", "(?:Prune|Discount|Set|Restore)").html["card"]
    )
    assert tab.view["draft"][0]["trust"] == 0.3


def test_a_second_editor_is_told_and_then_both_edits_stand(open_tab, home):
    first, second = open_tab().prune("7-0"), open_tab().prune("7-1")
    save(first, "Day shift")
    assert "Day shift saved edits while" in save(second, "Night shift").html["message"]
    assert len(open_site(home, "lake").log) == 1
    save(second, "Night shift")
    assert len(open_site(home, "lake").saved.addresses) == 2


def test_retraining_under_an_open_draft_says_what_was_lost(open_tab, home):
    tab = (
        open_tab()
        .prune("7-0")
        .do("distrust_variable", variable="ph")
        .press("proposal", "(?:Prune|Discount|Set|Restore)")
    )
    train_site(home, "lake", TARGET, lambda *_: None)
    assert "retrained. 1 unsaved edit" in tab.do("choose_tab", tab=Tab.EDITS).html["message"]
    assert [edit["variable"] for edit in tab.view["draft"]] == ["ph"]


def test_a_range_of_days_is_discounted_and_the_changed_arcs_are_marked(open_tab):
    tab = open_tab()
    dates = {"first": str(to_date(LAST_DAY - 400)), "last": str(to_date(LAST_DAY - 300))}
    before = tab.forecast
    tab.do("focus_on", arc="7-s0")
    marked = sum(bool(state & 8) for state in tab.do("choose_days", **dates).paint["state"])
    changed = re.search(r"It changes ([\d,]+) arcs", tab.html["proposal"])[1].replace(",", "")
    assert 20 < marked < int(changed)
    assert (
        tab.forecast == before != tab.press("proposal", "(?:Prune|Discount|Set|Restore)").forecast
    )


def test_a_link_reproduces_a_what_if_which_is_marked_as_one(open_tab):
    tab = open_tab().do("choose_horizon", days=14).type(TARGET, "12,345")
    tab.type("water_temp_c", "27,5")
    assert tab.view["what_if"] == {TARGET: 12345, "water_temp_c": 27.5}
    again = open_tab(tab.scene["query"])
    assert again.forecast == tab.forecast
    assert "What-if, not the forecast" in again.html["card"]
    assert again.do("reset_what_if", variable=TARGET).view["what_if"] == {"water_temp_c": 27.5}
    assert "What-if" not in again.do("reset_what_if").html["card"]


def test_scenarios_are_saved_and_compared(open_tab):
    tab = open_tab().type(TARGET, "50").do("save_scenario", name="Clear")
    clear = tab.forecast
    tab.type(TARGET, "90000").do("choose_tab", tab=Tab.SCENARIOS).do(
        "compare_scenario", name="Clear", wanted=True
    )
    assert all(text in tab.tab for text in ("As measured", "50 cells/mL", "90,000 cells/mL"))
    assert open_tab().do("open_scenario", name="Clear").forecast == clear


@pytest.mark.parametrize(
    ("name", "typed", "wanted"),
    [
        ("ph", "", "Type a number"),
        ("ph", "high", "is not a number"),
        ("ph", "inf", "is not a number"),
        ("ph", "15", "cannot be above 14"),
        (TARGET, "-1", "cannot be below 0"),
        ("water_temp_c", "70", "cannot be above 45 °C"),
    ],
)
def test_a_bad_value_gets_a_message_at_its_field(open_tab, name, typed, wanted):
    tab = open_tab().type(name, typed)
    assert wanted in tab.variables
    assert tab.variables.count('aria-invalid="true"') == 1
    assert tab.view["what_if"] == {}


def test_a_day_with_no_data_keeps_the_screen_and_says_so(open_tab):
    tab = open_tab().do("choose_day", value="1990-01-01")
    assert "No forecast for 1990-01-01" in tab.html["message"]
    assert tab.view["day"] is None


def test_markup_in_a_header_or_group_stays_text(open_tab, home):
    markup = "<a href='x'>y</a>"
    files = [
        File(f.name, f.content.replace(b"air_temp_c", b"air (<a href='x'>y</a>)"))
        for f in files_of(LAST_DAY)
    ]
    import_files(home, "odd", files, Choices(group=markup))
    train_site(home, "odd", TARGET, lambda *_: None)
    tab = open_tab(site="odd").do("choose_variable", value="air_a_href_x_y_a")
    for each in Tab:
        everything = json.dumps([tab.do("choose_tab", tab=each).html, tab.figures])
        assert "&lt;a href" in everything
        assert "<a href='x'" not in everything.lower()


NAMES = st.sampled_from([TARGET, "ph", "water_temp_c", "precipitation_mm", "time of year", "none"])
ADDRESSES = st.lists(st.integers(0, 4), min_size=1, max_size=3).map(
    lambda p: "-".join(map(str, [7, *p]))
)
NUMBER = st.floats(-10, 400)


def call(name, **arguments):
    return st.tuples(st.just(name), st.fixed_dictionaries(arguments))


CALLS = st.one_of(
    *map(call, ["undo_edit", "redo_edit", "discard_draft", "reset_what_if"]),
    call("prune_arc", trust=st.sampled_from([0, 0.5, 1])),
    call("prune_rule", number=st.integers(0, 20), trust=st.sampled_from([0, 1])),
    call("select_rule", number=st.integers(0, 20)),
    call("adjust_by_hand", factor=st.just("3")),
    call("step_to_sample", forward=st.booleans()),
    call("point_at_dependence", x=NUMBER),
    call("point_at_surface", x=NUMBER, y=NUMBER),
    call("choose_variable", value=NAMES),
    call("distrust_variable", variable=NAMES),
    call("slide_what_if", variable=NAMES, value=NUMBER),
    call("select_arc", arc=ADDRESSES, explain=st.booleans()),
    call("focus_on", arc=ADDRESSES),
    call("choose_tab", tab=st.sampled_from(Tab)),
    call("choose_horizon", days=st.sampled_from([7, 14])),
    call("choose_display", outline=st.booleans()),
)


@settings(max_examples=15)
@given(st.lists(CALLS, min_size=8, max_size=16))
def test_any_calls_leave_the_screen_as_if_it_were_drawn_afresh(open_tab, client, calls):
    tab = open_tab()
    for name, arguments in calls:
        tab.do(name, **arguments)
        assert not re.search(r"\bnan\b", " ".join(tab.html.values()))
    fresh = ExplainClient.on(client, **tab.view).do("turn_page", page=0)
    assert {slot: tab.html[slot] for slot in fresh.html} | {"message": ""} == fresh.html | {
        "message": ""
    }
    assert (tab.paint, tab.figures["dependence-plot"]) == (
        fresh.paint,
        fresh.figures["dependence-plot"],
    )


def test_the_address_holds_the_tab_the_selection_and_every_comparison(open_tab):
    tab = open_tab()
    for name, count in ("Clear", "50"), ("Thick", "90000"):
        tab.type(TARGET, count).do("save_scenario", name=name)
        tab.do("compare_scenario", name=name, wanted=True)
    tab.press("leading-rules", "[A-Z][a-z]+ ").do("choose_tab", tab=Tab.SCENARIOS)
    again = open_tab(tab.scene["query"])
    assert again.view == tab.view | {"day": LAST_DAY}
    assert (tab.view["rule"] is not None, "“Clear”" in again.tab, "“Thick”" in again.tab) == (
        True,
    ) * 3


def test_a_draft_a_saved_edit_and_a_scenario_outlive_their_variable(open_tab, client, home):
    def doubting():
        return open_tab().do("distrust_variable", variable="air_temp_c").do("prune_arc", trust=0)

    tab = doubting().type("air_temp_c", "30").do("save_scenario", name="Hot")
    save(doubting(), "Operator")
    weather = next(e.id for e in imports_of(home, "lake") if e.imported.file == "weather.csv")
    undo_import(home, "lake", weather)
    train_site(home, "lake", TARGET, lambda *_: None)
    assert (
        "1 unsaved edit no longer applied"
        in tab.do("choose_tab", tab=Tab.SCENARIOS).html["message"]
    )
    assert "“Hot” cannot be shown" in tab.do("compare_scenario", name="Hot", wanted=True).tab
    assert "no longer applies" in tab.do("open_scenario", name="Hot").html["message"]
    assert client.get("/sites/lake/briefing").status_code == 200
    save(tab.do("choose_tab", tab=Tab.EDITS).press("tab", "Restore"), "Operator")
    assert not open_site(home, "lake").saved


def test_the_screen_outlives_data_that_were_undone_after_training(open_tab, client, home):
    imports = {each.imported.file: each.id for each in imports_of(home, "lake")}
    site = open_site(home, "lake")
    read = site.variables[site.model.meta_ensembles[7].variables[-1]]
    undo_import(home, "lake", imports[f"{read.group}.csv"])
    tab = open_tab().do("choose_variable", value=read.name)
    assert re.search("” sits? out: no recent value", tab.html["card"])
    for each in Tab:
        assert tab.do("choose_tab", tab=each).tab
    undo_import(home, "lake", imports["algae.csv"])
    assert "no longer has any Cyanobacteria data" in client.get("/sites/lake").text


def test_a_save_whose_answer_was_lost_is_logged_once(open_tab, home):
    tab = open_tab().prune("7-0")
    before = tab.view
    for _ in range(2):
        tab.view = before
        tab.do("save_draft", reason="Why", author="Operator")
        assert "Saved." in tab.html["message"]
    assert len(open_site(home, "lake").log) == 1


def test_restore_names_its_edit_whatever_a_colleague_has_saved_since(open_tab, home):
    open_tab().prune("7-1").do("save_draft", reason="Why", author="Operator")
    mine = open_tab("tab=edits")
    drawn = mine.html["tab"]
    open_tab().prune("7-0").do("save_draft", reason="Why", author="Colleague")
    for _ in range(2):
        mine.html["tab"] = drawn
        mine.press("tab", "Restore")
    assert [(each["address"]["ensemble"], each["trust"]) for each in mine.view["draft"]] == [(1, 1)]
