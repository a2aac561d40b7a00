"""API tokens and embed links: random keys that are shown once and can be revoked."""

import base64
import hashlib
import hmac
import re
import secrets
from datetime import timedelta
from typing import Any

from models.errors import BloomwheelError
from store.admin import accounts
from store.admin.accounts import Key
from store.admin.accounts import Shows as Shows
from store.database import is_recent, writing
from store.schema import LAST_ID
from workflows.admin.accounts import signing_key
from workflows.home import Home
from workflows.sites import require_site

MAX_KEYS, _LONGEST_LABEL = 50, 80
_SHOWN_FOR = timedelta(minutes=5)
_CARD_ALONE = Shows()
NO_OWNER: dict[str, Any] = {
    "user_name": None,
    "site_name": None,
}  # a link to the table of forecasts


def make_key(
    home: Home,
    label: str,
    page: str = "",
    shows: Shows = _CARD_ALONE,
    key: str = "",
    **owner: str | None,
) -> str:
    """Make a key.

    The owner is a `user_name` for an API token, a `site_name` for an embed link, or `NO_OWNER`. An
    embed link may be framed by any page on the same host as the address `page`.
    """
    parent = _origin_of(page.strip()) if page.strip() else ""
    label, key = label.strip(), key or secrets.token_urlsafe(32)
    if not 0 < len(label) <= _LONGEST_LABEL:
        raise BloomwheelError(f"Say what it is for, in up to {_LONGEST_LABEL} characters.")
    with writing(home.engine) as db:
        if site_name := owner.get("site_name"):
            require_site(db, site_name)
        elif (name := owner["user_name"]) is not None and not accounts.find_users(db, name=name):
            raise BloomwheelError("Only a user on the list can have a token. Ask an admin.")
        if len(accounts.find_keys(db, **owner)) >= MAX_KEYS:
            raise BloomwheelError(f"There can be up to {MAX_KEYS}. Revoke one first.")
        accounts.add_key(db, _digest(key), label, parent, shows, **owner)
    return key


def make_key_to_show(
    home: Home, label: str, page: str = "", shows: Shows = _CARD_ALONE, **owner: str | None
) -> str:
    """Make a key, and return a receipt with which `just_made` shows it for a few minutes."""
    receipt = secrets.token_urlsafe(32)
    make_key(home, label, page, shows, _key_for(home, receipt), **owner)
    return receipt


def just_made(home: Home, receipt: str, **owner: str | None) -> str:
    """Return the key for a receipt, or nothing once it has expired or been revoked."""
    key = _key_for(home, receipt) if receipt else ""
    found = keys_of(home, digest=_digest(key), **owner)
    return key if found and is_recent(found[0].created_at, _SHOWN_FOR) else ""


def _key_for(home: Home, receipt: str) -> str:
    signed = hmac.digest(
        signing_key(home).encode(), f"key {receipt}".encode(errors="replace"), "sha256"
    )
    return base64.urlsafe_b64encode(signed).decode().rstrip("=")


def keys_of(home: Home, **owner: str | None) -> list[Key]:
    with home.engine.connect() as db:
        return accounts.find_keys(db, **owner)


def revoke(home: Home, key_id: int, **owner: str | None) -> None:
    with writing(home.engine) as db:
        accounts.remove_key(db, min(key_id, LAST_ID), **owner)


def look_up(home: Home, key: str) -> Key | None:
    return next(iter(keys_of(home, digest=_digest(key))), None)


def _origin_of(page: str) -> str:
    if found := re.match(r"(https?://[a-z0-9.-]+(:[0-9]{1,5})?)([/?#]|\Z)", page.lower()):
        return found[1]
    raise BloomwheelError(
        f'"{page:.80}" is not the address of a web page. Copy it from the browser, with its https://.'
    )


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
