import subprocess
from contextlib import ExitStack

import pytest

from components.application import create_server
from store.database import writing
from store.schema import sites
from tests.lakes import LAST_DAY, TARGET
from tests.servers import BLOOMWHEEL, ROOT, environment
from tests.services import wait_for
from tests.workflows.alerts.test_decide_status import add
from workflows import jobs
from workflows.schedule import daily_run, job_runner
from workflows.training import review, train

# A worker whose jobs each print their number, and wait until both workers have had one.
WORKER = """
import os, pathlib, time
from workflows.schedule import job_runner

def handle(home, progress, number, folder):
    os.write(1, b"%d " % number)
    pathlib.Path(folder, str(os.getpid())).touch()
    while len(os.listdir(folder)) < 2:
        time.sleep(0.02)
    return "Done."

job_runner._handler = lambda kind: handle
"""


@pytest.mark.both_backends
def test_several_workers_share_the_jobs_and_run_each_once(empty_home, backend, tmp_path):
    (folder := tmp_path / "workers").mkdir()
    with writing(empty_home.engine) as db:
        added = [jobs.add(db, "any", None, {"number": n, "folder": str(folder)}) for n in range(60)]
    command = [*BLOOMWHEEL[:2], WORKER + BLOOMWHEEL[2], "worker"]
    options = {"cwd": ROOT, "env": environment(empty_home.settings.home, **backend)}
    with ExitStack() as stack:
        workers = [subprocess.Popen(command, stdout=subprocess.PIPE, **options) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.terminate)
        wait_for(lambda: all(jobs.job_by_id(empty_home, job.id).state == "done" for job in added))
    shares = [list(map(int, worker.communicate(timeout=20)[0].split())) for worker in workers]
    assert all(shares)
    assert sorted(shares[0] + shares[1]) == list(range(60))


def remove_demo_sites_during(module, step, home, monkeypatch):
    """Add a demo site, which is removed once that step has run. Return a client of the app."""
    really = getattr(module, step)

    def step_and_remove(*arguments):
        outcome = really(*arguments)
        assert client.post("/remove-demo-sites").status_code == 303
        return outcome

    add(home, "demo", "algae.csv", TARGET, LAST_DAY, 5)
    with writing(home.engine) as db:
        db.execute(sites.update().filter_by(name="demo").values(simulated=True))
    client = create_server(home.settings, single_user=True).test_client()
    monkeypatch.setattr(module, step, step_and_remove)
    return client


def test_the_daily_run_goes_on_when_the_demo_sites_are_removed(home, monkeypatch, set_today):
    set_today(LAST_DAY)
    client = remove_demo_sites_during(daily_run, "fetch_feeds", home, monkeypatch)
    job = jobs.submit(home, "daily", None)
    job_runner.run_waiting(home)
    assert jobs.job_by_id(home, job.id).message == "The daily run is done."
    assert [site["site"] for site in client.get("/api/sites").json] == ["lake"]
    assert len(client.get("/api/sites/lake/history").json) == 1


def test_a_training_goes_on_when_the_demo_sites_are_removed(home, monkeypatch):
    client = remove_demo_sites_during(train, "train_on", home, monkeypatch)
    review.start_training(home, "lake", TARGET, "Operator")
    job_runner.run_waiting(home)
    assert [site["site"] for site in client.get("/api/sites").json] == ["lake"]
    assert review.models_of(home, "lake").waiting.number == 2
