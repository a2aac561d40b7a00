"""Why: the one account of this forecast, from the latest sample through the rules that move it."""

from dataclasses import dataclass

from components.explain.screen import Screen
from models.explain.leading_rules import DayRule
from models.explain.reasons import NOTICEABLE, last_steps
from models.forecast.inputs import latest_log_value
from workflows.forecast.rules import text_of

LEADING = 5


@dataclass(frozen=True)
class AccountLine:
    text: str
    effect: float  # for a rule that is pruned, what it would do
    total: float  # the log value reached after it
    rule: DayRule | None = None
    trust: float = 1.0
    arcs: str = ""  # which pointing at it lights


def html(screen: Screen) -> str:
    """Draw the account. A rule that is edited keeps its place, and is always listed."""
    effects = {edit.number: edit.effect for edit in screen.rules_under_edits}
    start = total = float(latest_log_value(screen.day_inputs.row)[0])
    lines = []
    for place, rule in enumerate(screen.day_rules):
        trust = screen.overlay.trust_in(rule.edit) if screen.overlay.steps else 1.0
        if place < LEADING or trust < 1:
            effect = effects.get(rule.number, 0.0)
            total += effect
            sources = {screen.source_address(e) for e in set(rule.places[:, 0].tolist())}
            arcs = " ".join(map(str, [*rule.arcs_met, *sorted(sources, key=str)]))
            text = text_of(screen.forecast, rule)
            lines.append(
                AccountLine(text, effect if trust else rule.effect, total, rule, trust, arcs)
            )
    rest, total = screen.outlook.blended - total, screen.outlook.blended
    if abs(rest) >= NOTICEABLE / 3:
        lines.append(AccountLine("Everything else together", rest, total))
    for step in last_steps(screen.outlook):
        total += step.effect
        lines.append(AccountLine(step.label, step.effect, total))
    return screen.render("leading_rules", lines=lines, start=start)
