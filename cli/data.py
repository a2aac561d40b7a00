"""Commands that bring data in."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from cli.options import Site
from models.errors import BloomwheelError
from models.import_choices import (
    Choices,
    ColumnChoice,
    ColumnRole,
    DateOrder,
    DecimalMark,
    DepthUnit,
    HiddenRows,
    Repeats,
    UnitSystem,
)

app = typer.Typer()

Encoding = Annotated[str | None, typer.Option(help="If not UTF or Western.")]
Dates = Annotated[DateOrder | None, typer.Option(help="For dates like 03/04.")]
Decimal = Annotated[DecimalMark | None, typer.Option(help="For numbers like 1,234.")]
Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet, or all.")]
DepthIn = Annotated[DepthUnit | None, typer.Option(help="If the file does not say.")]
HeaderLine = Annotated[int | None, typer.Option(min=1, help="The line of column names.")]
Roles = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN=ROLE", help="Such as Basin=station.")
]
Cells = Annotated[
    list[str] | None,
    typer.Option(metavar="CELL=ROLE", help="A cell above the table, such as B3=date."),
]
FlagAnswers = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN=COLUMN|COLUMN:CODE=MEANING", help="Such as Flag=pH or Flag:X=reject."
    ),
]


@app.command("import")
def import_(
    site: Site,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Exports and tables.")],
    group: Annotated[str | None, typer.Option(help="Default: from the layout or name.")] = None,
    station: Annotated[str | None, typer.Option(help="If the file holds several.")] = None,
    finished: Annotated[
        str | None, typer.Option(metavar="STATION", help="The site's finished water, or none.")
    ] = None,
    depth: Annotated[str | None, typer.Option(help="Metres, such as 0-2, or all.")] = None,
    depth_unit: DepthIn = None,
    sheet: Sheet = None,
    dates: Dates = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    units: Annotated[UnitSystem | None, typer.Option(help="For NOAA files.")] = None,
    counts: Annotated[str | None, typer.Option(help="The unit of taxon counts.")] = None,
    header_line: HeaderLine = None,
    role: Roles = None,
    flag: FlagAnswers = None,
    cell: Cells = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=NAME", help='Such as "T1=Water temperature (°F)".'),
    ] = None,
    unit: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=UNIT", help="Such as Microcystin=ug/L.")
    ] = None,
    repeats: Annotated[Repeats | None, typer.Option(help="For results that disagree.")] = None,
    hidden: Annotated[HiddenRows | None, typer.Option(help="For a workbook's hidden rows.")] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave it out.")] = None,
    lake: Annotated[str, typer.Option(metavar="NAME", help="Put the site in this lake.")] = "",
) -> None:
    """Store files in a site, creating the site if it is new. Options are remembered."""
    from cli.data_printing import print_imports
    from workflows.data.files.large_files import import_paths
    from workflows.home import open_home

    columns = {key: ColumnChoice(name) for key, name in _pairs(column, "--column").items()}
    for key, symbol in _pairs(unit, "--unit").items():
        columns[key] = dataclasses.replace(columns.get(key, ColumnChoice()), unit=symbol)
    columns |= dict.fromkeys(skip or [], ColumnChoice(keep=False))
    choices = Choices(
        encoding=encoding,
        dates=dates,
        decimal=decimal,
        station=station,
        finished=finished,
        group=group,
        sheet=sheet,
        depth=depth,
        depth_unit=depth_unit,
        units=units,
        counts=counts,
        header_line=header_line,
        roles=_roles(role, "--role"),
        cells={address.upper(): own for address, own in _roles(cell, "--cell").items()},
        columns=columns,
        repeats=repeats,
        hidden=hidden,
        flags=_pairs(flag, "--flag"),
    )
    print_imports(import_paths(open_home(), site, files, choices, lake))


@app.command()
def read(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    encoding: Encoding = None,
    dates: Dates = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    depth_unit: DepthIn = None,
    header_line: HeaderLine = None,
    role: Roles = None,
    flag: FlagAnswers = None,
    cell: Cells = None,
) -> None:
    """Print a file's readings as CSV, in its own units. Stores nothing."""
    from cli.data_printing import print_readings
    from workflows.data.files.file_import import file_at, read_as_told

    choices = Choices(
        encoding=encoding,
        dates=dates,
        decimal=decimal,
        sheet=sheet,
        depth_unit=depth_unit,
        header_line=header_line,
        roles=_roles(role, "--role"),
        cells={address.upper(): own for address, own in _roles(cell, "--cell").items()},
        flags=_pairs(flag, "--flag"),
    )
    print_readings(file.name, read_as_told(file_at(file), choices))


@app.command()
def fetch(
    site: Site,
    usgs: Annotated[list[str] | None, typer.Option(metavar="GAUGE", help="A site number.")] = None,
    weather: Annotated[str | None, typer.Option(metavar="LAT,LON", help="Open-Meteo.")] = None,
    since: Annotated[str, typer.Option(metavar="DATE", help="Default: the first sample.")] = "",
    replace: Annotated[
        bool, typer.Option("--replace", help="Move the weather to a new place.")
    ] = False,
) -> None:
    """Fetch USGS daily values and Open-Meteo weather. The site remembers its feeds."""
    from workflows.data import feeds
    from workflows.home import open_home
    from workflows.sites import create_site, site_names

    home = open_home()
    asked = [(feeds.USGS, gauge) for gauge in usgs or []]
    if weather:
        asked.append((feeds.OPEN_METEO, weather))
    asked = [(service, feeds.place_of(service, place)) for service, place in asked]
    if asked and site not in site_names(home):
        create_site(home, site)
    for service, place in asked or [(f.service, f.place) for f in feeds.feeds_of(home, site)]:
        feeds.add_feed(home, site, service, place, since, replace)
    outcomes = feeds.fetch_feeds(home, site)
    if not outcomes:
        raise BloomwheelError(f"{site} has no feeds. Add one with --usgs or --weather.")
    for outcome in outcomes:
        typer.echo(outcome, err=outcome.failed)
    raise typer.Exit(any(outcome.failed for outcome in outcomes))


@app.command("take-in")
def take_in() -> None:
    """Import new files from the watched folder once. The worker does this every minute."""
    from workflows.data.files.watched_folder import import_folder
    from workflows.home import open_home

    home = open_home()
    if not home.settings.watch_folder:
        raise BloomwheelError("No folder is watched. Set BLOOMWHEEL_WATCH_FOLDER.")
    outcomes = import_folder(home)
    for outcome in outcomes:
        typer.echo(f"{outcome.site}/{outcome.file}: {outcome.message}", err=outcome.failed)
    raise typer.Exit(any(outcome.failed for outcome in outcomes))


def _pairs(typed: list[str] | None, option: str) -> dict[str, str]:
    parts = [each.rpartition("=") for each in typed or []]
    if not all(column and meaning for column, _, meaning in parts):
        raise BloomwheelError(f"{option} takes a column's name, an equals sign and what it is.")
    return {column.strip(): meaning.strip() for column, _, meaning in parts}


def _roles(typed: list[str] | None, option: str) -> dict[str, ColumnRole]:
    try:
        return {column: ColumnRole(meaning) for column, meaning in _pairs(typed, option).items()}
    except ValueError:
        raise BloomwheelError(f"A role is one of: {', '.join(ColumnRole)}.") from None
