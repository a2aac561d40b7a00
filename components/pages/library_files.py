"""Everything in the library, and the model files that other utilities have sent."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.api import status_of
from components.web.context import current_home, sent_file
from components.web.forms import seen
from components.web.templating import page
from models.errors import BloomwheelError
from models.library import model_file
from workflows.library import catalogue

routes = Blueprint("library_files", __name__, url_prefix="/library")
FORM_BYTES = 100_000  # beside the files


@routes.url_value_preprocessor
def allow_a_model_file(endpoint: str | None, _: object) -> None:
    """Raise the limit on the request's size. This runs before anything reads the form."""
    if endpoint == "library_files.act":
        request.max_content_length = model_file.MAX_BYTES + FORM_BYTES


@routes.get("")
def show(problem: str = "") -> str:
    return page(
        "pages/library_files.html",
        entries=catalogue.catalogue(current_home()),
        described=catalogue.described,
        added=request.args.get("added"),
        back=request.args.get("for"),
        problem=problem,
    )


@routes.post("")
def act() -> ResponseReturnValue:
    query = {"for": request.args.get("for")}
    try:
        if "remove" in request.form:
            catalogue.remove_model(current_home(), request.form["remove"], seen())
        else:
            content, name = sent_file("file")[1], request.form.get("name", "")
            query["added"] = catalogue.import_model(current_home(), content, name).name
    except BloomwheelError as error:
        return show(str(error)), status_of(error)[0]
    return redirect(url_for(".show", **query), 303)  # type: ignore[arg-type]
