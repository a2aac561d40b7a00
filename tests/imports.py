"""Small files in, and what is then stored."""

import csv
import io

from ingest.formats.detection import ParsedFile
from ingest.tables.reader import read_parsed, require_readable
from ingest.values.batches import understand
from models.daily_values import as_tuples
from models.days import to_date
from models.import_choices import Choices, ImportQuestion
from workflows.data.export import site_csv
from workflows.data.files.file_import import File, import_files

DAY = "2024-07-15"


def read_table(content, choices):
    """Return the readings that `bloomwheel read` would list."""
    readings = read_parsed(ParsedFile(content), choices)
    require_readable(readings)
    return readings


def understood(text, **options):
    choices, content = Choices(**options), text.encode() if isinstance(text, str) else text
    proposal = understand(read_parsed(ParsedFile(content), choices), "export.csv", choices, [])
    if proposal.questions:
        raise ImportQuestion(*proposal.questions)
    return proposal


def results(text, day=DAY, **options):
    """What a new site would hold for the day, by variable: "<0.3" or "8.2"."""
    return {
        batch.variable.name: f"{value.qualifier}{value.value:.6g}"
        for batch in understood(text, **options).batches
        for value in as_tuples(batch.contribution.values)
        if str(to_date(value.sampled)) == day
    }


def take(home, content, name="export.csv", site="pond", **options):
    file = File(name, content.encode() if isinstance(content, str) else content)
    return import_files(home, site, [file], Choices(**options))[0]


def held(home, day=DAY, site="pond"):
    """What the site holds for the day, by label."""
    rows = csv.DictReader(io.StringIO(site_csv(home, site)))
    return {
        row["variable"]: f"{row['qualifier']}{float(row['value']):.6g}"
        for row in rows
        if row["date"] == day
    }
