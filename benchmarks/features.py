"""Every feature through each interface that offers it, on a small site and a very large one."""

import json
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request

from playwright.sync_api import sync_playwright

from benchmarks import homes
from benchmarks.homes import TARGET, VARIABLE
from benchmarks.results import median_seconds, missed, report
from models.days import to_date, today
from tests.pointing import open_explain, press, settle
from tests.samples import csv_of, jar_test
from tests.servers import BLOOMWHEEL, ROOT, environment, fetch, launch, serving
from workflows.admin import keys
from workflows.home import open_home
from workflows.places.moves import set_lake
from workflows.settings import Settings

# Days, variables, forecasts issued and daily imports. A usual site has 2,000 days of 20 variables,
# and a year of issuing.
SIZES = {"small": (600, 14, 10, 10), "large": (7_300, 55, 3_650, 365)}
LAKE, COUNTS = "Long", "cyanobacteria_cells_ml"
AT_ONCE, A_MOMENT, A_WAIT = 1, 5, 60  # seconds
_IMPORT_OF_MANY_VARIABLES = "tr:has([data-label=Variables]:text-matches('[0-9]{2}'))"
_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name, limit in ("First start, with the demo sites", 30), ("A later start", 3):
            start = time.perf_counter()
            with serving(folder):
                report(name, time.perf_counter() - start, "s", at_most=limit)
    small, large = (_time_all(*size) for size in SIZES.values())
    print(f"{'Seconds':<40}{'':<9}{'small':>8}{'large':>8}{'target':>8}")
    for (feature, interface, limit), seconds in sorted(small.items(), key=lambda row: row[0][1]):
        slower = large[feature, interface, limit]
        over = max(seconds, slower) > limit
        missed.extend([feature] * over)
        print(
            f"{feature:<40}{interface:<9}{seconds:>8.3f}{slower:>8.3f}{limit:>8g}", "MISSED" * over
        )
    return not missed


def _time_all(days, variables, issued, imports):
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        folder = Path(folder)
        home = open_home(Settings(home=folder / "home"))
        files = homes.files_for(days, seed=days, last_day=today() - imports, variables=variables)
        for file in files:
            (folder / file.name).write_bytes(file.content)
        paths = [folder / file.name for file in files]
        (table := folder / "jars.csv").write_bytes(csv_of(jar_test()))

        def timer(interface):
            @contextmanager
            def timed(feature, limit):
                start = time.perf_counter()
                yield
                times[feature, interface, limit] = time.perf_counter() - start

            return timed

        def command(feature, limit, *line, on=home.settings.home):
            with timer("command")(feature, limit):
                line = [*BLOOMWHEEL, *map(str, line)]
                subprocess.run(
                    line, check=True, cwd=ROOT, env=environment(on), stdout=subprocess.PIPE
                )

        command("Import", A_MOMENT, "import", "lake", *paths)
        homes.add_daily_imports(home, "lake", imports)
        command("Train", A_WAIT, "train", "lake", "--target", TARGET)
        command("Import into a lake", A_MOMENT, "import", "north", *paths, "--lake", LAKE)
        set_lake(home, "lake", LAKE, is_intake=True)
        command("Train with neighbours", A_WAIT, "train", "north", "--target", TARGET)
        command("Add a forecast", A_WAIT, "train", "lake", "--target", COUNTS, "--add")
        homes.add_issued(home, "lake", issued)
        with serving(home.settings.home) as (url, _), sync_playwright() as playwright:
            page = launch(playwright).new_page(
                base_url=url, viewport={"width": 1440, "height": 900}
            )
            page.set_default_timeout(600_000)
            _reading(
                page,
                timer("browser"),
                keys.make_key(home, "Benchmark", shows=keys.Shows(wheel=True), site_name="lake"),
            )
            _explaining(page, timer("browser"))
            times |= _api(url)
            _changing(page, timer("browser"), paths, table)
        _commands(command, folder, max(paths, key=lambda path: path.stat().st_size), table)
    return times


def _open(page, path):
    assert page.goto(path).ok
    page.evaluate(_PAINTED)


def _submit(page, button, within=""):
    with page.expect_navigation() as arrival:
        page.locator(f"{within} button", has_text=button).first.click()
    assert arrival.value.ok
    page.evaluate(_PAINTED)


def _download(page, path):
    assert page.request.get(path).ok


def _reading(page, timed, key):
    _open(page, "/sites/new")  # the browser's own start is not counted
    for feature, path in (
        ("Today", "/"),
        ("Embedded card", f"/embed/card?key={key}"),
        ("Briefing", "/sites/lake/briefing"),
        ("Issued", "/sites/lake/issued"),
        ("What was known on a day", f"/sites/lake/issued/known?day={to_date(today() - 5)}"),
        ("Data", "/sites/lake/data"),
        ("One variable", f"/sites/lake/data/variable?name={VARIABLE}"),
        ("Model", "/sites/lake/model"),
        ("Settings", "/sites/lake/settings"),
        ("Library", "/sites/lake/library"),
        ("Years overlaid", f"/sites/lake/data/variable?name={VARIABLE}&overlay=on"),
        ("A lake's page", f"/lakes/{LAKE}"),
        ("A lake's briefing", f"/lakes/{LAKE}/briefing"),
        ("Season report", "/sites/lake/season"),
        ("A lake's season report", f"/lakes/{LAKE}/season"),
    ):
        with timed(feature, AT_ONCE):
            _open(page, path)
    with timed("The table of forecasts", AT_ONCE):
        _download(page, "/api/forecasts?format=csv&download=1")
    with timed("Export the data", A_MOMENT):
        _download(page, "/sites/lake/data/export.csv")
    with timed("Export a model", A_WAIT):
        assert page.request.post("/sites/lake/library", form={"do": "export"}).ok
    with timed("Audit export", A_WAIT):
        _download(page, "/sites/lake/issued?export=1")


def _explaining(page, timed):
    with timed("Explain, first visit", A_MOMENT):
        open_explain(page, "/sites/lake/explain")
    with timed("What-if", AT_ONCE):
        box = page.locator(f"[data-variable={VARIABLE}]")
        box.fill("21.5")
        box.press("Enter")
        settle(page)
    for tab in "Consensus", "Similar days", "Two variables", "Edits":
        with timed(tab, AT_ONCE):
            press(page, tab)
    with timed("Prune a leading rule", AT_ONCE):
        page.locator("#leading-rules button", has_text="Prune").first.click()
        settle(page)
    press(page, "Undo")
    with timed("Explain a second forecast", A_MOMENT):
        open_explain(page, f"/sites/lake/explain?target={COUNTS}")
    with timed("Explain an arc's samples", A_MOMENT):
        open_explain(page, "/sites/lake/explain?arc=7-0-0-0")
    with timed("Prune", AT_ONCE):
        page.click("#make-edit")
        settle(page)
    press(page, "Save 1 edit")
    page.get_by_label("Reason for the edits").fill("Benchmark")
    page.get_by_label("Your name").fill("Operator")
    with timed("Save edits", AT_ONCE):
        page.keyboard.press("Enter")
        page.locator("#toolbar", has_text="1 saved edit").wait_for()
    with timed("The wheel as it was issued", A_MOMENT):
        open_explain(page, "/sites/lake/explain?issued=1")
    with timed("Track record", A_MOMENT):
        page.goto("/sites/lake/record")
        page.wait_for_selector("#history .scatterlayer .trace")


def _changing(page, timed, paths, table):
    _open(page, "/sites/lake/briefing")
    page.get_by_label("Your name").fill("Operator")
    with timed("Issue", AT_ONCE):
        _submit(page, "Issue")
    _open(page, "/sites/lake/data/sample")
    page.locator("[name=sampled]").fill(str(to_date(today() - 60)))
    page.locator(f"[name='value:{TARGET}']").fill("7.7")
    with timed("Type in a correction", AT_ONCE):
        _submit(page, "Save")
    _open(page, "/sites/lake/issued")
    affected = page.locator("a", has_text="Forecasts it would have").first.get_attribute("href")
    with timed("Forecasts that a correction affects", A_MOMENT):
        _open(page, affected)
    _open(page, "/sites/lake/data")
    page.once("dialog", lambda dialog: dialog.accept())
    with timed("Undo an import", AT_ONCE):
        _submit(page, "Undo")
    _open(page, "/sites/lake/data")
    page.once("dialog", lambda dialog: dialog.accept())
    with timed("Undo a day's import of every variable", A_MOMENT):
        _submit(page, "Undo", within=_IMPORT_OF_MANY_VARIABLES)
    _open(page, f"/sites/lake/data/variable?name={VARIABLE}")
    for name, text in ("first", to_date(today() - 60)), ("last", to_date(today())), ("reason", "x"):
        page.locator(f"[name={name}]").fill(str(text))
    with timed("Exclude days", AT_ONCE):
        _submit(page, "Exclude")

    _open(page, "/sites/lake/data")
    page.get_by_text("Define a total").click()
    for part in "orthophosphate_ug_l", "total_p_ug_l":
        page.check(f"[name=part][value={part}]")
    page.get_by_label("Name of the total").fill("Both")
    with timed("Define a total", AT_ONCE):
        _submit(page, "Make the total")
    _open(page, "/sites/lake/settings")
    with timed("Save levels", AT_ONCE):
        _submit(page, "Save levels")
    _open(page, f"/lakes/{LAKE}/briefing")
    page.get_by_label("Your name").fill("Operator")
    with timed("Issue for a lake", A_MOMENT):
        _submit(page, "Issue")

    _open(page, "/sites/new")
    page.get_by_label("Name").fill("again")
    _submit(page, "Add site")
    with timed("Preview files", A_MOMENT), page.expect_navigation():
        page.set_input_files("#files", paths)
    with timed("Import", A_MOMENT):
        _submit(page, "Import")
    _open(page, "/sites/again/model")
    page.locator("select[name=target]").select_option(TARGET)
    with timed("Train", A_WAIT):
        _submit(page, "Train")
        page.get_by_text("Model 1 is now in use.").wait_for()

    _open(page, "/sites/again/study?question=models")
    with timed("Study a site", 5 * A_WAIT):
        _submit(page, "Run the study")
        page.wait_for_selector("#leaderboard .plot .bars .point")

    _open(page, "/study")
    page.get_by_label("CSV file").set_input_files(table)
    _submit(page, "Upload")
    page.locator("select[name=outcome]").select_option("removal")
    with timed("Study one table of 64 samples", A_WAIT):
        _submit(page, "Run the study")
        page.wait_for_selector("#leaderboard .plot .bars .point")


def _api(url):
    def ask(path, body=None):
        headers = {"Content-Type": "application/json"}
        fetch(Request(f"{url}/api{path}", body and json.dumps(body).encode(), headers)).read()

    def reading(n):
        return {"readings": [{"variable": VARIABLE, "sampled": day(n), "value": 10 + n}]}

    def day(ago):
        return str(to_date(today() - ago))

    calls = (
        ("Today", AT_ONCE, lambda _: ask("/sites")),
        ("The table of forecasts", AT_ONCE, lambda _: ask("/forecasts?format=csv")),
        ("Rules", 0.1, lambda n: ask(f"/sites/lake/rules?as_of={day(n)}")),
        ("Prune", 0.1, lambda n: ask("/sites/lake/what-if", {"prune": [f"7-{n}"]})),
        ("Forecast", 0.02, lambda n: ask(f"/sites/lake/forecast?as_of={day(n)}")),
        ("What-if", 0.1, lambda n: ask("/sites/lake/what-if", {"values": {VARIABLE: 10.0 + n}})),
        ("Issued", A_MOMENT, lambda _: ask("/sites/lake/history")),
        ("Post a reading", AT_ONCE, lambda n: ask("/sites/lake/readings", reading(n))),
    )
    return {(name, "API", limit): median_seconds(call, range(7)) for name, limit, call in calls}


def _commands(command, folder, largest, table):
    command("Help", 0.3, "--help")
    command("Read a file", A_MOMENT, "read", largest)
    command("Forecast", 1.5, "forecast", "lake", "--json")
    year = to_date(today()).year - 1
    command("Backtest", A_WAIT, "backtest", "lake", "--target", TARGET, "--from", year, "--csv")
    command("Daily run", A_MOMENT, "daily")
    command("Audit export", A_WAIT, "audit", "lake", folder / "audit.zip")
    command("Match donors", A_MOMENT, "library", "match", "lake")
    command("Export a model", A_WAIT, "library", "export", "lake", folder / "model.gz")
    command("Import a model", A_MOMENT, "library", "import", folder / "model.gz", "--name", "far")
    command("Study one table of 64 samples", A_WAIT, "study", table, "--outcome", "removal")
    command("Study a site", 5 * A_WAIT, "study-site", "lake")
    command("Back up", A_MOMENT, "backup", folder / "backup")
    command("Restore", A_WAIT, "restore", folder / "backup", on=folder / "restored")
