import csv
import json
from pathlib import Path

import pytest

from cli.main import main
from models.days import to_date
from tests.lakes import LAST_DAY, TARGET, files_of, simulated_record
from tests.library import add_young_site, upload_of


@pytest.fixture
def run(home, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("BLOOMWHEEL_HOME", str(home.settings.home))
    monkeypatch.chdir(tmp_path)

    def run(line):
        """What was printed, or the one message of a failure."""
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        printed = capfd.readouterr().out
        assert not (stop.value.code and printed)
        return f"failed: {stop.value.code}" if stop.value.code else printed

    return run


def test_files_go_in_and_a_forecast_and_a_backtest_come_out(run):
    files = files_of(LAST_DAY)
    for file in files:
        Path(file.name).write_bytes(file.content)
    assert "weather.csv: 4 variables (weather)" in run(
        f"import pond {' '.join(f.name for f in files)}"
    )

    printed = run(f"backtest pond --target {TARGET} --horizon 14 --from 2019 --csv")
    rows = list(csv.DictReader(printed.splitlines()))
    measured = [str(to_date(day)) for day in simulated_record()[TARGET].sampled]
    assert [row["date"] for row in rows] == [day for day in measured if day >= "2019"]
    assert all(float(r["low80"]) <= float(r["forecast"]) <= float(r["high80"]) for r in rows)

    assert "model version 1" in run("train pond --target Cyanobacteria")
    summary = json.loads(run("forecast pond --json"))
    week, fortnight = summary["horizons"]["7"], summary["horizons"]["14"]
    assert summary["as_of"] == "2020-06-15"
    assert week["low80"] < week["forecast"] <= fortnight["forecast"] < fortnight["high80"]
    assert "trained on this day" in run("forecast pond --as-of 2019-07-01")


def test_a_backtest_without_csv_is_a_track_record(run):
    printed = run(f"backtest lake --target {TARGET} --from 2018")
    assert printed.startswith("This forecast")
    assert "Caution (1,000 cells/mL)\n  Onsets:" in printed


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("forecast lakee", "The sites are flat, lake and short."),
        ("train lake --target cyano_cells_ml", f"one of {TARGET}"),
        ("import pond undated.csv", "no column of dates. Add one"),
        ("import pond absent.csv", "Check the path"),
        ("import a/b short.csv", "cannot be a site name"),
        ("train short --target x", "Too little history"),
        ("forecast short", "has no forecast yet"),
        ("train flat --target x", "never changes"),
        ("forecast lake --as-of 1990-01-01", "Choose that day or a later one"),
        ("forecast lake --as-of 2999-01-01", "has not happened yet"),
        ("forecast lake --as-of soon", "not a date"),
        (f"backtest lake --target {TARGET} --from 2999", "or earlier"),
        (f"backtest lake --target {TARGET} --from 2999 --horizon 9", "Choose 7 or 14"),
        ("delay lake lab 3", "Choose from algae"),
        ("delay lake algae 2.5", "whole number"),
    ],
)
def test_bad_input_gets_one_message_that_says_what_to_do(run, line, wanted):
    Path("undated.csv").write_text("a,b\n1,2\n")
    Path("short.csv").write_text("date,x\n2024-07-01,1\n2024-07-08,2\n")
    Path("flat.csv").write_text("date,x\n" + "".join(f"{to_date(day)},5\n" for day in range(99)))
    run("import short short.csv"), run("import flat flat.csv")
    message = run(line)
    assert message.startswith("failed: ")
    assert wanted in message
    assert "\n" not in message


def test_a_model_is_shared_matched_and_borrowed(run, home):
    add_young_site(home, 10)
    assert "without the training samples" in run("library export lake lake.gz")
    assert "File exists" in run("library export lake lake.gz --with-samples")
    assert "now in the library" in run("library import lake.gz --name theirs")
    assert "theirs (file, samples withheld)" in run("library list")
    assert "Hemisphere: Southern" in run("library profile young --latitude -35 --type lake")
    assert "shifted by half a year" in run("library match young")
    assert "borrows from lake and theirs" in run(f"train young --target {TARGET} --borrow")
    assert "not yet validated here" in run("forecast young")
    assert len(run(f"backtest young --target {TARGET} --from 2020 --borrow --csv").split()) == 11
    assert "Removed theirs" in run("library remove theirs")
    assert "nothing to borrow" in run(f"train lake --target {TARGET} --borrow")

    for name, content in zip(("mine.skops", "table.csv"), upload_of(), strict=True):
        Path(name).write_bytes(content)
    line = "library add-ensembles lake mine.skops table.csv --outcome peak --scale log"
    assert "waits for review" in run(line)
