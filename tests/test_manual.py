import re

import typer

from cli.main import app
from tests.servers import ROOT
from workflows.settings import Settings


def manual(page):
    return (ROOT / "docs" / page).read_text("utf-8")


def test_the_settings_table_has_every_setting_and_no_other():
    listed = re.findall(r"^\| `BLOOMWHEEL_(\w+)`", manual("deployment.md"), re.MULTILINE)
    assert sorted(listed) == sorted(name.upper() for name in Settings.model_fields)


def test_every_command_is_listed():
    listed = set(re.findall(r"(?:^\| |`, )`([\w-]+)", manual("commands.md"), re.MULTILINE))
    assert set(typer.main.get_command(app).commands) <= listed
