"""The words on the wheel that change with the day: hover text, and each source's weight."""

from components.charts.figures import plain
from components.explain.screen import Screen
from models import words
from models.explain import model_words, rules
from models.explain.sources import SourceVote
from models.forecast.edits import Address
from models.forecast.starting_points import Start


def hover_of(screen: Screen, address: Address) -> str:
    """Return plotly's markup. That of a source or an ensemble changes with the day's values."""
    e = address.ensemble
    if address.tree is not None:
        title, lines = (
            f"{screen.ensemble_name(e)}, tree {address.tree + 1}",
            _of_arc(screen, address),
        )
    elif address.is_source:
        title, lines = screen.vote_of(e).name, _of_source(screen, e)
    else:
        says = None if screen.votes.sits_out[e] else screen.votes.log_value[e]
        title, lines = screen.ensemble_name(e), [_says(screen, says, screen.votes.share[e])]
    return "<br>".join([f"<b>{plain(title)}</b>", *(plain(line, 64) for line in lines)])


def weight_label(screen: Screen, vote: SourceVote) -> str:
    """Return the last line of a source's label."""
    weight = "sits out" if vote.log_value is None else words.weight(vote.share)
    return f"new, {weight}" if screen.is_offered[vote.source.places[0]] else weight


def _says(screen: Screen, log_value: float | None, share: float) -> str:
    if log_value is None:
        return "Sits out on this day: its data are missing"
    amount = words.amount(screen.value_at(log_value), screen.target)
    return f"Says {amount}, with {words.weight(share)} of the weight"


def _of_source(screen: Screen, ensemble: int) -> list[str]:
    vote = screen.vote_of(ensemble)
    member, record = vote.source.members[0], vote.source.held_out
    read = [screen.variables[name].label for name in screen.meta_ensemble.variables_of(vote.source)]
    lines = [_says(screen, vote.log_value, vote.share), f"Data: {words.listed(read, 8) or 'none'}"]
    if record is None:
        lines.append("Not yet tested on later days")
    elif screen.season_r2 is None or (
        not vote.groups and vote.source.recipe.start is Start.AVERAGE
    ):
        lines.append(f"R² on later days: {record.r2:.2f}")
    else:
        lines.append(f"R² on later days: {record.r2:.2f}; the season alone: {screen.season_r2:.2f}")
    if (origin := member.ensemble.origin) and origin.reasons:
        lines.append(f"Alike: {words.listed(origin.reasons[:3])}")
    if screen.is_offered[ensemble]:
        lines.append(f"New branch. Skill that it adds: {model_words.trial(member.trial)}")
    return lines


def _of_arc(screen: Screen, address: Address) -> list[str]:
    meta_ensemble = screen.meta_ensemble
    e, t, node = address.ensemble, address.tree or 0, address.node or 0
    conditions = rules.conditions_to(meta_ensemble, screen.variables, address)
    lines = [f"{'and' if place else 'If'} {text}" for place, text in enumerate(conditions)]
    lines.append(
        f"{'then' if conditions else 'Before any rule:'} "
        f"{words.factor(rules.tree_at(meta_ensemble, address).mean[node])} "
        f"{model_words.starting_point(meta_ensemble.ensembles[e])}, as trained on "
        f"{rules.support(rules.distinct_days(meta_ensemble, e, t, node))}."
    )
    if question := rules.question_at(meta_ensemble, screen.variables, address):
        lines.append(f"Next it asks whether {question}.")
    return lines
