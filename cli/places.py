"""Commands that rename and remove sites, rename lakes, and add gates and levels."""

from typing import Annotated

import typer

from cli.options import Site
from models.errors import BloomwheelError

site_app = typer.Typer(help="Rename, remove or restore a site.", no_args_is_help=True)
lake_app = typer.Typer(help="Rename a lake.", no_args_is_help=True)
gate_app = typer.Typer(help="The depths from which a site draws.", no_args_is_help=True)
level_app = typer.Typer(help="Add an alert level.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME")]


@site_app.command("rename")
def rename_site(site: Site, name: Name) -> None:
    """Rename a site. Its record, links, embeds and watched folder follow it."""
    from workflows.home import open_home
    from workflows.places.renaming_and_removal import rename_site

    print(f"{site} is now {rename_site(open_home(), site, name)}.")


@site_app.command("remove")
def remove_site(
    site: Site, yes: Annotated[bool, typer.Option("--yes", help="Do it.")] = False
) -> None:
    """Remove a site. One that has issued briefings or alarms is archived instead."""
    from models.words import listed
    from workflows.home import open_home
    from workflows.places.renaming_and_removal import removal_of, remove_or_archive

    home = open_home()
    removal = remove_or_archive(home, site, site) if yes else removal_of(home, site)
    fate = "archived" if removal.is_archived else "deleted"
    holds = f", with its {listed(removal.holds, 9)}" if removal.holds else ""
    if not yes:
        ended = "".join(f" That ends an alarm: {headline}." for headline in removal.open_alarms)
        raise BloomwheelError(f"{site} would be {fate}{holds}.{ended} Add --yes to do it.")
    print(f"{site} has been {fate}{holds}.")


@site_app.command("restore")
def restore_site(site: Site) -> None:
    """Put an archived site back in use."""
    from workflows.home import open_home
    from workflows.places.renaming_and_removal import restore_site

    restore_site(open_home(), site)
    print(f"{site} is in use.")


@lake_app.command("rename")
def rename_lake(lake: Annotated[str, typer.Argument(metavar="LAKE")], name: Name) -> None:
    """Rename a lake, for all of its sites."""
    from workflows.home import open_home
    from workflows.places.moves import rename_lake

    print(f"{lake} is now {rename_lake(open_home(), lake, name)}.")


@gate_app.command("add")
def add_gate(
    site: Site,
    name: Name,
    depth: Annotated[str, typer.Argument(metavar="DEPTH_M", help="Below the surface.")],
    in_use: Annotated[bool, typer.Option("--in-use", help="Water is drawn there now.")] = False,
) -> None:
    """Add a gate, or change the one of that name. Earlier profiles apply to it too."""
    from workflows.data.gates import add_gate
    from workflows.home import open_home

    add_gate(open_home(), site, name, depth, in_use)
    print(f"{site} has the gate {name}{', which is in use' * in_use}.")


@gate_app.command("remove")
def remove_gate(site: Site, name: Name) -> None:
    """Remove a gate."""
    from workflows.data.gates import remove_gate
    from workflows.home import open_home

    remove_gate(open_home(), site, name)
    print(f"{site} no longer has the gate {name}.")


@level_app.command("add")
def add_level(
    site: Site,
    variable: Annotated[str, typer.Option(metavar="COLUMN", help="What it judges.")],
    threshold: Annotated[str, typer.Option(metavar="N", help="In that variable's unit.")],
    name: Annotated[str, typer.Option(help="A level of this name is replaced.")],
    whole_lake: Annotated[bool, typer.Option("--whole-lake", help="At all its sites.")] = False,
    action: Annotated[str, typer.Option(help="What you do at this level.")] = "",
    within: Annotated[str, typer.Option(metavar="HOURS", help="The action's deadline.")] = "",
) -> None:
    """Add an alert level."""
    from workflows.alerts.levels import LAKE, TypedLevel, add_level
    from workflows.home import open_home

    row = TypedLevel(
        name, threshold, "", action, applies_to=LAKE * whole_lake, deadline_hours=within
    )
    print(f"{site}: {add_level(open_home(), site, variable, row)}")
