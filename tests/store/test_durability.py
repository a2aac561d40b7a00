"""Real processes, killed for real, and a disk that is really full."""

import shutil
import subprocess
import sys
import textwrap
import threading
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import MetaData, select

from models.errors import BloomwheelError
from models.forecast.edits import Address, Edit
from store.database import HEAD
from tests.lakes import LAST_DAY, TARGET, files_of
from tests.servers import BLOOMWHEEL, ROOT, environment
from tests.services import IS_ROOT, require, wait_for
from tests.workflows.forecast.test_edits import save
from workflows import jobs
from workflows.admin.backups import back_up, restore
from workflows.admin.health import health_of
from workflows.forecast.summary import summarise_site
from workflows.home import open_home
from workflows.issued.issue import issue
from workflows.schedule import job_runner
from workflows.settings import Settings
from workflows.sites import site_names
from workflows.training import review

WORK = {
    "import": "import_files(home, 'pond', files_of(LAST_DAY), Choices())",
    "training": "train_site(home, 'lake', TARGET, lambda *_: None)",
    "save": "save(home, Edit(0.0, Address(7, 0)))",
}
# Stops once everything is written but nothing is committed, so that the kill lands there.
PRELUDE = textwrap.dedent("""
    import sys, time
    from sqlalchemy import event
    from tests.workflows.forecast.test_edits import *
    from workflows.home import open_home
    home = open_home()
    event.listen(home.engine, "commit", lambda _: (print("ready", flush=True), time.sleep(60)))
""")


def tables_of(home):
    schema = MetaData()
    with home.engine.connect() as db:
        schema.reflect(db)
        return {
            name: db.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in schema.tables.items()
        }


def settings_of(home, backend):
    return environment(home.settings.home, **backend)


@pytest.mark.both_backends
@pytest.mark.parametrize("work", WORK)
def test_a_killed_process_leaves_nothing_half_stored(home, backend, work):
    before = tables_of(home)
    command = [sys.executable, "-c", PRELUDE + WORK[work]]
    with subprocess.Popen(
        command, cwd=ROOT, env=settings_of(home, backend), stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().strip() == b"ready"
        process.kill()
    assert tables_of(home) == before
    assert save(home, Edit(0.0, Address(7, 1))).revision == 1


@pytest.mark.both_backends
def test_a_training_whose_worker_is_killed_runs_again(home, backend, monkeypatch):
    def worker():
        return subprocess.Popen([*BLOOMWHEEL, "worker"], cwd=ROOT, env=settings_of(home, backend))

    job = review.start_training(home, "lake", TARGET, "")
    with worker() as first:
        wait_for(lambda: jobs.job_by_id(home, job.id).state == "running")
        first.kill()
    assert review.models_of(home, "lake").waiting is None
    monkeypatch.setattr(job_runner, "SILENT_AFTER", timedelta(0))
    job_runner.recover(home)
    with worker() as second:
        try:
            wait_for(lambda: not jobs.job_by_id(home, job.id).is_open)
        finally:
            second.kill()
    assert (jobs.job_by_id(home, job.id).state, health_of(home).worker) == ("done", "ok")
    assert review.models_of(home, "lake").waiting.number == 2


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", disk]
    require(IS_ROOT and subprocess.run(mount).returncode == 0, "the right to mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_gives_a_message_and_loses_nothing(stocked_folder, small_disk, tmp_path):
    home = open_home(Settings(home=shutil.copytree(stocked_folder, small_disk / "home")))
    before, filler = tables_of(home), small_disk / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - 8192))
    files = [tmp_path / file.name for file in files_of(LAST_DAY)]
    for path, file in zip(files, files_of(LAST_DAY), strict=True):
        path.write_bytes(file.content)
    for line in (
        ["import", "pond", *files],
        ["train", "lake", "--target", TARGET],
        ["backup", small_disk / "copy"],
    ):
        done = subprocess.run(
            [*BLOOMWHEEL, *line],
            cwd=ROOT,
            env=settings_of(home, {}),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 1
        assert "full" in done.stderr
        assert "Traceback" not in done.stderr
    assert tables_of(home) == before
    assert not (small_disk / "copy").exists()
    filler.unlink()
    assert save(home, Edit(0.0, Address(7, 1))).revision == 1
    home.engine.dispose()


@pytest.mark.both_backends
def test_a_backup_made_during_writes_restores_to_the_same_forecasts_and_records(home, tmp_path):
    save(home, Edit(0.0, Address(7, 0)))
    issue(home, "lake", "Operator")
    writer = threading.Thread(
        target=lambda: [save(home, Edit(1.0, Address(7, 1))) for _ in range(20)]
    )
    writer.start()
    back_up(home, tmp_path / "during", overwrite=False)
    writer.join()
    back_up(home, tmp_path / "after", overwrite=False)

    fresh = open_home(Settings(home=tmp_path / "fresh"))
    restore(fresh, tmp_path / "during", replace=False)
    assert summarise_site(fresh, "lake", None) == summarise_site(home, "lake", None)
    with pytest.raises(BloomwheelError, match="already holds data"):
        restore(fresh, tmp_path / "after", replace=False)
    assert restore(fresh, tmp_path / "after", replace=True).exists()
    assert tables_of(fresh) == tables_of(home)
    with pytest.raises(BloomwheelError, match="exists"):
        back_up(home, tmp_path / "after", overwrite=False)


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b"date,x"])
def test_a_damaged_backup_is_refused(home, tmp_path, damage):
    file = tmp_path / "backup"
    back_up(home, file, overwrite=False)
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(BloomwheelError, match="not a whole Bloomwheel backup"):
        restore(home, file, replace=True)
    assert site_names(home) == ["lake"]


@pytest.mark.both_backends
def test_processes_that_start_together_migrate_once_and_back_up_first(home, backend, tmp_path):
    migrations = shutil.copytree(Path(ROOT, "store/migrations"), tmp_path / "migrations")
    (migrations / "versions/9000_later.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{HEAD}'\n"
        "def upgrade(): op.execute('CREATE TABLE later (x INTEGER)')\n"
    )
    script = (
        f"import store.database as d; d.HEAD, d.MIGRATIONS = '9000', {str(migrations)!r}\n"
        "from workflows.home import open_home; open_home()"
    )
    options = {"cwd": ROOT, "env": settings_of(home, backend)}
    starts = [subprocess.Popen([sys.executable, "-c", script], **options) for _ in range(4)]
    assert [each.wait() for each in starts] == [0] * 4
    assert tables_of(home)["later"] == []
    (kept,) = home.settings.home.glob("before-upgrade-*")
    fresh = open_home(Settings(home=tmp_path / "fresh"))
    restore(fresh, kept, replace=False)
    assert site_names(fresh) == ["lake"]
