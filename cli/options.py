"""Arguments that several commands share."""

from typing import Annotated

import typer

Site = Annotated[str, typer.Argument(metavar="SITE", help="The site's name.")]
Target = Annotated[str, typer.Option(metavar="COLUMN", help="The variable to forecast.")]
Borrow = Annotated[bool, typer.Option("--borrow", help="Borrow from the sites that match best.")]
