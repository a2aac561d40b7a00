"""Compute a study and store what it found. Only the worker and the commands import this."""

import warnings

import numpy as np
from sklearn import config_context
from threadpoolctl import threadpool_limits

from models.errors import NotFoundError
from models.progress import WHOLE, Progress, stage
from store.database import writing
from store.study import studies
from workflows.home import Home
from workflows.study.of_sites import study_site
from workflows.study.of_tables import study_table


def study_job(home: Home, progress: Progress, number: int) -> str:
    with home.engine.connect() as db:
        study = studies.find_study(db, number)
    if study is None:
        raise NotFoundError("The study was deleted before it could run.")
    # Among thousands of small fits, some stop short or meet a constant column. Their held-out
    # score already shows it, and checking each one's arguments would take longer than fitting.
    with (
        threadpool_limits(1),
        config_context(skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        if study.site:
            report, attachment = study_site(home, study.site, study, stage(progress, 0, 0.99)), None
        else:
            report, attachment = study_table(home, study, stage(progress, 0, 0.99))
    progress(WHOLE, WHOLE)
    with writing(home.engine) as db:
        studies.finish(db, number, report, attachment)
    return f"Study {number} is ready."
