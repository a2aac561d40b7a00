"""Signing in, one's own password and API tokens, and the list of users."""

import re
from dataclasses import dataclass
from datetime import timedelta

from flask import Blueprint, Flask, abort, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_login import logout_user
from pydantic import TypeAdapter, ValidationError

from components.api import status_of
from components.web.access import (
    UNLISTED,
    Account,
    Visitor,
    is_single_user,
    needs,
    start_session,
    visitor,
)
from components.web.context import current_home
from components.web.forms import TOKEN, seen
from components.web.templating import page
from models.errors import BloomwheelError
from models.user_roles import Role
from workflows.admin import accounts, keys

routes = Blueprint("accounts", __name__)
SESSION = timedelta(hours=12)
_OUR_PATH = r"/(?![/\\])[^\x00-\x1f]*"
_DONE = {
    "added": "The user is added.",
    "removed": "The user is removed.",
    "saved": "The role and the sign-in ID are saved.",
    "role": "The role is saved.",
    "password": "The password is changed. Their sign-ins and tokens have ended.",
}
_UNTYPED = ("do", "seen", "as_seen", "variable", "number")


@dataclass(frozen=True)
class Unsent:
    """A form that met an expired sign-in."""

    path: str
    fields: list[tuple[str, str]]

    @property
    def typed(self) -> list[str]:
        return [value for name, value in self.fields if value and name not in _UNTYPED]


_UNSENT = TypeAdapter(Unsent)


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"


def install(server: Flask, signing_key: str) -> None:
    server.secret_key, server.session_interface = signing_key, _Cookies()
    server.config.update(
        SESSION_COOKIE_NAME="bloomwheel",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=SESSION,
    )
    server.register_blueprint(routes)


@routes.before_request
def _only_with_sign_in() -> None:
    if is_single_user():
        abort(404, "`bloomwheel serve` is for one user and has no accounts.")


@routes.route("/sign-in", methods=["GET", "POST"])
@needs(None)
def sign_in() -> ResponseReturnValue:
    if request.method != "POST":
        return _sign_in_page("", None)
    unsent = _unsent_in(request.form.get("unsent", ""))
    try:
        _start_session(request.form.get("name", ""), request.form.get("password", ""))
    except BloomwheelError as error:
        status, problem = status_of(error)
        return _sign_in_page(problem, unsent), status
    if unsent:
        return page("pages/send_again.html", unsent=unsent)
    return go_on_to(request.args.get("next", ""))


def go_on_to(wanted: str) -> ResponseReturnValue:
    """Redirect to the page that was wanted before sign-in, if it is one of ours."""
    return redirect(request.script_root + (wanted if re.fullmatch(_OUR_PATH, wanted) else "/"), 303)


def ask_to_sign_in_again() -> str:
    """Ask for a sign-in, for a form whose own has expired.

    What was typed rides along, but no password.
    """
    problem = "Your sign-in has expired, so nothing was saved."
    fields = [each for each in request.form.items(multi=True) if each[0] != TOKEN]
    if request.files or request.blueprint == "accounts" or not fields:
        return _sign_in_page(f"{problem} Sign in, and then try again.", None)
    unsent = Unsent(request.full_path.rstrip("?"), fields)
    return _sign_in_page(f"{problem} Sign in, and you can send what you typed again.", unsent)


def _sign_in_page(problem: str, unsent: Unsent | None) -> str:
    has_admin = any(user.role == Role.ADMIN for user in accounts.all_users(current_home()))
    kept = _UNSENT.dump_json(unsent).decode() if unsent else ""
    return page(
        "pages/sign_in.html",
        problem=problem,
        has_admin=has_admin,
        has_provider=bool(current_home().settings.oidc_issuer),
        unsent=kept,
        next_path=request.args.get("next"),
    )


def _unsent_in(text: str) -> Unsent | None:
    try:
        unsent = _UNSENT.validate_json(text)
    except ValidationError:
        return None
    return unsent if re.fullmatch(_OUR_PATH, unsent.path) else None


@routes.post("/sign-out")
@needs(Role.VIEWER)
def sign_out() -> ResponseReturnValue:
    accounts.end_sessions(current_home(), visitor().name)
    logout_user()
    session.clear()
    return redirect(url_for(".sign_in"), 303)


@routes.route("/account", methods=["GET", "POST"])
@needs(Role.VIEWER)
def account() -> ResponseReturnValue:
    home, name, status, problem = current_home(), visitor().name, 200, ""
    if request.method == "POST":
        try:
            return redirect(_change_account(name), 303)
        except BloomwheelError as error:
            status, problem = status_of(error)
    html = page(
        "pages/account.html",
        problem=problem,
        done="Your password is changed, and any tokens that you had no longer work."
        if "changed" in request.args
        else "",
        token=keys.just_made(home, request.args.get("made", ""), user_name=name),
        unlisted=session.get(UNLISTED),
        tokens=keys.keys_of(home, user_name=name),
    )
    return html, status


def _change_account(name: str) -> str:
    """Change the visitor's password or tokens, and return the address to go to."""
    home, form = current_home(), request.form
    if form.get("do") == "password":
        accounts.check_password(home, name, form.get("old", ""), request.remote_addr or "")
        accounts.set_user(home, name, None, form.get("new", ""))
        _start_session(name, form["new"])
        return url_for(".account", changed=1)
    if "revoke" in form:
        keys.revoke(home, form.get("revoke", 0, int), user_name=name)
        return url_for(".account")
    return url_for(
        ".account", made=keys.make_key_to_show(home, form.get("label", ""), user_name=name)
    )


@routes.route("/users", methods=["GET", "POST"])
@needs(Role.ADMIN)
def users() -> ResponseReturnValue:
    home, form = current_home(), request.form
    status, problem = 200, ""
    if request.method == "POST":
        name = form.get("name", "")
        try:
            if form.get("do") == "remove":
                accounts.remove_user(home, name, seen())
                done = "removed"
            else:
                role, password = form.get("role", None, Role), form.get("password") or None
                is_new = form.get("do") == "add"
                if is_new and not (password or home.settings.has_single_sign_on):
                    raise BloomwheelError("Give them a password, or they could not sign in.")
                accounts.set_user(
                    home, name, role, password, [] if is_new else seen(), form.get("sign_in_id")
                )
                done = "added" if is_new else "password" if password else "role"
                if done == "role" and "sign_in_id" in form:
                    done = "saved"
            return redirect(url_for(".users", done=done), 303)
        except BloomwheelError as error:
            status, problem = status_of(error)
    html = page(
        "pages/users.html",
        users=accounts.all_users(home),
        roles=Role,
        done="" if problem else _DONE.get(request.args.get("done", ""), ""),
        has_provider=bool(home.settings.oidc_issuer),
        has_single_sign_on=home.settings.has_single_sign_on,
        problem=problem,
        described=accounts.described,
        posted=form,
    )
    return html, status


def _start_session(name: str, password: str) -> None:
    user = accounts.check_password(current_home(), name, password, request.remote_addr or "")
    start_session(Account(Visitor(user.name, Role(user.role)), user.session_key))
