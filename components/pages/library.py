"""Library: a site's profile, the donors that match it, its export and its uploaded ensembles."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.web.context import current_author, current_home, current_target
from components.web.downloads import attachment
from components.web.forms import seen
from components.web.templating import page
from models.errors import BloomwheelError
from models.library import model_file
from models.library.donor_pool import borrowed
from models.library.profile import Waterbody
from models.library.profile_words import described
from models.library.uploaded import uploaded_recipe
from workflows.forecast.targets import targets_of
from workflows.library import catalogue, profiles, uploaded_ensembles
from workflows.training import review

routes = Blueprint("library", __name__, url_prefix="/sites/<site>/library")
_SHOWN = 12


@routes.get("")
def show(site: str, problem: str = "") -> str:
    available = profiles.site_library(current_home(), site, request.args.get("target", ""))
    everything = "all" in request.args
    donors = []
    for place, donor in enumerate(available.donors):
        recipe = borrowed(donor.entry.name)
        if recipe in available.weights_in_use or everything or place < _SHOWN:
            donors.append((donor, recipe))
    return page(
        "pages/library.html",
        available=available,
        donors=donors,
        uploads={uploaded_recipe(name): horizon for name, horizon in available.uploads.items()},
        ticked=list(available.weights_in_use) or available.suggested,
        traits=described(available.profile),
        waterbodies=list(Waterbody),
        described_facts=profiles.described(available.profile.facts),
        described_uploads=uploaded_ensembles.described_uploads(current_home(), site),
        typed=request.form,
        problem=problem,
    )


@routes.post("")
def act(site: str) -> ResponseReturnValue:
    home, form = current_home(), request.form
    try:
        if form.get("do") == "export":
            shown = form.get("shown") or current_target()
            content = catalogue.export_model(home, site, "samples" in form, shown)
            name = site + model_file.SUFFIX
            return attachment(content, name, "application/gzip")
        if form.get("do") == "borrow":
            target = form.get("target", "")
            if targets_of(home, site):
                review.models_of(home, site, target)  # it may since have been removed
            donors, uploads = form.getlist("donor"), form.getlist("upload")
            review.start_borrowing(home, site, target, donors, uploads, current_author())
        elif "remove" in form:
            uploaded_ensembles.remove_ensemble(home, site, form["remove"], seen())
        else:
            profiles.set_facts(home, site, form, seen())
            if review.follow_latitude(home, site, current_author()):
                return redirect(url_for("model.show", site=site, target=_forecast_shown(site)), 303)
    except BloomwheelError as error:
        return show(site, str(error)), status_of(error)[0]
    if form.get("do") == "borrow":
        return redirect(url_for("model.show", site=site, target=_forecast_shown(site)), 303)
    return redirect(url_for(".show", site=site, target=request.args.get("target")), 303)


def _forecast_shown(site: str) -> str | None:
    others = [target.name for target in targets_of(current_home(), site)[1:]]
    return current_target() if current_target() in others else None
