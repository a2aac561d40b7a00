"""A small OpenID Connect provider, which requires a nonce, PKCE and the client's secret."""

import base64
import hashlib
import secrets
import time
from contextlib import contextmanager
from urllib.parse import urlencode

from flask import Flask, redirect, request
from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.servers import serving_in_thread

CLIENT_ID, CLIENT_SECRET = "bloomwheel", "a-secret"


@contextmanager
def identity_provider(people):
    """Yield a provider whose page has a button for each of `people`, who are claims by subject.

    Its address is `url`. A test can change its `signing_key`, or claims through `overrides`.
    """
    app, grants = Flask(__name__), {}
    published = app.signing_key = RSAKey.generate_key(2048, {"kid": "1"})
    app.overrides = {}

    @app.get("/.well-known/openid-configuration")
    def metadata():
        return {
            "issuer": app.url,
            "authorization_endpoint": f"{app.url}/authorize",
            "token_endpoint": f"{app.url}/token",
            "jwks_uri": f"{app.url}/keys",
        }

    @app.get("/keys")
    def keys():
        return {"keys": [published.as_dict(private=False)]}

    @app.route("/authorize", methods=["GET", "POST"])
    def authorize():
        if request.method == "GET":
            buttons = "".join(f'<button name="sub" value="{sub}">{sub}</button>' for sub in people)
            return f'<form method="post">{buttons}</form>'
        code = secrets.token_hex()
        grants[code] = request.values.to_dict()
        answer = urlencode({"code": code, "state": request.args["state"]})
        return redirect(f"{request.args['redirect_uri']}?{answer}")

    @app.post("/token")
    def token():
        grant, client = grants.pop(request.form["code"]), request.authorization
        digest = hashlib.sha256(request.form["code_verifier"].encode()).digest()
        if (
            (client.username, client.password) != (CLIENT_ID, CLIENT_SECRET)
            or base64.urlsafe_b64encode(digest).decode().rstrip("=") != grant["code_challenge"]
            or request.form["redirect_uri"] != grant["redirect_uri"]
        ):
            return {"error": "invalid_grant"}, 400
        now = int(time.time())
        claims = {"iss": app.url, "aud": CLIENT_ID, "iat": now, "exp": now + 600}
        claims |= {"sub": grant["sub"], "nonce": grant["nonce"], **people[grant["sub"]]}
        signed = jwt.encode({"alg": "RS256", "kid": "1"}, claims | app.overrides, app.signing_key)
        return {"token_type": "Bearer", "access_token": "unused", "id_token": signed}

    with serving_in_thread(app) as url:
        app.url = url.replace("127.0.0.1", "localhost")  # another site, to the browser
        yield app
