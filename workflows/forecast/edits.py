"""Try an edit, see what it does, and save a draft of edits to the log."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models import words
from models.arrays import Floats, Ints
from models.days import now, today
from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.explain.rule_wording import rule_subject
from models.explain.rules import is_one_rule, name_at, tree_at
from models.forecast.edits import MOST_ADJUSTED, Adjustment, Edit, Overlay, check_address
from models.forecast.inputs import derive_inputs, fill_missing_changes, latest_log_value
from models.forecast.pruning import apply_overlay
from models.forecast.scale import to_log
from models.forecast.target import peaks
from models.memoize import memoize
from models.record import as_seen
from store.forecast import edit_log, versions
from store.forecast.edit_log import LogEntry as LogEntry
from workflows.consent import Person, acting
from workflows.forecast.open_site import ModelAndData, OpenSite, saved_overlay
from workflows.forecast.predict import Forecast, latest_day, latest_forecast
from workflows.home import Home
from workflows.sites import changing_sites
from workflows.typed_values import parse_number

MAX_DRAFT = 200
_MAX_AUTHOR, _MAX_REASON = 100, 2_000


@dataclass(frozen=True)
class PastErrors:
    """The typical size of past errors, as a step in log value. None without such days."""

    trained_on: float | None
    since: float | None
    days_since: int


def check_edit(model_and_data: ModelAndData, edit: Edit) -> None:
    """Refuse an edit that does not fit the model.

    A variable or day that has gone can still be restored.
    """
    model = model_and_data.model
    if sum(map(bool, [edit.address, edit.arcs, edit.variable, edit.days, edit.adjustment])) != 1:
        raise BloomwheelError(
            "An edit is about one arc, rule, variable, adjustment or set of days."
        )
    for address in edit.addresses:
        check_address(model, address)
    if edit.arcs and not is_one_rule(model, edit.arcs):
        raise BloomwheelError("The arcs of a rule all ask the same thing.")
    if (made := edit.adjustment) and (
        made.variable != model.target.name or made.horizon not in model.meta_ensembles
    ):
        raise BloomwheelError("That adjustment was for another forecast.")
    if edit.trust == 1:
        return
    if edit.variable and edit.variable not in model_and_data.variables:
        raise NotFoundError(f'This site has no variable "{edit.variable}".')
    if edit.days and not np.isin(edit.days, training_days(model_and_data)).all():
        raise BloomwheelError("Only days that the model can train on can be discounted.")


def adjustment_of(forecast: Forecast, horizon: int, typed: str) -> Edit:
    """Return an adjustment by hand.

    `typed` is a factor on the model's own number, such as 3, ×3 or 0.5.
    """
    factor = parse_number(typed.strip().strip("x×X*"))
    if not 1 / MOST_ADJUSTED <= factor <= MOST_ADJUSTED or factor == 1:
        raise BloomwheelError(
            f"Give a factor other than 1, from {1 / MOST_ADJUSTED:g} to {MOST_ADJUSTED:,}: 3 for "
            "three times the forecast, or 0.5 for half."
        )
    if forecast.day != latest_day(forecast.model_and_data):
        raise BloomwheelError("Only the latest forecast can be adjusted by hand.")
    if not forecast.outlooks[horizon].unadjusted:
        raise BloomwheelError("No factor moves a forecast of zero. Enter what you saw as a sample.")
    made = Adjustment(forecast.model.target.name, horizon, forecast.day, factor)
    edit = Edit(0.0, adjustment=made)
    adjusted = forecast.under(forecast.overlay.after([edit])).outlooks
    shortest = adjusted[min(adjusted)]
    if horizon > min(adjusted) and factor < 1 and adjusted[horizon].log_value == shortest.log_value:
        floor = words.amount(shortest.forecast, forecast.model.target)
        raise BloomwheelError(
            f"That would take the {horizon}-day peak below the {min(adjusted)}-day peak of "
            f"{floor}, which it includes. Lower that one first, or give a factor nearer to 1."
        )
    return edit


def peak_after(model_and_data: ModelAndData, day: int, horizon: int) -> float | None:
    """Return what really followed, once it is known."""
    as_of = min(today(), model_and_data.newest_day)
    (peak,) = peaks(model_and_data.target_series, np.array([day]), horizon, as_of).tolist()
    return None if np.isnan(peak) else peak


@memoize(1)
def training_days(model_and_data: ModelAndData) -> Ints:
    """Return the days that this model was trained on, and those that the next one could be."""
    days = [
        meta_ensemble.track.days for meta_ensemble in model_and_data.model.meta_ensembles.values()
    ]
    return np.unique(np.concatenate([*days, model_and_data.target_series.sampled]))


def subject_of(model_and_data: ModelAndData, edit: Edit) -> str:
    if edit.address:
        meta_ensemble = model_and_data.model.meta_ensembles[edit.address.horizon]
        return name_at(meta_ensemble, model_and_data.variables, edit.address)
    if edit.arcs:
        meta_ensemble = model_and_data.model.meta_ensembles[edit.arcs[0].horizon]
        first_arc = edit.arcs[0]
        number = meta_ensemble.rules[first_arc.ensemble, first_arc.tree, first_arc.node]
        subject = rule_subject(meta_ensemble, model_and_data.variables, int(number))
        return f"the rule on {subject}, in {words.count(len(edit.arcs), 'arc')}"
    if made := edit.adjustment:
        days = f"{words.day_name(made.day)} to {words.day_name(made.last_day)}"
        return f"the {made.horizon}-day forecast by ×{words.number(made.factor, 6)}, {days}"
    if edit.variable:
        variable = model_and_data.variables.get(edit.variable)
        return f"every rule on {variable.label if variable else edit.variable}"
    first, last = words.day_name(min(edit.days)), words.day_name(max(edit.days))
    if len(edit.days) == 1:
        return f"the training day {first}"
    return f"{len(edit.days):,} training days from {first} to {last}"


def describe(model_and_data: ModelAndData, edit: Edit, before: Overlay | None = None) -> str:
    """Say what an edit does. With the overlay `before` it, also name an adjustment that it ends."""
    dropped = "Discounted" if edit.days else "Pruned"
    verb = {0.0: dropped, 1.0: "Restored"}.get(edit.trust, f"Gave {edit.trust:.0%} trust to")
    if edit.adjustment:
        verb = "Adjusted" if edit.trust < 1 else "Ended the adjustment of"
    horizon = f", {edit.addresses[0].horizon}-day forecast" if edit.addresses else ""
    text = f"{verb} {subject_of(model_and_data, edit)}{horizon}"
    if before and (ended := before.replaced_by(edit)):
        factor, day = words.number(ended.factor, 6), words.day_name(ended.day)
        return f"{text}, which ends and replaces the adjustment by ×{factor} from {day}"
    return text


def describe_draft(site: OpenSite, draft: Sequence[Edit]) -> tuple[str, ...]:
    """Describe each edit as it would follow the saved ones and those before it."""
    return tuple(
        describe(site.model_and_data, edit, site.saved.after(draft[:place]))
        for place, edit in enumerate(draft)
    )


def why_unchanged(before: Forecast, after: Forecast, horizon: int, edit: Edit) -> str | None:
    """Return why an edit leaves this forecast where it was. None when it moves it."""
    old, new = before.outlooks[horizon], after.outlooks[horizon]
    if abs(old.log_value - new.log_value) > 1e-12:
        return None
    if before.overlay == after.overlay:
        return "that is the trust it already has"
    if abs(old.blended - new.blended) > 1e-12:
        floor = "zero" if new.log_value == 0 else "the 7-day peak"
        return f"the forecast is held at {floor}, which it cannot go below"
    was, is_now = before.votes(horizon), after.votes(horizon)
    address = edit.address
    if new.blended <= new.fade_floor + 1e-12:
        return "this day is beyond the model’s experience, so rules can lower it no further"
    if address is None:
        if (was.tree_log_value != is_now.tree_log_value)[was.tree_share > 0].any():
            return "it moves some trees, but not the middle tree of any ensemble"
        return "it touches no arc on this day’s paths"
    e = address.ensemble
    if address.is_source:
        places = list(before.model.meta_ensembles[horizon].source_of(e).places)
        if was.sits_out[places].all():
            return "this source sits out on this day"
        return "the other sources say the same, or none is left to take its weight"
    if was.sits_out[e]:
        return "this ensemble sits out on this day"
    if not was.share[e] and not is_now.share[e]:
        return "this ensemble is pruned"
    if address.tree is None:
        return "the other ensembles say the same, or none is left to take its weight"
    if address.node is not None:
        tree = tree_at(before.model.meta_ensembles[horizon], address)
        if address.node not in tree.path(int(was.leaf[e, address.tree])):
            return "this arc is off this day’s path"
        if not was.tree_share[e, address.tree]:
            return "this tree is pruned"
        if was.tree_log_value[e, address.tree] == is_now.tree_log_value[e, address.tree]:
            return "a split nearer the root is already pruned"
    return f"an ensemble answers with its middle tree, which stays tree {is_now.deciding[e] + 1}"


@memoize(256)
def past_errors(model_and_data: ModelAndData, horizon: int, overlay: Overlay) -> PastErrors:
    """Return the model's past errors.

    Days that the model was trained on flatter it, so they are kept apart from days since.
    """
    evaluator = apply_overlay(model_and_data.model, horizon, overlay).evaluator

    def rmse(rows: Floats, outcome: Floats) -> float | None:
        if not len(outcome):
            return None
        return float(np.sqrt(np.mean((np.maximum(evaluator.predict(rows), 0) - outcome) ** 2)))

    samples = model_and_data.model.meta_ensembles[horizon].samples
    rows, outcome = _days_since(model_and_data, horizon, today())
    return PastErrors(rmse(samples.rows, samples.outcome), rmse(rows, outcome), len(outcome))


def save_edits(
    home: Home,
    site: OpenSite,
    draft: Sequence[Edit],
    seen: int,
    author: str,
    reason: str,
    token: str = "",
) -> LogEntry:
    """Save a draft's edits.

    `seen` is how many entries the log had when the author last looked at it.
    """
    author, reason = author.strip(), reason.strip()
    if not site.is_current:
        raise BloomwheelError("Only edits to the model in use can be saved.")
    if not draft:
        raise BloomwheelError("There are no edits to save.")
    if not 0 < len(author) <= _MAX_AUTHOR:
        raise BloomwheelError(f"Give your name, in up to {_MAX_AUTHOR} characters.")
    if not 0 < len(reason) <= _MAX_REASON:
        raise BloomwheelError(f"Give a reason for the edits, in up to {_MAX_REASON:,} characters.")
    for edit in draft:
        check_edit(site.model_and_data, edit)
    before = latest_forecast(site)
    if any(e.adjustment and e.trust < 1 and e.adjustment.last_day < before.day for e in draft):
        raise BloomwheelError("An adjustment in this draft has already ended. Undo it first.")
    after = before.under(site.saved.after(draft))
    entry = LogEntry(
        revision=0,
        version=site.version.number,
        author=author,
        saved_at=now(),
        reason=reason,
        edits=tuple(draft),
        descriptions=describe_draft(site, draft),
        day=before.day,
        unit=site.model.target.unit,
        before={horizon: outlook.forecast for horizon, outlook in before.outlooks.items()},
        after={horizon: outlook.forecast for horizon, outlook in after.outlooks.items()},
        lowered=after.lowers(before, site.target_levels),
        token=token,
    )
    # The screen has already shown which alerts the edits lower.
    with acting(Person(author, reason, agreed=None)), changing_sites(home) as db:
        if site.version not in versions.current_versions(db, site.site):
            raise ConflictError(
                "The model was retrained just now. Check your edits and save again."
            )
        log = edit_log.entries_of(db, site.site, site.version.forecast)
        if repeated := [each for each in log if token and each.token == token]:
            return repeated[0]
        if newer := log[min(seen, len(site.log)) :]:
            authors = words.listed(list(dict.fromkeys(each.author for each in newer)))
            saved = saved_overlay(log, site.version.number)
            ended = [each for edit in draft if (each := saved.replaced_by(edit))]
            effect = "your draft now applies on top of them"
            if ended:
                factors = words.listed([f"×{words.number(each.factor, 6)}" for each in ended])
                effect = f"your adjustment would replace the one by {factors}, and not add to it"
            raise ConflictError(
                f"Not saved yet: {authors} saved edits while you were editing. They are in the "
                f"log, and {effect}. Check it, then save again."
            )
        return edit_log.append(db, site.site, entry)


@memoize(4)
def _days_since(model_and_data: ModelAndData, horizon: int, as_of: int) -> tuple[Floats, Floats]:
    meta_ensemble = model_and_data.model.meta_ensembles[horizon]
    target = model_and_data.target_series
    unseen = target.sampled >= meta_ensemble.samples.days.max(initial=-(2**31)) + horizon
    days = np.unique(target.sampled[unseen])
    rows = fill_missing_changes(
        derive_inputs(
            as_seen(model_and_data.record), meta_ensemble.inputs, days, horizon, meta_ensemble.scale
        ),
        meta_ensemble.inputs,
    )
    followed = peaks(target, days, horizon, min(as_of, model_and_data.newest_day))
    outcome = to_log(followed, meta_ensemble.offset)
    usable = ~np.isnan(outcome + latest_log_value(rows))
    return rows[usable], outcome[usable]
