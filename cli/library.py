"""Commands for the library of models."""

from pathlib import Path
from typing import Annotated

import typer

from cli.files import write_new
from cli.options import Site

app = typer.Typer(help="Share models between sites and utilities.", no_args_is_help=True)
File = Annotated[Path, typer.Argument(metavar="FILE")]
Name = Annotated[str, typer.Argument(metavar="NAME")]
Forecast = Annotated[str, typer.Option(metavar="COLUMN", help="Default: the main forecast.")]
Fact = Annotated[str | None, typer.Option(metavar="NUMBER")]


@app.command("list")
def list_() -> None:
    """List every trained site and model file."""
    from models.days import to_date
    from workflows.home import open_home
    from workflows.library.catalogue import catalogue

    for entry in catalogue(open_home()):
        source = "file" if entry.has_samples else "file, samples withheld"
        print(
            f"{entry.name} ({'site' if entry.site else source}): {entry.target_title}, "
            f"{entry.profile.traits.samples:,} samples to {to_date(entry.last_day)}"
            + (entry.credit and f". Comes with Bloomwheel. {entry.credit}")
        )


@app.command()
def profile(
    site: Site,
    kind: Annotated[
        str | None, typer.Option("--type", help="reservoir, lake, river, pond or estuary.")
    ] = None,
    depth_m: Fact = None,
    area_km2: Fact = None,
    residence_days: Fact = None,
    latitude: Fact = None,
) -> None:
    """Print a site's profile, after setting any facts given. An empty text clears one."""
    from models.library.profile_words import described
    from workflows.home import open_home
    from workflows.library.profiles import set_facts, site_library

    home = open_home()
    given = {
        "waterbody": kind,
        "depth_m": depth_m,
        "area_km2": area_km2,
        "residence_days": residence_days,
        "latitude": latitude,
    }
    set_facts(home, site, {fact: text for fact, text in given.items() if text is not None})
    found = site_library(home, site).profile
    headings = ("Type", "Mean depth, m", "Area, km²", "Residence time, days", "Latitude")
    for heading, fact in zip(headings, given, strict=True):
        value = getattr(found.facts, fact)
        print(f"{heading}: {'not said' if value is None else value}")
    for heading, text in described(found).items():
        print(f"{heading}: {text or 'not known yet'}")


@app.command()
def match(site: Site, top: Annotated[int, typer.Option(min=1)] = 10, target: Forecast = "") -> None:
    """Rank the donors for a site, and say why each matches."""
    from workflows.home import open_home
    from workflows.library.profiles import site_library

    donors = site_library(open_home(), site, target).donors
    for donor in donors[:top]:
        entry, found = donor.entry, donor.match
        print(f"{found.score:.0%} {entry.name}{' (simulated data)' if entry.simulated else ''}")
        for heading, reasons in ("Alike", found.alike), ("Unlike", found.unlike):
            if reasons:
                print(f"    {heading}: {', '.join(reasons)}")
        if found.shift_days:
            print("    In the other hemisphere, so its seasons are shifted by half a year")


@app.command()
def export(
    site: Site,
    file: File,
    with_samples: Annotated[
        bool, typer.Option("--with-samples", help="Include the target's dated samples.")
    ] = False,
    target: Forecast = "",
) -> None:
    """Write a site's model to a new file, for another utility to import."""
    from workflows.home import open_home
    from workflows.library.catalogue import export_model

    write_new(file, export_model(open_home(), site, with_samples, target))
    print(f"Wrote {file}, {'with' if with_samples else 'without'} the training samples.")


@app.command("import")
def import_(
    file: File, name: Annotated[str, typer.Option(help="Default: the name in the file.")] = ""
) -> None:
    """Add a model file to the library."""
    from models.library.model_file import MAX_BYTES
    from workflows.data.files.file_import import file_at
    from workflows.home import open_home
    from workflows.library.catalogue import import_model

    entry = import_model(open_home(), file_at(file, MAX_BYTES).content, name)
    print(f"{entry.name} is now in the library.")


@app.command()
def remove(name: Name) -> None:
    """Take an imported model file out of the library."""
    from workflows.home import open_home
    from workflows.library.catalogue import remove_model

    remove_model(open_home(), name)
    print(f"Removed {name}. Models that borrow from it keep it until they are trained again.")


@app.command("add-ensembles")
def add_ensembles(
    site: Site,
    file: Annotated[Path, typer.Argument(metavar="SKOPS_FILE")],
    table: Annotated[Path, typer.Argument(metavar="TABLE")],
    outcome: Annotated[str, typer.Option(metavar="COLUMN", help="What they were fitted to.")],
    horizon: Annotated[int, typer.Option(help="7 or 14 days.")] = 7,
    scale: Annotated[str, typer.Option(help="value, or log for log10(value + 1).")] = "value",
    target: Forecast = "",
) -> None:
    """Offer your own fitted AdaBoostRegressors as branches of a site's model."""
    from cli.printing import progress_bar
    from models.library.skops_file import MAX_BYTES
    from workflows.data.files.file_import import file_at
    from workflows.home import open_home
    from workflows.library import uploaded_ensembles
    from workflows.training import review
    from workflows.training.train import borrow_for_review

    home = open_home()
    skops = file_at(file, MAX_BYTES).content
    training_table = file_at(table, uploaded_ensembles.MAX_TABLE_BYTES).content
    names = uploaded_ensembles.add_ensembles(
        home, site, file.stem, skops, training_table, outcome, horizon, scale, target
    )
    with progress_bar(f"Training {site}") as progress:
        target, donors, uploads = review.with_uploads(home, site, names, target)
        message = borrow_for_review(home, progress, site, target, donors, uploads)
    print(f"{message} Open the site's Setup to see the branches on the wheel.")
