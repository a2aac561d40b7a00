import pytest

from ingest.tables.sample_table import read_samples
from models.progress import ignore_progress
from models.study.options import Options
from models.study.problems.table_problem import plan_table, problem_of
from tests.samples import csv_of


@pytest.fixture
def problem_from():
    def build(table, outcome, **options):
        plan = plan_table(read_samples(csv_of(table)), Options(outcome, **options))
        return problem_of(plan, ignore_progress)

    return build
