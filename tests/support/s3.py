"""An S3-compatible store on loopback: SeaweedFS if `weed` is on PATH, and otherwise a small stand-in.

SeaweedFS is 200 MB and takes seconds to start, so CI has the stand-in, which checks no signatures.
"""

import json
import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.redis import free_port
from tests.support.server import wait_for

WEED = shutil.which("weed")
KEYS = {
    "AWS_ACCESS_KEY_ID": "journey",
    "AWS_SECRET_ACCESS_KEY": "a/secret+key",
    "AWS_DEFAULT_REGION": "eu-west-1",
}


@contextmanager
def bucket(folder):
    """Yields the URL of an empty bucket."""
    with _seaweed(folder) if WEED else _stand_in() as port:
        yield f"http://127.0.0.1:{port}/uploads"


@contextmanager
def _seaweed(folder):
    key, secret, region = KEYS.values()
    user = {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    parts = ["master", "volume", "filer", "s3"]
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ["", ".grpc"]}
    command = [WEED, "server", "-s3", "-ip=127.0.0.1", f"-dir={folder}", f"-s3.config={folder}/s3.json"]
    command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=16", "-s3.port.iceberg=0"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    client = boto3.client(
        "s3",
        region,
        endpoint_url=f"http://127.0.0.1:{ports['s3.port']}",
        aws_access_key_id=key,
        aws_secret_access_key=secret,
        config=Config(retries={"total_max_attempts": 1}),
    )

    def takes_files():
        with suppress(BotoCoreError, ClientError):
            client.create_bucket(Bucket="uploads")
        with suppress(BotoCoreError, ClientError):
            return client.put_object(Bucket="uploads", Key="ready", Body=b"yes")

    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as weed,
    ):
        try:
            wait_for(takes_files, "SeaweedFS to start")
            client.put_object(Bucket="uploads", Key="warm", Body=b"yes")  # Its second write can take 20 s.
            yield ports["s3.port"]
        finally:
            weed.kill()


@contextmanager
def _stand_in():
    objects = {}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            objects[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
            self.answer(200)

        def do_DELETE(self):
            objects.pop(self.path, None)
            self.answer(204)

        def do_GET(self):
            if self.path in objects:
                return self.answer(200, objects[self.path])
            code = "NoSuchKey" if self.path.startswith("/uploads/") else "NoSuchBucket"
            return self.answer(404, f"<Error><Code>{code}</Code></Error>".encode())

        do_HEAD = do_GET

        def answer(self, status, body=b""):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
