"""The commands. Each imports its workflow when it runs, so that `--help` answers at once."""

import io
import sys
from typing import Annotated

import typer

from cli import admin, alarms, data, library, places, study
from cli.options import Borrow, Site, Target
from models.errors import OUT_OF_MEMORY, BloomwheelError

app = typer.Typer(
    help="Cyanobacteria bloom forecasts that you can read, question and overrule.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.add_typer(data.app)
app.add_typer(admin.app)
app.add_typer(alarms.app, name="alarm")
app.add_typer(places.site_app, name="site")
app.add_typer(places.lake_app, name="lake")
app.add_typer(places.gate_app, name="gate")
app.add_typer(places.level_app, name="level")
app.add_typer(library.app, name="library")
app.add_typer(study.app)


@app.command()
def train(
    site: Site,
    target: Target,
    borrow: Borrow = False,
    add: Annotated[bool, typer.Option("--add", help="Keep the main forecast beside it.")] = False,
) -> None:
    """Train the 7- and 14-day forecasts, and put the new model to use."""
    from cli.printing import print_trained, progress_bar
    from workflows.home import open_home
    from workflows.training.train import train_site

    with progress_bar(f"Training {site}") as progress:
        trained = train_site(open_home(), site, target, progress, borrow=borrow, add=add)
    print_trained(site, trained)


@app.command()
def forecast(
    site: Site,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="Default: the latest day with data.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    target: Annotated[str, typer.Option(metavar="COLUMN", help="Default: the main forecast.")] = "",
) -> None:
    """Print the 7- and 14-day peak, with saved edits applied."""
    from cli.printing import print_forecast
    from workflows.forecast.summary import summarise_site
    from workflows.home import open_home

    print_forecast(summarise_site(open_home(), site, as_of, target), json)


@app.command()
def backtest(
    site: Site,
    target: Target,
    first_year: Annotated[int, typer.Option("--from", metavar="YEAR", min=1850, max=9000)],
    horizon: Annotated[int, typer.Option(help="7 or 14 days.")] = 7,
    csv: Annotated[bool, typer.Option("--csv", help="Print every day's forecast.")] = False,
    borrow: Borrow = False,
    scored: Annotated[
        bool, typer.Option("--scored", help="Print the days that are scored.")
    ] = False,
) -> None:
    """Refit once a year on earlier data only, and say how the forecasts did."""
    from cli.printing import print_days, print_track_record, progress_bar
    from workflows.home import open_home
    from workflows.training.backtest import backtest_site

    with progress_bar(f"Backtesting {site}") as progress:
        result = backtest_site(open_home(), site, target, horizon, first_year, progress, borrow)
    if scored:
        from workflows.forecast.track_record import scored_days_csv

        print(scored_days_csv(result.scored()), end="")
    elif csv:
        print_days(result)
    else:
        print_track_record(result)


@app.command()
def delay(
    site: Site,
    group: Annotated[str, typer.Argument(metavar="GROUP")],
    days: Annotated[str, typer.Argument(metavar="DAYS")],
) -> None:
    """Set how many days a group's results take to arrive, where files give no report date."""
    from workflows.data.lab_delays import set_delays
    from workflows.home import open_home

    set_delays(open_home(), site, {group: days})
    print(f"{site}: {group} results now count as known {days} days after sampling. Train again.")


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8050,
    shared: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Listen there, and ask everyone to sign in."),
    ] = None,
) -> None:
    """Serve the app, with a worker. An empty home gets simulated demo sites."""
    from cli.serve import serve_app

    serve_app(port, shared)


def main(arguments: list[str] | None = None) -> None:
    # Redirected output would be cp1252 on Windows, which has no ≥ and no Korean or Thai name.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        app(arguments, prog_name="bloomwheel")
    except BloomwheelError as error:
        sys.exit(f"{error} {error.by_command}".strip())
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)
