"""Commands that list and answer alarms."""

from typing import Annotated

import typer

from cli.options import Site

app = typer.Typer(help="List and answer a site's alarms.", no_args_is_help=True)


@app.command("list")
def list_alarms(site: Site) -> None:
    """Print the open alarms, and those that ended before anyone acknowledged them."""
    from workflows.alerts.status_cache import cached_status
    from workflows.home import open_home

    site_status = cached_status(open_home(), site)
    for alarm in (*site_status.active, *site_status.ended):
        states = {"ended": alarm.ended, "done": alarm.done, "acknowledged": alarm.acknowledged}
        state = next((name for name, is_so in states.items() if is_so), "new")
        print(f"{alarm.id}\t{state}\t{alarm.headline}. {alarm.evidence} {alarm.action}".strip())


@app.command()
def answer(
    site: Site,
    number: Annotated[int, typer.Argument(metavar="NUMBER", help="As `alarm list` prints it.")],
    reply: Annotated[str, typer.Argument(metavar="acknowledge|done|end")],
    name: Annotated[str, typer.Option(help="Your name.")],
    note: Annotated[str, typer.Option(help="To end an alarm, the reason.")] = "",
) -> None:
    """Acknowledge an alarm, mark its action as done, or end it."""
    from workflows.alerts.answer_alarms import answer_alarms
    from workflows.home import open_home

    answer_alarms(open_home(), site, {number: None}, reply, name, note)
