"""The edit about to be made, and what it would do."""

from components.explain.screen import Screen
from models import words
from models.explain.rules import question_at
from workflows.forecast.edits import subject_of, why_unchanged


def html(screen: Screen) -> str:
    edit, horizon = screen.view.proposal, screen.view.horizon
    if edit is None:
        return ""
    before, after, question = screen.forecast, screen.proposed, None
    if edit.address and edit.address.node is not None:
        question = question_at(screen.meta_ensemble, screen.variables, edit.address)
    was, would_be = before.outlooks[horizon], after.outlooks[horizon]
    return screen.render(
        "proposal",
        edit=edit,
        subject=subject_of(screen.site.model_and_data, edit),
        question=question,
        trust=before.overlay.trust_in(edit),
        was=was,
        would_be=would_be,
        digits=words.digits_to_tell(was.forecast, would_be.forecast),
        unchanged=why_unchanged(before, after, horizon, edit),
        lowered=after.lowers(before, screen.site.target_levels),
        arcs_changed=int(screen.changed_by_discount.sum()),
    )
