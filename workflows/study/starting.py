"""Start a study, in the worker or in this process."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from models.errors import BloomwheelError, ConflictError
from models.study.options import Kind, Options
from models.study.steps import Progress
from store import studies
from store.database import writing
from workflows import jobs
from workflows.home import Home, require_site
from workflows.study.stored import Subject, latest_attempt
from workflows.study.tables import table_by_id


def start(
    home: Home, subject: Subject, kind: Kind, options: Options, new_rows: bytes | None = None
) -> int:
    """A site or a table has one study under way at a time, which leaves the worker room."""
    if (attempt := latest_attempt(home, subject)) and attempt[1].is_open:
        raise ConflictError("Another study of these data is under way. Wait, or cancel it.")
    with _recorded(home, subject, kind, options, new_rows) as number:
        job = jobs.submit(home, "study", subject.site, number=number)
    with writing(home.engine) as db:
        studies.set_job(db, number, job.id)
    return number


def run_now(
    home: Home,
    subject: Subject,
    kind: Kind,
    options: Options,
    progress: Progress,
    new_rows: bytes | None = None,
) -> int:
    from workflows.study.running import study_job

    with _recorded(home, subject, kind, options, new_rows) as number:
        study_job(home, progress, number)
    return number


@contextmanager
def _recorded(
    home: Home, subject: Subject, kind: Kind, options: Options, new_rows: bytes | None
) -> Iterator[int]:
    """The new study's number. It is taken back if the block fails."""
    if options.above is not None and (options.above_mean or not math.isfinite(options.above)):
        raise BloomwheelError("Split the outcome either at one number or at its mean.")
    if subject.site and kind is Kind.SCORING:
        raise BloomwheelError("Only a study of a table can score new rows.")
    table_id = None if subject.site else table_by_id(home, subject.table_id).id
    with writing(home.engine) as db:
        site_id = require_site(db, subject.site).id if subject.site else None
        number = studies.add_study(db, site_id, table_id, kind, options, new_rows)
    try:
        yield number
    except BaseException:
        with writing(home.engine) as db:
            studies.remove_study(db, number)
        raise
