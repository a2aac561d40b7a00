"""The edit about to be made, and what it would do."""

from components.explain.screen import Screen
from models.explain import words
from workflows.forecast.edits import subject_of, why_unchanged


def html(screen: Screen) -> str:
    edit, horizon = screen.view.proposal, screen.view.horizon
    if edit is None:
        return screen.render("proposal", edit=None)
    before, after = screen.forecast, screen.proposed
    was, would_be = before.outlooks[horizon], after.outlooks[horizon]
    return screen.render(
        "proposal",
        edit=edit,
        subject=subject_of(screen.site.model_and_data, edit),
        trust=before.overlay.trust_in(edit),
        was=was,
        would_be=would_be,
        digits=words.digits_to_tell(was.forecast, would_be.forecast),
        unchanged=why_unchanged(before, after, horizon, edit),
        lowered=after.lowers(before, screen.site.target_levels),
        arcs_changed=int(screen.changed_by_discount.sum()),
    )
