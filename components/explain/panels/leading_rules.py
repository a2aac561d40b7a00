"""Why: the five rules that move this forecast most."""

from dataclasses import dataclass

from components.explain.screen import Screen
from models.explain.leading_rules import DayRule
from workflows.forecast.rules import text_of

LEADING = 5


@dataclass(frozen=True)
class ListedRule:
    rule: DayRule
    text: str
    effect: float  # for one that is pruned, what it would do
    trust: float
    arcs: str  # which pointing at it lights


def html(screen: Screen) -> str:
    """A pruned rule keeps its place, so that the list does not move under the pointer."""
    effects = {each.number: each.effect for each in screen.rules_under_edits}
    listed = []
    for rule in screen.day_rules[:LEADING]:
        edit = rule.edit
        trust = screen.overlay.trust_in(edit)
        listed.append(
            ListedRule(
                rule=rule,
                text=text_of(screen.forecast, rule),
                effect=effects.get(rule.number, 0.0) if trust else rule.effect,
                trust=trust,
                arcs=" ".join(map(str, edit.arcs)),
            )
        )
    return screen.render("leading_rules", listed=listed)
