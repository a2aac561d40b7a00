"""Signing in, one's own password and API tokens, and the list of users."""

import re
from datetime import timedelta

from flask import Blueprint, Flask, abort, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_login import login_user, logout_user

from components.api import status_of
from components.web.access import Account, Visitor, is_single_user, needs, visitor
from components.web.context import current_home
from components.web.templating import page
from models.errors import BloomwheelError
from models.user_roles import Role
from workflows.admin import accounts, keys

routes = Blueprint("accounts", __name__)
SESSION = timedelta(hours=12)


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
    home, status, problem = current_home(), 200, ""
    if request.method == "POST":
        try:
            _start_session(request.form.get("name", ""), request.form.get("password", ""))
            wanted = request.args.get("next", "")
            is_ours = re.fullmatch(r"/(?![/\\])[^\x00-\x1f]*", wanted)
            return redirect(request.script_root + (wanted if is_ours else "/"), 303)
        except BloomwheelError as error:
            status, problem = status_of(error)
    has_admin = any(user.role == Role.ADMIN for user in accounts.all_users(home))
    return page("pages/sign_in.html", problem=problem, has_admin=has_admin), status


@routes.post("/sign-out")
@needs(Role.VIEWER)
def sign_out() -> ResponseReturnValue:
    accounts.end_sessions(current_home(), visitor().name)
    logout_user()
    return redirect(url_for(".sign_in"), 303)


@routes.route("/account", methods=["GET", "POST"])
@needs(Role.VIEWER)
def account() -> ResponseReturnValue:
    home, form, name = current_home(), request.form, visitor().name
    status = 200
    problem = done = token = ""
    try:
        if form.get("do") == "password":
            accounts.check_password(home, name, form.get("old", ""), request.remote_addr or "")
            accounts.set_user(home, name, None, form.get("new", ""))
            _start_session(name, form["new"])
            done = "Your password is changed."
        elif form.get("do") == "token":
            token = keys.make_key(home, form.get("label", ""), user_name=name)
        elif "revoke" in form:
            keys.revoke(home, form.get("revoke", 0, int), user_name=name)
    except BloomwheelError as error:
        status, problem = status_of(error)
    tokens = keys.keys_of(home, user_name=name)
    html = page("pages/account.html", problem=problem, done=done, token=token, tokens=tokens)
    return html, status


@routes.route("/users", methods=["GET", "POST"])
@needs(Role.ADMIN)
def users() -> ResponseReturnValue:
    home, form = current_home(), request.form
    status, problem = 200, ""
    if request.method == "POST":
        name = form.get("name", "")
        try:
            if form.get("do") == "remove":
                accounts.remove_user(home, name)
            elif form.get("do") == "add" and accounts.user_where(
                home, name=accounts.account_name(name)
            ):
                raise BloomwheelError(f'There is already a user "{name}". Change them in the list.')
            else:
                role = form.get("role", None, Role)
                accounts.set_user(home, name, role, form.get("password") or None)
            return redirect(url_for(".users"), 303)
        except BloomwheelError as error:
            status, problem = status_of(error)
    html = page("pages/users.html", users=accounts.all_users(home), roles=Role, problem=problem)
    return html, status


def _start_session(name: str, password: str) -> None:
    user = accounts.check_password(current_home(), name, password, request.remote_addr or "")
    session.clear()
    session.permanent = True
    login_user(Account(Visitor(user.name, Role(user.role)), user.session_key))
