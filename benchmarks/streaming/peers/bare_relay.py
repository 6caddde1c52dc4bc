"""The least that Python can do: pass each delta's text on as it comes. It understands only the mock."""

import asyncio
import json
import os
import re
from contextlib import closing, suppress
from urllib.parse import urlsplit

MODEL = urlsplit(os.environ["MODEL_URL"])


async def serve(from_reader, to_reader):
    with closing(to_reader), suppress(asyncio.IncompleteReadError, ConnectionError):
        while head := await from_reader.readuntil(b"\r\n\r\n"):
            body = await from_reader.readexactly(int(re.search(rb"(?i)length: *(\d+)", head)[1]))
            await relay(head + body, to_reader)


async def relay(request, to_reader):
    from_model, to_model = await asyncio.open_connection(MODEL.hostname, MODEL.port)
    with closing(to_model):
        to_model.write(request)
        to_reader.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        async for line in from_model:
            if line.startswith(b"event: message_stop"):
                break
            if b"text_delta" in line:
                text = json.loads(line.removeprefix(b"data:"))["delta"]["text"].encode()
                to_reader.write(f"{len(text):x}\r\n".encode() + text + b"\r\n")
    to_reader.write(b"0\r\n\r\n")


async def main():
    server = await asyncio.start_server(serve, "127.0.0.1", int(os.environ["PORT"]), backlog=1000)
    await server.serve_forever()


asyncio.run(main())
