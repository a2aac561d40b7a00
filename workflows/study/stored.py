"""Read stored studies. This needs none of the libraries that compute them."""

from dataclasses import dataclass

from models import words
from models.days import local_day
from models.errors import NotFoundError
from models.study.options import StudyKind
from models.study.report import Report, ResultTable
from store.forecast import versions
from store.jobs import Job
from store.study import sample_tables, studies
from store.study.studies import Study as Study
from workflows.home import Home
from workflows.jobs import job_by_id
from workflows.sites import read_site, require_site

MAX_NUMBER = 2**31 - 1


@dataclass(frozen=True)
class Subject:
    """What a study is of: a site, or else a table."""

    site: str | None = None
    table_id: int | None = None

    def holds(self, study: Study) -> bool:
        return (study.site, study.table_id) == (self.site, self.table_id)


def studies_of(home: Home, subject: Subject) -> list[Study]:
    with home.engine.connect() as db:
        if subject.site:
            require_site(db, subject.site)
        return studies.studies_of(db, subject.site, subject.table_id)


def finished(home: Home, subject: Subject, kind: StudyKind | None = None) -> list[Study]:
    return [
        study for study in studies_of(home, subject) if study.about and kind in (None, study.kind)
    ]


def answers_monitoring(home: Home, study: Study) -> bool:
    """Return whether a study says which monitoring pays.

    A site's prediction study does too, unless the first release made it.
    """
    if study.kind is StudyKind.PREDICTION:
        return "half_rate" in open_study(home, study.number)[1].figures
    return study.kind is StudyKind.MONITORING


def latest_attempt(home: Home, subject: Subject) -> tuple[Study, Job] | None:
    """Return the newest study that was given to the worker."""
    for study in studies_of(home, subject):
        if study.job_id:
            return study, job_by_id(home, study.job_id)
    return None


def open_study(home: Home, number: int, subject: Subject | None = None) -> tuple[Study, Report]:
    with home.engine.connect() as db:
        study = studies.find_study(db, number) if 0 < number <= MAX_NUMBER else None
        report = study and studies.report_of(db, number)
    if not study or not report or (subject and not subject.holds(study)):
        raise NotFoundError(f"There is no finished study {number} here.")
    return study, report


@dataclass(frozen=True)
class StudySource:
    """What a stored study was made from."""

    name: str  # of the site, or of the file or files
    changes: list[str]  # reasons why its answers may no longer hold


def source_of(home: Home, study: Study, report: Report) -> StudySource:
    changes = []
    if not report.findings and study.kind is not StudyKind.SCORING:
        changes.append("An earlier release made this study, and did not test it against chance.")
    if study.site:
        with read_site(home, study.site) as (db, site):
            in_use = [version.number for version in versions.current_versions(db, site)]
        if report.record_stamp not in ("", site.record_stamp):
            changes.append("The site’s data have changed since this study.")
        if report.model not in (0, *in_use):
            changes.append(f"This study is of model {report.model}, which is no longer in use.")
        return StudySource(study.site, changes)
    with home.engine.connect() as db:
        tables = sample_tables.all_tables(db)
    own = next(table for table in tables if table.id == study.table_id)
    if newer := [table for table in tables if table.name == own.name and table.id > own.id]:
        changes.append(
            f"The data have changed since this study: a different {own.name} was uploaded on "
            f"{words.day_name(local_day(newer[0].added_at))}."
        )
    if study.kind is StudyKind.SCORING:
        rows = study.options.file or "new rows"
        return StudySource(
            f"{rows}, scored with study {study.options.earlier} of {own.name}", changes
        )
    return StudySource(own.name, changes)


def sheet_of(report: Report, key: str) -> ResultTable:
    sheets = {answer.key: answer.sheet for answer in report.answers}
    if key not in sheets:
        raise NotFoundError(f'It has no answer "{key}". Choose from {words.listed([*sheets], 12)}.')
    return sheets[key]
