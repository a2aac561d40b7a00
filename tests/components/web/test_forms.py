"""Every form: a repeat does nothing, a stale one says what changed, and each ends in a redirect."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from sqlalchemy import select

from components.application import create_server
from models.days import to_date
from models.import_choices import Choices
from models.user_roles import Role
from store.database import writing
from store.forecast import versions
from store.schema import metadata, sites
from tests.components.web.test_access import PASSWORD, sign_in
from tests.forms import Form
from tests.lakes import LAST_DAY, TARGET
from tests.library import upload_of
from tests.samples import csv_of, jar_test
from tests.workflows.alerts.test_decide_status import TOXIN, add
from workflows import jobs
from workflows.admin import accounts, keys
from workflows.alerts.levels import settings_of
from workflows.data.files.file_import import File, import_files
from workflows.forecast.open_site import open_site
from workflows.issued.history import issued_history
from workflows.library.catalogue import export_model
from workflows.sites import create_site
from workflows.training import review

pytestmark = pytest.mark.both_backends
LAKE, TODAY = "/sites/lake", str(to_date(LAST_DAY))
SETTINGS = f"{LAKE}/settings"
# Programs call the first five, and a repeat of any of these changes nothing by its nature.
NOT_FORMS = {
    "/_dash-update-component",
    "api.suppose",
    "api.post_readings",
    "api.answer",
    "jobs.cancel",
    "accounts.sign_in",
    "accounts.sign_out",
}


@pytest.fixture
def server(home, set_today):
    set_today(LAST_DAY)
    for name in ("first", "second"):
        accounts.set_user(home, name, Role.ADMIN, PASSWORD)
    return create_server(home.settings)


def signed_in(server, name="first"):
    client = server.test_client()
    sign_in(client, name)
    return client


def stored(home):
    with home.engine.connect() as db:
        tables = (each for each in metadata.sorted_tables if each.name != "writes")
        return {each.name: sorted(map(repr, db.execute(select(each)))) for each in tables}


def file(field, name, content):
    return lambda: {field: (io.BytesIO(content), name)}


def every_form(home, client):
    """Each is drawn when its turn comes, with the files to send."""

    def form(path, button, place=0, **typed):
        return Form(client, path, button, place).type(**typed)

    def end_jobs():
        for kind in ("train", "borrow", "study", "fetch"):
            if job := jobs.latest_job(home, kind, "lake"):
                jobs.cancel(home, job.id)

    data, variable = f"{LAKE}/data", f"{LAKE}/data/variable?name="
    yield form("/sites/new", "Add site", name="pond")
    lab = f"date,turbidity_ntu\n{to_date(LAST_DAY - 7)},3\n{TODAY},TNTC\n".encode()
    yield form(data, "Preview"), file("files", "lab.csv", lab)
    yield form(f"{data}/review", "Apply corrections", **{"name:turbidity_ntu": "Cloudiness"})
    yield form(f"{data}/review", "Import")
    yield form(data, "Mark as checked")
    yield form(data, "Forget")
    yield form(data, "Undo")
    yield form(f"{data}/sample", "Save sample", **{f"value:{TARGET}": "479"})
    yield form(LAKE, "Add to the log", what="cleaning", text="Wiper")
    yield form(LAKE, "Withdraw")
    yield form(LAKE, "Acknowledge:", note="Seen")
    yield form(data, "Add", place=-1, service="USGS").type(place="01646500")
    yield form(variable + "ph", "Exclude", first="2019-07-01", last="2019-07-09", reason="Drift")
    yield form(variable + "ph", "Undo")
    for name in ("north", "south"):
        text = f"date,{name}_m\n{TODAY},1\n".encode()
        import_files(home, "lake", [File(f"{name}.csv", text)], Choices())
    total = form(data, "Make the total", total="Both")
    total.fields.setlist("part", ["north_m", "south_m"])
    yield total
    yield form(data, "Remove Both")
    yield form(variable + "north_m&into=south_m", "Merge")
    yield form(f"{LAKE}/briefing", "Issue", text="Sample again")
    yield form(f"{LAKE}/briefing?issued=1", "Note it", text="Sampled")
    place = f"{SETTINGS}/site"
    preview = form(place, "Save the lake", lake="Lon").send()
    yield Form(client, place, "Make the move", html=preview.text)
    yield form("/lakes/Lon/settings", "Rename the lake", name="Long")
    yield form(place, "Add the gate", gate="Upper", depth="3")
    yield form("/sites/pond/settings/site", "Rename", name="weir")
    yield form("/sites/weir/settings/site", "Remove the site", confirm="weir")
    yield form("/lakes/Long/briefing", "Issue")
    yield form("/excel", "Make a link", label="SCADA")
    yield form(SETTINGS, "Save levels", name="Act", threshold="500")
    yield form(SETTINGS, "Add WHO 2003")
    yield form(SETTINGS, "Save delays", days="1")
    yield form(
        f"{SETTINGS}/notices", "Add recipient", channel="webhook", address="http://127.0.0.1:9/hook"
    )
    yield form(
        f"{LAKE}/embed-links", "Make a link", label="Intranet", page="https://intranet.example/"
    )
    yield form(f"{LAKE}/embed-links", "Revoke")
    for button in "Train", "Add a forecast":
        yield form(f"{LAKE}/model", button)
        end_jobs()
    yield form(f"{LAKE}/library", "Save", latitude="45")
    yield (
        form("/library", "Import", name="other"),
        file("file", "x", export_model(home, "lake", False)),
    )
    yield form("/library", "Remove")
    skops, table = upload_of()
    upload = form("/study", "Add as branches", outcome="peak", scale="log")
    yield upload, lambda: file("skops", "mine.skops", skops)() | file("table", "t.csv", table)()
    end_jobs()
    yield form("/account", "Make", label="Logger")
    yield form("/users", "Add", name="third", password=PASSWORD)
    yield form("/users", "Remove", place=-1)
    yield form(f"{LAKE}/study", "Run")
    yield form("/study", "Upload"), file("file", "jars.csv", csv_of(jar_test()))
    yield form("/study/tables/1", "Run", outcome=jar_test().columns[-1])
    yield form("/study/tables/1", "Delete")
    create_site(home, "demo")
    with writing(home.engine) as db:
        db.execute(sites.update().filter_by(name="demo").values(simulated=True))
    yield form("/", "Remove the demo sites")


def test_every_form_ends_in_a_redirect_and_acts_once_when_sent_twice(server, home):
    routes, tried = server.url_map.bind(""), set()
    for each in every_form(home, signed_in(server)):
        form, files = each if isinstance(each, tuple) else (each, dict)
        before, first = stored(home), form.send(files)
        problem = re.findall(r'role="alert">([^<]*)', first.text)
        assert first.status_code == 303, (form.action, problem)
        after, second = stored(home), form.send(files)
        assert before != after, form.action
        assert (second.status_code, second.location) == (303, first.location), form.action
        assert stored(home) == after, form.action
        tried.add(routes.match(urlsplit(form.action).path, "POST")[0])
    writing_routes = {r.endpoint for r in server.url_map.iter_rules() if "POST" in r.methods}
    assert writing_routes - tried == NOT_FORMS


def test_two_clicks_at_the_same_moment_issue_once_and_a_new_page_issues_again(server, home):
    clients = [signed_in(server), signed_in(server)]
    forms = [Form(each, f"{LAKE}/briefing", "Issue") for each in clients]
    forms[1].fields = forms[0].fields
    with ThreadPoolExecutor(2) as pool:
        assert len({answer.location for answer in pool.map(Form.send, forms)}) == 1
    assert len(issued_history(home, "lake", LAST_DAY, LAST_DAY)) == 1
    Form(clients[0], f"{LAKE}/briefing", "Issue").send()
    assert len(issued_history(home, "lake", LAST_DAY, LAST_DAY)) == 2


def test_a_stale_form_changes_nothing_says_what_changed_and_keeps_what_was_typed(server, home):
    mine, theirs = signed_in(server), signed_in(server, "second")
    accounts.set_user(home, "third", Role.VIEWER, PASSWORD)
    cases = [
        (f"{LAKE}/library", "Save", 0, {"latitude": "-38.5"}, {"latitude": "41.25"}, "41.25"),
        (SETTINGS, "Save delays", 0, {"days": "17"}, {"days": "3"}, "3 days"),
    ]
    for path, button, place, my_text, their_text, change in cases:
        stale = Form(mine, path, button, place).type(**my_text)
        assert Form(theirs, path, button, place).type(**their_text).send().status_code == 303
        before, answer = stored(home), stale.send()
        assert (answer.status_code, stored(home)) == (409, before), path
        assert change in re.search(r"Someone else changed.*?try again", answer.text)[0]
        again = Form(mine, path, button, place, html=answer.text)
        assert all(again.fields.getlist(name)[-1] == text for name, text in my_text.items()), path
        assert again.send().status_code == 303

    stale = Form(mine, "/users", "Save", -1).type(role="admin")
    Form(theirs, "/users", "Save", -1).type(role="editor").send()
    answer = stale.send()
    assert answer.status_code == 409
    assert Form(mine, "/users", "Save", -1, html=answer.text).fields["role"] == "editor"

    stale = Form(mine, "/users", "Save", -1)
    Form(theirs, "/users", "Remove", -1).send()
    assert stale.send().status_code == 409
    assert accounts.user_where(home, name="third") is None


def test_two_people_both_keep_their_levels_and_a_frameworks_add_keeps_typed_actions(server, home):
    add(home, "lake", "lab.csv", TOXIN, LAST_DAY, 0.1)
    mine, theirs = signed_in(server), signed_in(server, "second")
    stale = Form(mine, SETTINGS, "Save levels").type(name="Pigment", threshold="30")
    preset = Form(theirs, SETTINGS, "Add Health Canada")
    preset.fields.setlist("action", ["Call the plant", *preset.fields.getlist("action")[1:]])
    preset.fields["measurement for Health Canada, drinking water"] = TOXIN
    assert preset.send().status_code == 303
    answer = stale.send()
    assert answer.status_code == 409
    Form(mine, SETTINGS, "Save levels", html=answer.text).send()
    levels = settings_of(home, "lake").levels
    assert sorted(each.threshold for each in levels) == [1.5, 30, 1e3, 1e4, 1e6]
    assert "Call the plant" in [each.action for each in levels]


def test_an_old_tab_neither_discards_a_newer_model_nor_revokes_a_newer_link(server, home):
    def leave_a_model_waiting():
        site = open_site(home, "lake")
        with writing(home.engine) as db:
            versions.add_version(db, site.site, site.model)

    client = signed_in(server)
    leave_a_model_waiting()
    keep = Form(client, f"{LAKE}/model", "Keep the current one")
    leave_a_model_waiting()
    assert "model 3 waiting for review" in keep.send().text
    assert review.models_of(home, "lake").waiting.number == 3

    keys.make_key(home, "Old", site_name="lake")
    tabs = [Form(client, f"{LAKE}/embed-links", "Revoke") for _ in range(2)]
    tabs[0].send()
    replacement = keys.make_key(home, "New", site_name="lake")
    tabs[1].send()
    assert keys.look_up(home, replacement)


def test_what_was_typed_outlives_an_expired_sign_in(server, home):
    client = signed_in(server)
    form = Form(client, f"{LAKE}/briefing", "Issue").type(text="Close the east intake")
    accounts.end_sessions(home, "first")
    answer = form.send()
    assert "expired" in answer.text
    assert "token" not in answer.text
    signing_in = Form(client, form.action, "Sign in", html=answer.text)
    answer = signing_in.type(name="first", password=PASSWORD).send()
    assert Form(client, "/sign-in", "Send it again", html=answer.text).send().status_code == 303
    (issued,) = issued_history(home, "lake", LAST_DAY, LAST_DAY)
    assert issued.issued.recommendation == "Close the east intake"
