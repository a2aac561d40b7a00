"""A real mail server and a real webhook on the loopback address, which keep what they are sent."""

import asyncio
import email
import email.policy
import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.servers import free_port
from workflows.settings import Settings

DUTY = "duty@utility.example"


@dataclass
class Inboxes:
    mail: list = field(default_factory=list)  # each recipient with its message
    posts: list = field(default_factory=list)
    refusals: dict = field(default_factory=dict)  # the mail server's answer, by address
    hook_status: int = 200
    slow: dict = field(default_factory=dict)  # seconds that the answer takes, by address or path
    settings: dict = field(default_factory=dict)  # that lead to both, and to DUTY

    def bodies(self, address=DUTY):
        return [message.get_content() for to, message in self.mail if to == address]

    def subjects(self, address=DUTY):
        return [message["Subject"].partition(": ")[2] for to, message in self.mail if to == address]

    async def handle_RCPT(self, server, session, envelope, address, options):
        await asyncio.sleep(self.slow.get(address, 0))
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.mail += [(address, message) for address in envelope.rcpt_tos]
        return "250 OK"


@contextmanager
def inboxes(**smtp_options):
    got = Inboxes()

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body, status = self.rfile.read(int(self.headers["Content-Length"])), got.hook_status
            if status < 300:
                got.posts.append(json.loads(body))
            if seconds := got.slow.get(self.path):
                self.trickle(seconds)
                return
            self.send_response(status)
            self.end_headers()
            self.wfile.write(f"No workflow at {self.path}".encode() if status >= 300 else b"")

        def trickle(self, seconds):
            """Send a header, a byte at a time, so that no single read times out."""
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.0 200 OK\r\nX-Slow: ")
                for _ in range(int(seconds * 20)):
                    self.wfile.write(b"z")
                    time.sleep(0.05)

        def log_message(self, *_):
            pass

    smtp = Controller(got, "127.0.0.1", free_port(), **smtp_options)
    http = ThreadingHTTPServer(("127.0.0.1", 0), Hook)
    smtp.start()
    threading.Thread(target=http.serve_forever, args=[0.02]).start()
    got.settings = {
        "notify_emails": DUTY,
        "smtp_host": "127.0.0.1",
        "smtp_port": smtp.port,
        "smtp_security": "none",
        "webhook_url": f"http://127.0.0.1:{http.server_port}/secret-path",
    }
    try:
        yield got
    finally:
        smtp.stop()
        http.shutdown()
        http.server_close()


def with_settings(home, **settings):
    return replace(home, settings=Settings(**dict(home.settings) | settings))
