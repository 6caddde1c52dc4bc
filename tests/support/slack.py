"""A loopback stand-in for a Slack incoming webhook. It refuses what Slack documents as invalid."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "s3cretOfTheChannel"
_LONGEST = {"header": 150, "section": 3000}
_TEXT_FIELDS = {"plain_text": {"type", "text", "emoji"}, "mrkdwn": {"type", "text", "verbatim"}}


def error_in(message):
    if not set(message) <= {"text", "blocks", "mrkdwn", "unfurl_links", "unfurl_media"}:
        return "invalid_payload"
    if not message.get("text"):
        return "no_text"
    blocks = message.get("blocks", [])
    return "" if len(blocks) <= 50 and all(map(_is_valid, blocks)) else "invalid_blocks"


def _is_valid(block):
    if set(block) != {"type", "text"} or block["type"] not in _LONGEST:
        return False
    kind, text = block["text"]["type"], block["text"]["text"]
    return (
        set(block["text"]) <= _TEXT_FIELDS.get(kind, set())
        and (kind == "plain_text" or block["type"] == "section")
        and 1 <= len(text.encode("utf-16-le")) // 2 <= _LONGEST[block["type"]]
        and not re.search("&(?!amp;|lt;|gt;)", text)
    )


class Slack(ThreadingHTTPServer):
    """`messages` has what it took. It first gives each of `replies`: a status and a body, or raw bytes."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            reply = self.server.replies.pop(0) if self.server.replies else self.take(body)
            if isinstance(reply, bytes):
                self.wfile.write(reply)
                return
            self.send_response(reply[0])
            if reply[0] == 429:
                self.send_header("Retry-After", "90")
            self.end_headers()
            self.wfile.write(reply[1].encode())

        def take(self, body):
            if not self.path.endswith(f"/{SECRET}"):
                return 404, "no_service"
            if self.headers["Content-Type"] != "application/json":
                return 400, "invalid_payload"
            if error := error_in(message := json.loads(body)):
                return 400, error
            self.server.messages.append(message)
            return 200, "ok"

        def log_message(self, *arguments):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.messages, self.replies = [], []
        self.url = f"http://127.0.0.1:{self.server_port}/services/T1/B1/{SECRET}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)
