"""Our Daphne around a tiny application, as a program. `/SIZE/COUNT` is a socket that sends random text."""

import asyncio
import json
import os
import sys

from journey.server import address, websocket
from journey.server.web import WebServer

websocket._COMPRESSOR_SECONDS = 0.05
state = {"sent": 0, "senders": 0}


async def application(scope, receive, send):
    await receive()
    if scope["type"] == "http":
        body = json.dumps({**state, "loop": type(asyncio.get_running_loop()).__module__}).encode()
        await send({"type": "http.response.start", "status": 200})
        if scope["path"] == "/break":
            raise ConnectionError("Broken on purpose")
        await send({"type": "http.response.body", "body": body})
        return
    size, count = map(int, scope["path"].strip("/").split("/"))
    await send({"type": "websocket.accept"})
    state.update(sent=0, senders=state["senders"] + 1)
    for _ in range(count):
        await send({"type": "websocket.send", "text": os.urandom(size // 2).hex()})
        state["sent"] += size
    state["senders"] -= 1
    while (message := await receive())["type"] == "websocket.receive":
        await send({"type": "websocket.send", "text": message["text"]})


async def job():
    print(f"running at http://127.0.0.1:{port}/", flush=True)
    if "--fail" in sys.argv:
        raise RuntimeError("The job broke")
    try:
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0.2)
        print("The job has drained")


listener = address.listen("127.0.0.1", 0)
port = listener.getsockname()[1]
server = WebServer(application, listener, [job])
server.run()
sys.exit(server.failed)
