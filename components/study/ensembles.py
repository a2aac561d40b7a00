"""The form for uploading a data scientist's own ensembles."""

from pathlib import PurePath

from flask import request

from components.pages.library_files import FORM_BYTES
from components.web.context import current_author, current_home, sent_file
from models.library import skops_file
from workflows.library import uploaded_ensembles
from workflows.training import review

MAX_REQUEST_BYTES = skops_file.MAX_BYTES + uploaded_ensembles.MAX_TABLE_BYTES + FORM_BYTES


def upload_ensembles(site: str) -> None:
    """Store the uploaded ensembles, and start the training that offers them as branches."""
    home, form = current_home(), request.form
    file_name, skops = sent_file("skops")
    _, table = sent_file("table")
    names = uploaded_ensembles.add_ensembles(
        home,
        site,
        PurePath(file_name).stem,
        skops,
        table,
        form.get("outcome", ""),
        form.get("horizon", 0, int),
        form.get("scale", ""),
    )
    target, donors, uploads = review.with_uploads(home, site, names)
    review.start_borrowing(home, site, target, donors, uploads, current_author())
