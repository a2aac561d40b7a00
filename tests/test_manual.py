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


def test_every_link_between_pages_leads_to_a_page_and_a_heading():
    broken = []
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\(([\w/.-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            headings = (
                re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                if anchor and target.exists()
                else []
            )
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, name, anchor))
    assert broken == []
