"""Who is asking, and whether they may. Every request passes through here.

Reading needs a viewer and anything else an editor, unless a route is marked with `needs`.
"""

import hmac
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flask import Flask, Request, abort, current_app, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, UserMixin, current_user, login_user
from werkzeug.exceptions import Unauthorized

from components.web.context import current_home
from models.errors import ForbiddenError
from models.user_roles import Role
from workflows.admin import accounts, keys
from workflows.settings import Settings
from workflows.sites import find_site

CALLBACK = "/_dash-update-component"
_SECRET_HEADER = "X-Bloomwheel-Secret"
UNLISTED = "unlisted"  # the session of someone who has signed on but is not on the user list
# Dash's scripts and page skeleton hold no data, and an embed needs them.
_STATIC = ("/assets/", "/_dash-component-suites/", "/_dash-layout", "/_dash-dependencies")
_REVOKED = "This link has been revoked, or is not complete. Ask for a new one."
_SIGN_IN = "Sign in, or send an API token as: Authorization: Bearer TOKEN"


@dataclass(frozen=True)
class Visitor:
    name: str = ""
    role: Role | None = None
    is_embed: bool = False
    sees_wheel: bool = True
    sees_names: bool = True

    def may(self, role: str) -> bool:
        return self.role is not None and self.role.covers(Role(role))


@dataclass(eq=False)
class Account(UserMixin):  # type: ignore[misc]
    visitor: Visitor
    id: str = ""
    by_token: bool = False


def needs[View: Callable[..., Any]](role: Role | None) -> Callable[[View], View]:
    """Mark a route or a Dash callback with the role that it needs.

    None opens it to anyone, so one that holds data must `admit`.
    """

    def mark(view: View) -> View:
        view.needs = role  # type: ignore[attr-defined]
        return view

    return mark


def install(server: Flask) -> None:
    logins = LoginManager(server, add_context_processor=False)
    logins.session_protection = None
    logins.user_loader(_from_session)
    logins.request_loader(_from_headers)
    server.before_request(_authorise)
    settings = server.extensions["bloomwheel"].settings
    if settings.sso_header and not settings.sso_secret:
        server.logger.error(
            "BLOOMWHEEL_SSO_HEADER is ignored until BLOOMWHEEL_SSO_SECRET is set, and the proxy "
            "sends it as %s. See docs/deployment.md.",
            _SECRET_HEADER,
        )


def visitor() -> Visitor:
    return g.get("visitor", Visitor())


def start_session(account: Account) -> None:
    """Sign an account in, keeping nothing of the session before."""
    session.clear()
    session.permanent = True
    login_user(account)


def is_single_user() -> bool:
    return current_app.config["SINGLE_USER"]


def admit(site: str | None, key: str | None) -> tuple[str, Visitor]:
    """Return the site that may be read, and by whom. An embed's key outranks a sign-in."""
    if key is None:
        if site is None or not visitor().may(Role.VIEWER):
            raise ForbiddenError("You are signed out. Reload the page to sign in.")
        return site, visitor()
    link = keys.look_up(current_home(), key)
    asked = find_site(current_home(), site) if link and site and site != link.site_name else None
    if (
        link is None
        or link.site_name is None
        or (asked.name if asked else site) not in (None, link.site_name)
    ):
        raise ForbiddenError(_REVOKED)
    g.visitor = Visitor(is_embed=True, sees_wheel=link.shows_wheel, sees_names=link.shows_names)
    g.author = ""
    g.frame_parent = link.parent
    return link.site_name, g.visitor


def admit_to_wheel(site: str | None, key: str | None) -> tuple[str, Visitor]:
    name, who = admit(site, key)
    if not who.sees_wheel:
        raise ForbiddenError("This link shows the forecast card only.")
    return name, who


def admit_to_table(key: str | None) -> None:
    """Admit any viewer to the table of forecasts, or a link that was made for it."""
    if key is None:
        if not visitor().may(Role.VIEWER):
            raise Unauthorized(_SIGN_IN)
        return
    link = keys.look_up(current_home(), key)
    if link is None or link.site_name or link.user_name:
        raise ForbiddenError(_REVOKED)


def _authorise() -> ResponseReturnValue | None:
    if request.path.startswith(_STATIC) and request.method in ("GET", "HEAD"):
        return None
    account = None if is_single_user() or current_user.is_anonymous else current_user
    g.visitor = (
        Visitor(role=Role.ADMIN) if is_single_user() else getattr(account, "visitor", Visitor())
    )
    g.author = g.visitor.name
    reads = request.method in ("GET", "HEAD", "OPTIONS")
    if not reads and not getattr(account, "by_token", False):
        _require_own_page(must_say=account is not None)

    view = current_app.view_functions.get(request.endpoint or "")
    needed = getattr(view, "needs", Role.VIEWER if reads else Role.EDITOR)
    if request.path == CALLBACK:
        body = request.get_json(silent=True)
        if not isinstance(body, dict):
            abort(400)
        callback = current_app.extensions["dash"].callback_map.get(str(body.get("output")), {})
        needed = getattr(callback.get("callback"), "needs", Role.VIEWER)
    if view is None or needed is None or g.visitor.may(needed):
        return None
    if account is not None:
        raise ForbiddenError(f"That needs the {needed} role. Ask an admin.")
    if reads and not request.path.startswith(("/api/", "/_")):
        return redirect(url_for("accounts.sign_in", next=request.full_path.rstrip("?")))
    if not request.path.startswith(("/api/", "/_")) and not request.authorization:
        _require_own_page(must_say=True)  # or another site's form could be sent on after sign-in
    raise Unauthorized(_SIGN_IN)


def _require_own_page(must_say: bool) -> None:
    """Refuse a write that another site's page sent. Browsers say where every POST comes from."""
    fetched_from = request.headers.get("Sec-Fetch-Site")
    if fetched_from:
        own = fetched_from == "same-origin"
    elif request.origin:
        own = request.origin.partition("://")[2] == request.host
    else:
        own = not must_say
    if not own:
        raise ForbiddenError("This request did not come from one of Bloomwheel's own pages.")


def _from_session(session_key: str) -> Account | None:
    if session_key == UNLISTED:
        return _unlisted_account(**session[UNLISTED])
    user = accounts.user_where(current_home(), session_key=session_key)
    return Account(Visitor(user.name, Role(user.role)), session_key) if user else None


def _unlisted_account(name: str, sign_in_id: str) -> Account | None:
    """Return the account of someone from the identity provider, while they stay off the list."""
    home = current_home()
    role = home.settings.sso_role
    if role == "none" or not home.settings.oidc_issuer:
        return None
    if accounts.user_signed_on_as(home, sign_in_id) or accounts.user_where(home, name=name):
        return None
    return Account(Visitor(name, Role(role)), UNLISTED)


def _from_headers(sent: Request) -> Account | None:
    home = current_home()
    if sent.authorization and sent.authorization.type == "bearer":
        token = keys.look_up(home, sent.authorization.token or "")
        user = token and token.user_name and accounts.user_where(home, name=token.user_name)
        return Account(Visitor(user.name, Role(user.role)), by_token=True) if user else None
    name = _name_from_proxy(sent, home.settings)
    if not name:
        return None
    user = accounts.user_where(home, name=name)
    role = user.role if user else home.settings.sso_role
    return Account(Visitor(name, None if role == "none" else Role(role)))


def _name_from_proxy(sent: Request, settings: Settings) -> str:
    """Return whom the proxy has signed on, or nothing if it has not proved itself.

    Its address is no proof, since a proxy passes on whatever headers a browser sends.
    """
    secret, proof = settings.sso_secret.get_secret_value(), sent.headers.get(_SECRET_HEADER, "")
    if not (settings.sso_header and secret and sent.environ.get("bloomwheel.via_proxy")):
        return ""
    if not hmac.compare_digest(proof.encode(), secret.encode()):
        return ""
    name = sent.headers.get(settings.sso_header, "")
    with suppress(UnicodeError):  # WSGI reads a header as Latin-1, and most proxies write UTF-8
        name = name.encode("latin-1").decode()
    return accounts.account_name(unicodedata.normalize("NFC", name))
