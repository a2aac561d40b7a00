import pytest

from cli.main import main

LAB = "Site,Date,Depth (ft),Analyte,Result,Units\n=A1,07/03/2020,10,TP,<5,µg/L\n"


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("BLOOMWHEEL_HOME", str(tmp_path / "home"))
    (path := tmp_path / "lab.csv").write_text(LAB, encoding="utf-8")
    return path


def test_read_prints_each_reading_in_the_files_own_unit_and_stores_nothing(file, capsys):
    assert "--dates day-first or --dates month-first" in run("read", file)
    assert run("read", file, "--dates", "month-first") == 0
    assert capsys.readouterr().out.splitlines() == [
        "time,station,depth_m,column,unit,value,qualifier",
        "2020-07-03T00:00:00,'=A1,3.048,TP,µg/L,5,<",
    ]
    assert not (file.parent / "home").exists()


def test_import_remembers_its_options_and_fetch_needs_a_feed(file, capsys):
    assert run("import", "pond", file, "--dates", "day-first") == 0
    assert run("import", "pond", file) == 0
    first, second = capsys.readouterr().out.splitlines()
    assert "(nutrients), 2020-03-07" in first
    assert "imported before" in second
    assert "has no feeds" in run("fetch", "pond")
