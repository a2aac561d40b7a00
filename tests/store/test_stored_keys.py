"""A key that has been released never changes. Add to stored_keys.json, and never take from it."""

import json
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name

PINNED = json.loads(Path(__file__).with_name("stored_keys.json").read_text("utf-8"))


def keys_of(document):
    key_for = getattr(document, "__pydantic_config__", {}).get("alias_generator", str)
    return " ".join(key_for(field.name) for field in fields(document))


def test_every_stored_document_keeps_its_keys():
    assert {name: keys_of(resolve_name(name)) for name in PINNED} == PINNED
