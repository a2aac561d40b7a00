"""The Data screen's addresses. Every write is a POST that ends in a redirect."""

from collections.abc import Callable
from typing import Any

from flask import Flask, request

from components.data import add_data, overview, variable
from workflows.data.file_preview import MAX_BYTES

MAX_UPLOAD_BYTES = MAX_BYTES + 1_000_000  # with the form around the files
_FORM_PARTS = 20_000  # the preview of a wide file has four fields a column
_Views = dict[str, tuple[str, Callable[..., Any]]]
_READS: _Views = {
    "data": ("", overview.show),
    "data_review": ("/review", add_data.review),
    "data_sample": ("/sample", add_data.sample_form),
    "data_import": ("/imports/<int:key>", overview.show_import),
    "data_original": ("/imports/<int:key>/file", overview.original),
    "data_export": ("/export.csv", overview.export),
    "data_variable": ("/variable", variable.show),
}
_WRITES: _Views = {
    "data_upload": ("/uploads", add_data.upload),
    "data_correct": ("/uploads/<int:key>", add_data.correct),
    "data_accept": ("/imports", add_data.accept),
    "data_enter": ("/sample", add_data.enter),
    "data_undo": ("/imports/<int:key>/undo", overview.undo),
    "data_events": ("/events", overview.change_events),
    "data_feeds": ("/feeds", overview.change_feeds),
    "data_forget": ("/layouts", overview.forget_layout),
    "data_exclusions": ("/exclusions", variable.change_exclusions),
}


def register(server: Flask) -> None:
    server.add_url_rule("/sites/new", "new_site", add_data.new_site_form)
    server.add_url_rule("/sites/new", "add_site", add_data.add_site, methods=["POST"])
    for method, views in (("GET", _READS), ("POST", _WRITES)):
        for endpoint, (path, view) in views.items():
            server.add_url_rule(f"/sites/<site>/data{path}", endpoint, view, methods=[method])
    # This runs before any guard can read the form.
    server.url_value_preprocessor(_allow_large_forms)


def _allow_large_forms(endpoint: str | None, _: dict[str, Any] | None) -> None:
    if endpoint == "data_upload":
        request.max_content_length = MAX_UPLOAD_BYTES
    elif endpoint in ("data_correct", "data_enter"):
        request.max_form_parts = _FORM_PARTS
        request.max_form_memory_size = request.max_content_length
