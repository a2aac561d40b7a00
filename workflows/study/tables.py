"""Take in, list and delete tables of samples."""

from typing import TYPE_CHECKING

from models.errors import BloomwheelError, NotFoundError
from store.database import writing
from store.study import sample_tables, studies
from store.study.sample_tables import SampleTable as SampleTable
from workflows import jobs
from workflows.home import Home
from workflows.study.stored import MAX_NUMBER, Subject, studies_of

if TYPE_CHECKING:
    from models.study.problems.samples import Samples

_LONGEST_NAME = 120


def samples_in(name: str, content: bytes) -> Samples:
    # This brings pandas, which showing a study does not need.
    from ingest.tables.sample_table import read_samples

    try:
        return read_samples(content)
    except BloomwheelError as error:
        raise BloomwheelError(f"Cannot read {name}. {error}") from error


def printable(file_name: str) -> str:
    return "".join(filter(str.isprintable, file_name))[:_LONGEST_NAME]


def add_table(home: Home, name: str, content: bytes) -> Subject:
    name = printable(name)
    samples = samples_in(name, content)
    headings = [column.name for column in samples.columns]
    with writing(home.engine) as db:
        table_id = sample_tables.add_table(db, name, content, len(samples.lines), headings)
    return Subject(table_id=table_id)


def all_tables(home: Home) -> list[SampleTable]:
    with home.engine.connect() as db:
        return sample_tables.all_tables(db)


def table_by_id(home: Home, table_id: int | None) -> SampleTable:
    with home.engine.connect() as db:
        table = None
        if table_id and table_id <= MAX_NUMBER:
            table = sample_tables.find_table(db, table_id)
    if table:
        return table
    raise NotFoundError(f"There is no table {table_id}. It may have been deleted.")


def samples_of(home: Home, table_id: int | None) -> Samples:
    table = table_by_id(home, table_id)
    with home.engine.connect() as db:
        return samples_in(table.name, sample_tables.content_of(db, table.id))


def delete_table(home: Home, table_id: int) -> None:
    """Delete a table with its studies, and stopping any that is under way."""
    table = table_by_id(home, table_id)
    for study in studies_of(home, Subject(table_id=table.id)):
        if study.job_id:
            jobs.cancel(home, study.job_id)
    with writing(home.engine) as db:
        for study in studies.studies_of(db, None, table.id):
            studies.remove_study(db, study.number)
        sample_tables.remove_table(db, table.id)
