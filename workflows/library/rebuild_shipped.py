"""Fit the model files that come with Bloomwheel again, from a folder of their public records.

python -m workflows.library.rebuild_shipped FOLDER
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from pydantic import SecretStr

from models.days import today
from models.errors import BloomwheelError
from models.import_choices import Choices
from models.library.model_file import write_donor
from store.data import records
from store.shipped_library import public_records
from workflows.data.files.file_import import File, import_files
from workflows.forecast.targets import find_target
from workflows.home import open_home
from workflows.library.catalogue import site_donor
from workflows.settings import Settings
from workflows.sites import read_site


def rebuild(folder: Path) -> None:
    """Write a model file for each public record. None holds a sample."""
    with tempfile.TemporaryDirectory() as scratch:
        home = open_home(Settings(home=Path(scratch), database_url=SecretStr("")))
        for record in public_records():
            file = folder / record.file
            import_files(home, record.name, [File(file.name, file.read_bytes())], Choices())
            with read_site(home, record.name) as (db, site):
                own = records.load_record(db, site)
                target = find_target(own, record.target)
                until = min(int(own[target].sampled[-1]) + 15, today())
                donor = site_donor(db, site, target, until, {})
            if not (donor and donor.snapshots):
                raise BloomwheelError(f"{file} has too few samples to lend.")
            content = write_donor(replace(donor, facts=record.facts), with_samples=False)
            record.model_file.write_bytes(content)
        home.engine.dispose()


if __name__ == "__main__":
    rebuild(Path(sys.argv[1]))
