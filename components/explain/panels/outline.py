"""The same trees as the wheel, as a list for the keyboard and for screen readers."""

from dataclasses import dataclass, field

from components.explain.screen import Screen
from models import words
from models.explain import rules
from models.explain.sources import SourceVote
from models.forecast.edits import Address


@dataclass(frozen=True)
class Item:
    address: Address
    name: str
    log_value: float
    notes: list[str]
    on_path: bool = True
    children: list[Item] = field(default_factory=list)


def html(screen: Screen) -> str:
    """Draw the wheel as a list. Only the branch that holds the selection is opened."""
    if not screen.view.outline:
        return ""
    focus = screen.view.focus
    votes = [screen.vote_of(focus.ensemble)] if focus else screen.source_votes
    return screen.render("outline", items=[_source(screen, vote) for vote in votes])


def _source(screen: Screen, vote: SourceVote) -> Item:
    places = vote.source.places
    address = screen.source_address(places[0])
    notes = ["sits out" if vote.log_value is None else f"weight {words.weight(vote.share)}"]
    if screen.is_offered[places[0]]:
        notes.append("new branch")
    children = []
    if any(
        each.ensemble in places for each in filter(None, [screen.view.selected, screen.view.focus])
    ):
        children = (
            [_ensemble(screen, e, number) for number, e in enumerate(places, 1)]
            if places[1:]
            else _trees(screen, places[0])
        )
    columns = [c for member in vote.source.members for c in member.ensemble.columns_read.tolist()]
    return Item(
        address,
        vote.name,
        vote.log_value or 0,
        notes + _notes(screen, address, columns),
        children=children,
    )


def _ensemble(screen: Screen, e: int, number: int) -> Item:
    address, columns = Address(screen.view.horizon, e), screen.meta_ensemble.ensembles[e].columns
    return Item(
        address,
        f"Ensemble {number}",
        screen.votes.log_value[e],
        _notes(screen, address, columns.tolist()),
        children=_trees(screen, e) if _is_open(screen, address) else [],
    )


def _trees(screen: Screen, e: int) -> list[Item]:
    return [_tree(screen, e, t) for t in range(len(screen.meta_ensemble.ensembles[e].trees))]


def _tree(screen: Screen, e: int, t: int) -> Item:
    address = Address(screen.view.horizon, e, t)
    tree = rules.tree_at(screen.meta_ensemble, address)
    notes = ["decides its ensemble"] if screen.votes.deciding[e] == t else []
    return Item(
        address,
        f"Tree {t + 1}",
        screen.votes.tree_log_value[e, t],
        notes + _notes(screen, address, tree.column[tree.splits].tolist()),
        children=[_arc(screen, e, t, 0)] if _is_open(screen, address) else [],
    )


def _arc(screen: Screen, e: int, t: int, node: int) -> Item:
    meta_ensemble, address = screen.meta_ensemble, Address(screen.view.horizon, e, t, node)
    tree = rules.tree_at(meta_ensemble, address)
    name = rules.condition_at(meta_ensemble, screen.variables, address) if node else "every day"
    days = rules.distinct_days(meta_ensemble, e, t, node)
    on_path = node in tree.path(int(screen.votes.leaf[e, t])) and not screen.votes.sits_out[e]
    is_split = node in tree.splits
    notes = [rules.support(days)]
    if on_path:
        notes.append("on this day’s path")
    if screen.changed_by_discount[e, t, node]:
        notes.append("changed by the discount")
    notes += _notes(screen, address, [int(tree.column[tree.parent[node]])] if node else [])
    children = (int(tree.left[node]), int(tree.right[node])) if is_split else ()
    return Item(
        address,
        words.capital(name),
        screen.votes.start[e] + screen.edited.departure[e, t, node],
        notes,
        on_path,
        [_arc(screen, e, t, child) for child in children],
    )


def _is_open(screen: Screen, address: Address) -> bool:
    opened = filter(None, [screen.view.selected, screen.view.focus])
    return any(address in (each.of_ensemble, each.of_tree) for each in opened if not each.is_source)


def _notes(screen: Screen, address: Address, columns: list[int]) -> list[str]:
    trust = screen.forecast.overlay.addresses.get(address, 1.0)
    notes = []
    if trust == 0:
        notes.append("pruned")
    elif trust != 1:
        notes.append(f"{trust:.0%} trust")
    if screen.view.lit and screen.day_inputs.columns_of(screen.variable.name)[columns].any():
        notes.append(f"asks about {screen.variable.label}")
    return notes
