"""Working a variable out afresh, as an undo does, against importing one file after another."""

from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from models.import_choices import Choices
from store.data import imports, records
from workflows.data import stored_values
from workflows.data.files.file_import import File, import_files
from workflows.data.import_effect import typed_imports
from workflows.data.import_log import undo_import
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.sites import read_site

DAYS = st.sampled_from(["2024-07-01", "2024-07-02", "2024-07-03"])
VALUES = st.sampled_from(["7", "8", "8.5"])
TIMES = st.lists(st.sampled_from(["00:00", "09:00", "09:30", "15:00"]), min_size=1, unique=True)
LOGGED = st.sampled_from([[f"{hour + start:02}:00" for hour in range(12)] for start in (0, 12)])
FILES = st.dictionaries(DAYS, st.tuples(TIMES | LOGGED, VALUES), min_size=1)
TYPED = st.tuples(DAYS, VALUES)


def take(home, site, step):
    if isinstance(step, tuple):
        return enter_readings(home, site, [TypedReading("probe", *step)])
    rows = [f"{day} {at},{value}\n" for day, (times, value) in step.items() for at in times]
    file = File("probe.csv", "".join(["time,probe\n", *sorted(rows)]).encode())
    return import_files(home, site, [file], Choices())[0]


def test_working_out_afresh_gives_what_the_imports_stored_one_by_one(empty_home):
    sites = (f"pond {number}" for number in count())

    @settings(max_examples=30)
    @given(FILES, st.lists(FILES | TYPED, min_size=2, max_size=5))
    def check(first, later):
        name = next(sites)
        for step in first, *later:
            take(empty_home, name, step)
        with read_site(empty_home, name) as (db, site):
            ((variable, key),) = records.variables_of(db, site).items()
            afresh = stored_values.from_contributions(
                variable, imports.contributions_to(db, key), typed_imports(db, site)
            )
            history = records.histories_of(db, site)[variable]
            results = records.results_of(db, site, "probe").get(variable, afresh.results[:0])
        assert afresh.history.values.tolist() == history.values.tolist()
        assert afresh.history.columns == history.columns
        assert afresh.results.tolist() == results.tolist()

    check()


def test_an_undo_passes_over_the_history_once_however_many_daily_imports(empty_home, monkeypatch):
    done = [take(empty_home, "pond", {f"2024-07-{d:02}": (["09:00"], "7")}) for d in range(1, 21)]
    passes, add = [], stored_values.with_contribution
    monkeypatch.setattr(stored_values, "with_contribution", lambda *a: passes.append(a) or add(*a))
    undo_import(empty_home, "pond", done[5].id)
    with read_site(empty_home, "pond") as (db, site):
        assert (len(passes), len(records.load_record(db, site)["probe"].value)) == (1, 19)
