import io
import re
import subprocess
import sys

import pytest

from components.explain.view import Tab
from tests.explain_client import ExplainClient
from tests.lakes import TARGET
from tests.library import add_young_site, upload_of
from tests.servers import ROOT
from workflows import jobs
from workflows.admin import keys
from workflows.forecast.open_site import open_site
from workflows.library import catalogue
from workflows.schedule import job_runner
from workflows.training.train import train_site

MARKUP = "<img src=x>"


def explain(client, site, **view):
    tab = ExplainClient.on(client, site)
    tab.view |= view
    return tab.do("open_link")


def work(home, site):
    job_runner.run(home, jobs.latest_job(home, "borrow", site).id)


def borrowed_root(home):
    ensembles = open_site(home, "young").model.meta_ensembles[7].ensembles
    return f"7-{[bool(each.origin) for each in ensembles].index(True)}-0-0"


@pytest.mark.parametrize("samples", [1, 2, 14])
def test_every_screen_works_from_the_first_sample(client, home, samples):
    add_young_site(home, samples)
    assert client.get("/sites/young/model").text.count("<circle") == samples
    assert "lake" in client.get("/sites/young/library").text
    train_site(home, "young", TARGET, lambda *_: None)
    assert "not yet validated here" in client.get("/sites/young").text
    assert "not yet validated here" in client.get("/sites/young/briefing").text
    tab = explain(client, "young")
    assert "not yet validated here" in tab.html["card"]
    before = tab.forecast
    assert (
        "Borrowed from lake"
        in tab.do("select_arc", arc=borrowed_root(home)).do("choose_tab", tab=Tab.RULE).tab
    )
    assert (
        tab.do("select_arc", arc="7-0")
        .do("propose_trust", value=50)
        .press("proposal", "(?:Prune|Discount|Set|Restore)")
        .view["draft"]
    )
    for each in Tab:
        assert tab.do("choose_tab", tab=each).tab
    assert tab.do("undo_edit").type(TARGET, "900000").forecast > before


def test_an_embed_shows_neither_a_donors_samples_nor_its_name(client, home):
    add_young_site(home, 14)
    train_site(home, "young", TARGET, lambda *_: None)
    key = keys.make_key(home, "Intranet", shows=keys.Shows(wheel=True), site_name="young")
    for view, is_shown in ({}, True), ({"key": key}, False):
        tab = (
            explain(client, "young", **view)
            .do("select_arc", arc=borrowed_root(home))
            .do("choose_tab", tab=Tab.RULE)
        )
        assert ('class="samples"' in tab.tab) == is_shown
        assert bool(tab.figures["rule-plot"]["data"]) == is_shown
        tab.press("proposal", "(?:Prune|Discount|Set|Restore)").do("choose_display", outline=True)
        drawn = [
            str((tab.do("choose_tab", tab=name).html, tab.figures))
            for name in (Tab.CONSENSUS, Tab.EDITS)
        ]
        assert any(re.search(r"\blake\b", each) for each in drawn) == is_shown


def test_a_file_without_samples_says_so_and_its_name_stays_text(client, home):
    content = client.post("/sites/lake/library", data={"do": "export"}).data
    sent = {"file": (io.BytesIO(content), "m.gz"), "name": MARKUP}
    pages = [client.post("/library", data=sent, follow_redirects=True).text]
    assert "samples withheld" in pages[0]
    add_young_site(home, 4)
    client.post("/sites/young/library", data={"do": "borrow", "target": TARGET, "donor": MARKUP})
    work(home, "young")
    pages += [client.get(f"/sites/young/{name}").text for name in ("model", "library")]
    tab = (
        explain(client, "young", pinned=1)
        .do("choose_display", outline=True)
        .do("select_arc", arc="7-0-0-1")
    )
    assert "samples were withheld" in tab.do("choose_tab", tab=Tab.RULE).tab
    pages += [tab.tab, tab.html["outline"], str(tab.figures["wheel"])]
    assert all("&lt;img" in page and "<img src=x" not in page for page in pages)


def test_an_upload_says_that_its_draws_are_unknown(client, home):
    files = {
        name: (io.BytesIO(part), "mine.x")
        for name, part in zip(("skops", "table"), upload_of(), strict=True)
    }
    form = {"site": "lake", "outcome": "peak", "horizon": 7, "scale": "log", **files}
    assert client.post("/study/ensembles", data=form).status_code == 303
    work(home, "lake")
    ensembles = open_site(home, "lake", 2).model.meta_ensembles[7].ensembles
    e = next(place for place, each in enumerate(ensembles) if each.origin)
    tab = (
        explain(client, "lake", pinned=2)
        .do("select_arc", arc=f"7-{e}-0-1")
        .do("choose_tab", tab=Tab.RULE)
    )
    assert "true draws are unknown" in tab.tab
    assert "tick_day" not in tab.tab
    for each in Tab:
        assert tab.do("choose_tab", tab=each).tab


def test_only_the_upload_routes_take_large_requests(client, home):
    def send(path, size):
        return client.post(path, data={"file": (io.BytesIO(bytes(size)), "m.gz")})

    assert "damaged" in send("/library", 3_000_000).text
    assert send("/library", 21_000_000).status_code == 413
    assert send("/sites/lake/library", 3_000_000).status_code == 413
    assert "Choose a file" in client.post("/library").text
    assert len(catalogue.catalogue(home)) == 1


def test_the_app_starts_without_scikit_learn():
    check = "import sys, components.application; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True).split()
    assert not {"sklearn", "scipy", "skops"} & set(loaded)
