"""Similar days: the past days most like this one, and what followed them."""

from components.charts.axes import log_axis
from components.charts.figures import ACCENT, INK, figure, plain, rule_line, scatter
from components.explain.screen import Panel, Screen
from models import words
from models.explain.similar import similar_days
from models.forecast.inputs import latest_log_value
from models.forecast.scale import to_log

_SHOWN = 6
_DAYS_BEFORE = 28
_THIS_DAY_LINE = {"color": INK, "width": 2.6}
_SIMILAR_DAY_LINE = {"color": ACCENT, "width": 1.2}


def panel(screen: Screen) -> Panel:
    day, horizon, samples = screen.forecast.day, screen.view.horizon, screen.meta_ensemble.samples
    rows = similar_days(screen.meta_ensemble, screen.day_inputs.row, day, _SHOWN)
    days = samples.days[rows].tolist()
    html = screen.render(
        "similar",
        days=list(
            zip(days, latest_log_value(samples.rows[rows]), samples.outcome[rows], strict=True)
        ),
    )
    if not rows:
        return Panel(html)

    target = screen.site.record[screen.target.name].known_by(day)
    traces = []
    for each in [*days, day]:
        near = (target.sampled >= each - _DAYS_BEFORE) & (target.sampled <= each + horizon)
        hover = [
            plain(f"{words.day_name(when)}: {words.amount(value, screen.target, 3)}")
            for when, value in zip(target.sampled[near].tolist(), target.value[near], strict=True)
        ]
        traces.append(
            scatter(
                target.sampled[near] - each,
                to_log(target.value[near], screen.offset),
                hover,
                name="This day" if each == day else "Similar days",
                showlegend=each in (day, days[0]),
                mode="lines+markers",
                opacity=1 if each == day else 0.5,
                line=_THIS_DAY_LINE if each == day else _SIMILAR_DAY_LINE,
                marker={"size": 4},
            )
        )
    plot = figure(
        traces,
        showlegend=True,
        margin={"t": 24},
        xaxis={"title": {"text": "Days before and after"}, "dtick": 7},
        yaxis=log_axis(*(trace["y"] for trace in traces), offset=screen.offset).layout(
            screen.target.title
        ),
        shapes=[rule_line("x", 0)],
    )
    return Panel(html, plot)
