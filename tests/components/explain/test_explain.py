import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from components.explain.view import Tab
from models.days import to_date
from models.import_choices import Choices
from tests.explain_client import PATH, ExplainClient
from tests.lakes import LAST_DAY, TARGET, files_of
from workflows.data.file_import import File, import_files
from workflows.data.import_log import imports_of, undo_import
from workflows.forecast.open_site import open_site
from workflows.forecast.summary import summarise_site
from workflows.training.train import train_site


@pytest.fixture
def open_tab(client):
    def open_tab(query="", site="lake"):
        tab = ExplainClient(lambda body: client.post(PATH, json=body).json, site)
        return tab.do("open_link", value=query)

    return open_tab


def prune(tab, address):
    return tab.do("select", address).do("make_edit")


def save(tab, author):
    return tab.do("save", form={"author": author, "reason": "Why"})


def test_the_wheel_holds_every_arc_and_one_opaque_path_for_each_tree(open_tab, home):
    tab, meta_ensemble = open_tab(), open_site(home, "lake").model.meta_ensembles[7]
    wheel = tab.figures["wheel"]["data"][0]
    assert len(wheel["ids"]) == meta_ensemble.arcs + 1
    opaque = {
        id_
        for id_, state in zip(wheel["ids"], tab.scene["paint"]["state"], strict=False)
        if state & 1
    }
    parent = dict(zip(wheel["ids"], wheel["parents"], strict=True))
    assert all(parent[arc] in opaque | {"hub"} for arc in opaque)
    leaves = opaque - set(wheel["parents"])
    assert len(leaves) == sum(len(ensemble.trees) for ensemble in meta_ensemble.ensembles)
    for wanted in "Data:", "Trained on", "Held-out R²", "Skill over the naive forecast", "Weight":
        assert wanted in wheel["hovertext"][0]


def test_the_screen_agrees_with_the_api_and_a_draft_is_private(open_tab, home):
    issued = summarise_site(home, "lake", None).horizons[7].forecast
    tab = open_tab()
    assert tab.forecast == issued
    assert prune(tab, "7-0").forecast != issued
    assert open_tab().forecast == issued
    assert save(tab, "Operator").forecast == summarise_site(home, "lake", None).horizons[7].forecast
    assert open_tab().forecast == tab.forecast


def test_the_preview_is_what_the_edit_then_does(open_tab):
    tab = open_tab().do("select", "7-1").do("trust", numbers=[30])
    promised = re.search(r"to <b>(.*?)</b>", tab.html["proposal"])[1]
    assert f">{promised}</b>" in tab.do("make_edit").html["card"]
    assert tab.view["draft"][0]["trust"] == 0.3


def test_a_second_editor_is_told_and_then_both_edits_stand(open_tab, home):
    first, second = prune(open_tab(), "7-0"), prune(open_tab(), "7-1")
    save(first, "Day shift")
    assert "Day shift saved edits while" in save(second, "Night shift").html["message"]
    assert len(open_site(home, "lake").log) == 1
    save(second, "Night shift")
    assert len(open_site(home, "lake").saved.addresses) == 2


def test_retraining_under_an_open_draft_says_what_was_lost(open_tab, home):
    tab = prune(open_tab(), "7-0").do("doubt_variable", "ph").do("make_edit")
    train_site(home, "lake", TARGET, lambda *_: None)
    assert "retrained. 1 unsaved edit" in tab.do("tab", "EDITS").html["message"]
    assert [edit["variable"] for edit in tab.view["draft"]] == ["ph"]


def test_a_range_of_days_is_discounted_and_the_changed_arcs_are_marked(open_tab):
    tab = open_tab()
    dates = {"first": str(to_date(LAST_DAY - 400)), "last": str(to_date(LAST_DAY - 300))}
    before = tab.forecast
    marked = sum(
        bool(state & 8) for state in tab.do("range_of_days", form=dates).scene["paint"]["state"]
    )
    assert marked > 50
    assert f"It changes {marked} arcs" in tab.html["proposal"]
    assert tab.forecast == before != tab.do("make_edit").forecast


def test_a_link_reproduces_a_what_if_which_is_marked_as_one(open_tab):
    tab = open_tab().do("horizon", "14").do("type_value", TARGET, "12,345")
    tab.do("type_value", "water_temp_c", "27,5")
    assert tab.view["what_if"] == {TARGET: 12345, "water_temp_c": 27.5}
    again = open_tab(tab.scene["query"])
    assert again.forecast == tab.forecast
    assert "What-if, not the forecast" in again.html["card"]
    assert again.do("reset", TARGET).view["what_if"] == {"water_temp_c": 27.5}
    assert "What-if" not in again.do("reset").html["card"]


def test_scenarios_are_saved_and_compared(open_tab):
    tab = open_tab().do("type_value", TARGET, "50").do("save_scenario", form={"name": "Clear"})
    clear = tab.forecast
    tab.do("type_value", TARGET, "90000").do("tab", "SCENARIOS").do("compare_scenario", "Clear")
    assert all(
        text in tab.html["tab"] for text in ("As measured", "50 cells/mL", "90,000 cells/mL")
    )
    assert open_tab().do("open_scenario", "Clear").forecast == clear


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
    tab = open_tab().do("type_value", name, typed)
    assert wanted in tab.html["variables"]
    assert tab.html["variables"].count('aria-invalid="true"') == 1
    assert tab.view["what_if"] == {}


def test_a_day_with_no_data_keeps_the_screen_and_says_so(open_tab):
    tab = open_tab().do("day", value="1990-01-01")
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
    tab = open_tab(site="odd").do("variable", "air_a_href_x_y_a")
    for each in Tab:
        everything = json.dumps([tab.do("tab", each.name).html, tab.figures])
        assert "&lt;a href" in everything
        assert "<a href='x'" not in everything.lower()


NAMES = st.sampled_from([TARGET, "ph", "water_temp_c", "precipitation_mm", "time of year", "none"])
ADDRESSES = st.lists(st.integers(0, 4), min_size=1, max_size=3).map(
    lambda p: "-".join(map(str, [7, *p]))
)
NUMBERS = st.lists(st.floats(-10, 400), min_size=2, max_size=2)
PLAIN = (
    "make_edit undo redo discard reset step rule_page point_at_dependence point_at_surface trust"
)
ACTIONS = st.one_of(
    st.tuples(st.sampled_from(PLAIN.split()), st.just(""), NUMBERS),
    st.tuples(st.sampled_from(["variable", "slide", "doubt_variable"]), NAMES, NUMBERS),
    st.tuples(st.sampled_from(["select", "focus"]), ADDRESSES, NUMBERS),
    st.tuples(st.just("tab"), st.sampled_from(list(Tab.__members__)), NUMBERS),
    st.tuples(
        st.sampled_from(["horizon", "outline", "restore"]),
        st.sampled_from(["14", "on", "0"]),
        NUMBERS,
    ),
)


@settings(max_examples=30)
@given(st.lists(ACTIONS, min_size=8, max_size=16))
def test_any_actions_leave_a_whole_screen_and_undo_restores_exactly(open_tab, actions):
    tab = open_tab()
    for action, key, numbers in actions:
        tab.do(action, key, numbers=numbers)
        assert not re.search(r"\bnan\b", " ".join(tab.html.values()))
    before = tab.html["card"]
    prune(tab, f"{tab.view['horizon']}-3").do("undo")
    assert tab.html["card"] == before


def test_the_screen_outlives_data_that_were_undone_after_training(open_tab, client, home):
    imports = {each.imported.file: each.id for each in imports_of(home, "lake")}
    site = open_site(home, "lake")
    read = site.variables[site.model.meta_ensembles[7].variables[-1]]
    undo_import(home, "lake", imports[f"{read.group}.csv"])
    tab = open_tab().do("variable", read.name)
    assert re.search("ensembles sits? out", tab.html["card"])
    for each in Tab:
        assert tab.do("tab", each.name).html["tab"]
    undo_import(home, "lake", imports["algae.csv"])
    assert "no longer has any Cyanobacteria data" in client.get("/").text
