"""Start a study, in the worker or in this process."""

import math

from models.errors import BloomwheelError, ConflictError
from models.progress import Progress
from models.study.options import Options, StudyKind
from store.database import writing
from store.jobs import open_jobs
from store.study import studies
from workflows import jobs
from workflows.home import Home
from workflows.sites import require_site
from workflows.study.stored import Subject
from workflows.study.tables import table_by_id


def start(
    home: Home, subject: Subject, kind: StudyKind, options: Options, new_rows: bytes | None = None
) -> None:
    """Start a study in the worker.

    A site or a table has one study under way at a time, which leaves the worker room.
    """
    _check(home, subject, kind, options)
    with writing(home.engine) as db:
        under_way = {job.id for job in open_jobs(db)}
        if any(
            study.job_id in under_way
            for study in studies.studies_of(db, subject.site, subject.table_id)
        ):
            raise ConflictError("Another study of these data is under way. Wait, or cancel it.")
        site_id = require_site(db, subject.site).id if subject.site else None
        number = studies.add_study(db, site_id, subject.table_id, kind, options, new_rows)
        job = jobs.add(db, "study", site_id, {"number": number})
        studies.set_job(db, number, job.id)


def run_now(
    home: Home,
    subject: Subject,
    kind: StudyKind,
    options: Options,
    progress: Progress,
    new_rows: bytes | None = None,
) -> int:
    """Run a study, and return its number. One that fails is not kept."""
    from workflows.study.run import study_job

    _check(home, subject, kind, options)
    with writing(home.engine) as db:
        site_id = require_site(db, subject.site).id if subject.site else None
        number = studies.add_study(db, site_id, subject.table_id, kind, options, new_rows)
    try:
        study_job(home, progress, number)
    except BaseException:
        with writing(home.engine) as db:
            studies.remove_study(db, number)
        raise
    return number


def _check(home: Home, subject: Subject, kind: StudyKind, options: Options) -> None:
    if options.above is not None and (options.above_mean or not math.isfinite(options.above)):
        raise BloomwheelError("Split the outcome either at one number or at its mean.")
    if not subject.site and kind is StudyKind.MONITORING:
        raise BloomwheelError("Only a site has monitoring to study.")
    if not subject.site:
        table_by_id(home, subject.table_id)
    elif kind is StudyKind.SCORING:
        raise BloomwheelError("Only a study of a table can score new rows.")
