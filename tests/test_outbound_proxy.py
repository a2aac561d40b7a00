"""Every outgoing request, through a local proxy that inspects TLS with a certificate of its own."""

import json
import ssl
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from components.application import create_server
from ingest.services import open_meteo_daily, usgs_daily
from models.alerts.notices import Channel, Recipient
from models.errors import BloomwheelError
from tests.inboxes import with_settings
from tests.servers import free_port
from tests.workflows.alerts.test_channels import notice, send
from tests.workflows.data.test_feeds import WEATHER, flow, page

DAY = date(2024, 7, 1)


class InspectingProxy(BaseHTTPRequestHandler):
    """Opens the tunnel's TLS itself, and answers for every service."""

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        try:
            with self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
                InspectingProxy(tunnel, self.client_address, self.server)
        except OSError:  # the client did not trust the certificate
            pass

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = self.server.service
        provider = {"issuer": url, "authorization_endpoint": f"{url}/authorize"}
        body = json.dumps(WEATHER | page([flow(str(DAY), "100")]) | provider).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def reaches(service, url, home):
    if service == "webhook":
        return send(home.settings, notice(), "1", Recipient(Channel.WEBHOOK, url)) == ""
    if service == "provider":
        home = with_settings(home, oidc_issuer=url, oidc_client_id="a", oidc_client_secret="b")
        return create_server(home.settings).test_client().get("/sign-in/oidc").status_code == 302
    try:
        if service == "weather":
            return b"25.125" in open_meteo_daily(url, "45,-90", DAY, DAY)
        return b",100" in usgs_daily(url, "USGS-01234567", DAY, DAY, {})[0]
    except BloomwheelError:
        return False


@pytest.mark.parametrize("service", ["webhook", "weather", "usgs", "provider"])
def test_the_proxy_is_used_once_the_system_trusts_it(service, home, tmp_path, monkeypatch):
    authority, system_store = trustme.CA(), tmp_path / "system.pem"
    for name in (
        "SSL_CERT_FILE",
        "SSL_CERT_DIR",
        "REQUESTS_CA_BUNDLE",
        "NO_PROXY",
        "no_proxy",
        "https_proxy",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("API_USGS_RETRIES", "0")
    monkeypatch.setattr(
        ssl.SSLContext,
        "set_default_verify_paths",
        lambda own: own.load_verify_locations(system_store),
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), InspectingProxy) as proxy:
        proxy.service = f"https://localhost:{free_port()}"  # nothing listens there
        proxy.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("localhost").configure_cert(proxy.tls)
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.server_port}")
        outcomes = []
        for trusted in trustme.CA(), authority:
            trusted.cert_pem.write_to_path(system_store)
            outcomes.append(reaches(service, proxy.service, home))
        proxy.shutdown()
    assert outcomes == [False, True]
