"""Commands that keep the service running: the daily run, users, backups and audits."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cli.files import write_new
from cli.options import Site
from models.errors import BloomwheelError
from models.user_roles import Role

app, users = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(users, name="user", help="Manage who can sign in.")
File = Annotated[Path, typer.Argument(metavar="FILE")]
Name = Annotated[str, typer.Argument(metavar="NAME")]


@app.command()
def daily() -> None:
    """Take in new data, issue forecasts, retrain when due, and notify of changes."""
    from cli.printing import progress_bar
    from workflows.home import open_home
    from workflows.schedule.daily_run import run_daily

    with progress_bar("The daily run") as progress:
        reports = run_daily(open_home(), progress)
    for report in reports:
        print(f"{report.site}: {'; '.join(report.done) or 'nothing new'}")
    if faults := [f"{each.site}: {fault}" for each in reports for fault in each.faults]:
        raise BloomwheelError("\n".join(faults))


@app.command()
def worker() -> None:
    """Run background jobs and the daily schedule. `serve` starts a worker of its own."""
    from workflows.home import open_home
    from workflows.schedule.worker import work

    work(open_home())


@app.command()
def audit(
    site: Site,
    file: File,
    first: Annotated[str, typer.Option("--from", metavar="DATE")] = "",
    last: Annotated[str, typer.Option("--to", metavar="DATE")] = "",
) -> None:
    """Write a zip of the issued forecasts, their inputs, edits and decisions."""
    from components.pages.audit_export import audit_zip
    from workflows.home import open_home
    from workflows.issued.history import period

    write_new(file, audit_zip(open_home(), site, *period(first, last)))


@app.command()
def backup(
    file: File,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="If FILE exists.")] = False,
) -> None:
    """Write everything to one file. It is safe while serving."""
    from workflows.admin.backups import back_up
    from workflows.home import open_home

    back_up(open_home(must_exist=True), file, overwrite)
    print(f"Backed up to {file}")


@app.command()
def restore(
    file: File,
    replace: Annotated[bool, typer.Option("--replace", help="If the home has data.")] = False,
) -> None:
    """Restore a backup into an empty home or database."""
    from workflows.admin import backups
    from workflows.home import open_home

    kept = backups.restore(open_home(), file, replace)
    print(f"Restored {file}" + (f". What it replaced is kept in {kept}" if kept else ""))


@users.command("add")
def add_user(
    name: Name,
    role: Annotated[Role | None, typer.Option(help="A new user is a viewer by default.")] = None,
    sso: Annotated[bool, typer.Option("--sso", help="Single sign-on: no password.")] = False,
) -> None:
    """Add a user, or reset one's password. It is asked for, or read from standard input."""
    from workflows.admin.accounts import set_user
    from workflows.home import open_home

    if sso:
        password = None
    elif sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    user = set_user(open_home(), name, role, password)
    print(f"{user.name}: {user.role}")


@users.command("list")
def list_users() -> None:
    """Print each user and their role."""
    from workflows.admin.accounts import all_users
    from workflows.home import open_home

    for user in all_users(open_home()):
        print(f"{user.name}: {user.role}")


@users.command("remove")
def remove_user(name: Name) -> None:
    """Remove a user and their API tokens. Their name stays on what they saved."""
    from workflows.admin import accounts
    from workflows.home import open_home

    accounts.remove_user(open_home(), name)
