"""Commands that bring data in."""

from pathlib import Path
from typing import Annotated

import typer

from cli.options import Site
from models.choices import Choices, DateOrder, DecimalMark

app = typer.Typer()


@app.command("import")
def import_(
    site: Site,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Dated tables.")],
    group: Annotated[str | None, typer.Option(help="Default: from the file's name.")] = None,
    station: Annotated[str | None, typer.Option(help="If the file holds several.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="For dates like 03/04.")] = None,
    decimal: Annotated[DecimalMark | None, typer.Option(help="For numbers like 1,234.")] = None,
    encoding: Annotated[str | None, typer.Option(help="If not UTF or Western.")] = None,
) -> None:
    """Store files in a site, creating the site if it is new."""
    from cli.data_printing import print_imports
    from workflows.home import open_home
    from workflows.importing import file_at, import_files

    choices = Choices(encoding, dates, decimal, station, group)
    print_imports(import_files(open_home(), site, [file_at(path) for path in files], choices))
