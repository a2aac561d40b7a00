"""Commands that give second opinions. Each stores its study, for the Study screen too."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cli.options import Site
from models.errors import BloomwheelError
from models.study.options import Grouping, Options, StudyKind

app = typer.Typer()

Table = Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV file with named columns.")]
Number = Annotated[int, typer.Argument(metavar="STUDY", help="A stored study's number.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Ignore = Annotated[str, typer.Option(metavar="A,B", help="Columns to leave out.")]
Keep = Annotated[str, typer.Option(metavar="A,B", help="Columns to use that would be left out.")]
Above = Annotated[float | None, typer.Option(metavar="N", help="Predict whether it is above N.")]
AboveMean = Annotated[bool, typer.Option("--above-mean", help="Or whether it is above its mean.")]
Raw = Annotated[bool, typer.Option("--raw-counts", help="Associate counts, not their logarithms.")]
Named = Annotated[str, typer.Option(metavar="COLUMN", help="Default: found by its name.")]


class SiteQuestion(StrEnum):
    PREDICTION = "prediction"
    MONITORING = "monitoring"
    COMMUNITY = "community"
    GROWTH = "growth"


@app.command("study")
def study(
    table: Table,
    outcome: Annotated[str, typer.Option(metavar="COLUMN", help="What to predict.")],
    ignore: Ignore = "",
    keep: Keep = "",
    above: Above = None,
    above_mean: AboveMean = False,
    lowest: Annotated[
        bool, typer.Option("--lowest", help="A low outcome is the good one.")
    ] = False,
    positive: Annotated[
        str, typer.Option("--class", metavar="VALUE", help="Which of two classes to predict.")
    ] = "",
    json: Json = False,
) -> None:
    """Compare models on a table of samples, and rank its measurements."""
    options = Options(
        outcome,
        ignore=_names(ignore),
        above_mean=above_mean,
        above=above,
        lowest=lowest,
        keep=_names(keep),
        positive=positive,
    )
    _run(table, StudyKind.PREDICTION, options, json)


@app.command("study-site")
def study_site(
    site: Site,
    kind: SiteQuestion = SiteQuestion.PREDICTION,
    target: Annotated[str, typer.Option(metavar="COLUMN", help="Default: the model's.")] = "",
    horizon: Annotated[int, typer.Option(help="7 or 14 days.")] = 7,
    above: Above = None,
    above_mean: AboveMean = False,
    group: Annotated[str, typer.Option(help="The data group that holds taxa.")] = "taxa",
    raw_counts: Raw = False,
    temperature: Named = "",
    light: Named = "",
    phosphorus: Named = "",
    json: Json = False,
) -> None:
    """Study a site's data, validated forward in time."""
    options = Options(
        target,
        above_mean=above_mean,
        above=above,
        horizon=horizon,
        group=group,
        raw_counts=raw_counts,
        temperature=temperature,
        light=light,
        phosphorus=phosphorus,
    )
    _run(site, StudyKind(kind), options, json)


@app.command("study-taxa")
def study_taxa(
    table: Table,
    ignore: Ignore = "",
    keep: Keep = "",
    taxa_in_rows: Annotated[
        bool, typer.Option("--taxa-in-rows", help="Samples are columns.")
    ] = False,
    raw_counts: Raw = False,
    against: Annotated[
        int | None, typer.Option(metavar="STUDY", help="Try the indicator taxa in this study.")
    ] = None,
    json: Json = False,
) -> None:
    """Find which taxa move together in a table of counts."""
    options = Options(
        ignore=_names(ignore),
        keep=_names(keep),
        taxa_in_rows=taxa_in_rows,
        raw_counts=raw_counts,
        earlier=against,
    )
    _run(table, StudyKind.COMMUNITY, options, json)


@app.command("study-growth")
def study_growth(
    table: Table,
    run: Named = "",
    time: Named = "",
    biomass: Named = "",
    substrate: Annotated[
        str, typer.Option(metavar="COLUMN", help="Default: the first that is used up.")
    ] = "",
    strain: Named = "",
    ignore: Ignore = "",
    keep: Keep = "",
    json: Json = False,
) -> None:
    """Fit the growth model to batch cultures. Columns that rise are products."""
    options = Options(
        ignore=_names(ignore),
        run=run,
        time=time,
        biomass=biomass,
        substrate=substrate,
        strain=strain,
        keep=_names(keep),
    )
    _run(table, StudyKind.GROWTH, options, json)


@app.command("study-score")
def study_score(number: Number, table: Table, json: Json = False) -> None:
    """Score a table of new rows, such as compounds, with a stored study."""
    from cli.printing import progress_bar
    from cli.study_printing import print_study
    from workflows.data.files.file_import import file_at
    from workflows.home import open_home
    from workflows.study.start import run_now
    from workflows.study.stored import Subject, open_study

    home, rows = open_home(), file_at(table).content
    earlier = open_study(home, number)[0]
    subject, options = (
        Subject(earlier.site, earlier.table_id),
        Options(earlier=number, file=table.name),
    )
    with progress_bar(f"Scoring {table.name}") as progress:
        scoring = run_now(home, subject, StudyKind.SCORING, options, progress, rows)
    print_study(home, scoring, json)


@app.command("study-offer")
def study_offer(number: Number, grouping: Grouping = Grouping.HIERARCHICAL) -> None:
    """Give a site's forecast the indicator taxa of a community study, as a new data group."""
    from workflows.home import open_home
    from workflows.study.indicator_offer import offer_indicators

    print(offer_indicators(open_home(), number, grouping))


@app.command("studies")
def studies(
    number: Annotated[int | None, typer.Argument(metavar="[STUDY]")] = None,
    csv: Annotated[str, typer.Option(metavar="ANSWER", help="Print one answer's numbers.")] = "",
    json: Json = False,
) -> None:
    """List the stored studies, or print one."""
    from cli.study_printing import print_csv, print_studies, print_study
    from workflows.home import open_home
    from workflows.study.stored import Subject, finished, open_study, sheet_of
    from workflows.study.tables import all_tables

    home = open_home()
    if number is None and csv:
        raise BloomwheelError(f"Say which study, as in: bloomwheel studies 1 --csv {csv}")
    if number is None:
        print_studies(finished(home, Subject()), all_tables(home), json)
    elif csv:
        print_csv(sheet_of(open_study(home, number)[1], csv))
    else:
        print_study(home, number, json)


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _run(source: Path | str, kind: StudyKind, options: Options, json: bool) -> None:
    """Run a study, and print it. `source` is a table's file or a site's name."""
    from cli.printing import progress_bar
    from cli.study_printing import print_study
    from workflows.data.files.file_import import file_at
    from workflows.home import open_home
    from workflows.study.start import run_now
    from workflows.study.stored import Subject
    from workflows.study.tables import add_table

    home = open_home()
    if isinstance(source, Path):
        subject = add_table(home, source.name, file_at(source).content)
    else:
        subject = Subject(source)
    with progress_bar(f"Studying {source}") as progress:
        number = run_now(home, subject, kind, options, progress)
    print_study(home, number, json)
