"""Real loopback servers for what Journey sends out: a webhook endpoint and an SMTP server."""

import email
import email.policy
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller


class Endpoint(ThreadingHTTPServer):
    """`received` has (body, headers) pairs. It answers with each of `statuses`, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server = self.server
            server.received.append((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.send_header("Location", server.url)
            if server.retry_after:
                self.send_header("Retry-After", server.retry_after)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.received, self.statuses, self.url = [], [], f"http://127.0.0.1:{self.server_port}/hook"
        self.retry_after = ""
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server


class Mailbox:
    """For an address in `refusals`, it gives each of those replies, and then accepts it."""

    def __init__(self):
        self.received, self.refusals, self.data_refusals = [], {}, []

    @property
    def addresses(self):
        return [address for recipients, _ in self.received for address in recipients]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if replies := self.refusals.get(address):
            return replies.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.data_refusals:
            return self.data_refusals.pop(0)
        self.received.append(
            (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
        )
        return "250 OK"


@pytest.fixture
def mailbox(settings):
    """`received` has (recipients, message) pairs. This process's mail goes to it too."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    box = Mailbox()
    box.url = f"smtp://127.0.0.1:{port}"
    controller = Controller(box, hostname="127.0.0.1", port=port, server_hostname="localhost")
    controller.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
    yield box
    controller.stop()
