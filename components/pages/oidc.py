"""Signing in at an identity provider, such as Entra ID, with OpenID Connect."""

import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import truststore
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.flask_client import OAuth
from flask import Blueprint, Flask, abort, current_app, request, session, url_for
from flask.typing import ResponseReturnValue
from requests import RequestException
from requests.adapters import HTTPAdapter

from components.pages.accounts import go_on_to
from components.web.access import UNLISTED, Account, Visitor, needs, start_session
from components.web.context import current_home
from models.errors import BloomwheelError, ForbiddenError
from models.user_roles import Role
from workflows.admin import accounts
from workflows.settings import Settings

routes = Blueprint("oidc", __name__, url_prefix="/sign-in/oidc")
_PATIENCE_SECONDS = 15
_LONGEST_NEXT = 1_000  # it waits in a cookie


class _SystemCertificates(HTTPAdapter):
    """Trusts what the system does, such as a proxy that inspects TLS."""

    def build_connection_pool_key_attributes(self, *args: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **options)
        return host, {**pool, "ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def install(server: Flask, settings: Settings) -> None:
    """Add the routes. The provider is not asked anything until someone signs in."""
    provider: Any = OAuth(server).register(
        "provider",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret.get_secret_value(),
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile",
            "code_challenge_method": "S256",
            "default_timeout": _PATIENCE_SECONDS,
        },
    )
    plain_session = provider.client_cls

    def open_session(**options: Any) -> Any:
        opened = plain_session(**options)
        opened.mount("https://", _SystemCertificates())
        return opened

    provider.client_cls = open_session
    server.extensions["oidc"] = provider
    server.register_blueprint(routes)


@routes.get("")
@needs(None)
def start() -> ResponseReturnValue:
    """Send the browser to the provider, with a new state, nonce and PKCE challenge."""
    wanted = request.args.get("next", "")
    session["next"] = wanted if len(wanted) <= _LONGEST_NEXT else ""
    with _provider() as provider:
        return provider.authorize_redirect(url_for(".finish", _external=True))


@routes.get("/callback")
@needs(None)
def finish() -> ResponseReturnValue:
    """Check the provider's answer, and sign in the person whom it names."""
    with _provider() as provider:
        claims = provider.authorize_access_token().get("userinfo") or {}
    # The only claims that a person cannot change. An admin can look up Entra ID's `oid`.
    sign_in_id = str(claims.get("oid") or claims.get("sub") or "")
    if not sign_in_id or not sign_in_id.isprintable():
        raise BloomwheelError("The identity provider did not say who you are.")
    home, wanted = current_home(), session.get("next", "")
    if user := accounts.user_signed_on_as(home, sign_in_id):
        start_session(Account(Visitor(user.name, Role(user.role)), user.session_key))
    elif home.settings.sso_role == "none":
        raise ForbiddenError(
            f"You are not on the list of users. Give an admin your sign-in ID: {sign_in_id}"
        )
    else:
        start_session(Account(Visitor(), UNLISTED))
        session[UNLISTED] = {"name": _unlisted_name(claims, sign_in_id), "sign_in_id": sign_in_id}
    return go_on_to(wanted)


def _unlisted_name(claims: Mapping[str, Any], sign_in_id: str) -> str:
    """Return a name for the log, with part of the ID so that nobody passes for a listed user."""
    chosen = str(claims.get("preferred_username") or claims.get("name") or "unlisted")
    return accounts.account_name(
        f"{''.join(filter(str.isprintable, chosen)):.80} ({sign_in_id:.8})"
    )


@contextmanager
def _provider() -> Iterator[Any]:
    """Give Authlib's client, and turn its failures into messages."""
    try:
        yield current_app.extensions["oidc"]
    except AuthlibBaseError as error:
        # Anyone can put a description in the address, so it is logged and not shown.
        current_app.logger.warning("A sign-in at the identity provider failed: %.500r", str(error))
        raise BloomwheelError(
            "The sign-in was refused or has expired. Try again. The server's log has the reason."
        ) from None
    except RequestException as error:
        current_app.logger.error("The identity provider cannot be used: %s", error)
        abort(502, "The identity provider cannot be reached. Try later, or use a password.")
