"""A Messages API that only keeps time. It is a process of its own, and cheap, so that it is never the limit.

The newest `[play NAME SHAPE DELTAS MILLISECONDS CROWD]` in a request says what to stream. With a CROWD, it
waits until that many have asked, and then starts them over one second. `GET /log` returns, by name, when
each request came and when each delta was written.

An interviewer gets the deltas where Claude puts them: in `say`, in the call that records the answer.
"""

import asyncio
import json
import re
import sys
import time
from contextlib import suppress
from functools import cache

import uvloop

from benchmarks.streaming.answers import deltas_of

THINKING_SECONDS = 0.2
CALL = {"type": "tool_use", "id": "toolu_1", "name": "recordAnswers", "input": {}}
ANSWER = {"key": "q0", "said": "We moved house", "value": "We moved house"}
ARGUMENTS = json.dumps({"answers": [ANSWER], "next": "q1", "say": ""})
log = {}


def chunk(*events):
    data = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
    return f"{len(data):x}\r\n".encode() + data + b"\r\n"


def block_delta(text, *, in_call):
    delta = (
        {"type": "input_json_delta", "partial_json": text}
        if in_call
        else {"type": "text_delta", "text": text}
    )
    return {"type": "content_block_delta", "index": 0, "delta": delta}


@cache
def recording(shape, length, in_call):
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "mock", "content": []}
    block = CALL if in_call else {"type": "text", "text": ""}
    opening = chunk(
        {"type": "message_start", "message": {**message, "usage": {"input_tokens": 30, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        *([block_delta(ARGUMENTS.removesuffix('"}'), in_call=True)] if in_call else []),
    )
    middle = [
        chunk(block_delta(json.dumps(text)[1:-1] if in_call else text, in_call=in_call))
        for text in deltas_of(shape, length)
    ]
    reason = "tool_use" if in_call else "end_turn"
    closing = chunk(
        *([block_delta('"}', in_call=True)] if in_call else []),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": length}},
        {"type": "message_stop"},
    )
    return opening, middle, closing + b"0\r\n\r\n"


async def play(writer, body):
    arrived = time.monotonic()
    name, shape, length, gap, crowd = body.rpartition(b"[play ")[2].partition(b"]")[0].decode().split()
    opening, middle, closing = recording(shape, int(length), b"recordAnswers" in body)
    entry = log[name] = {"arrived": arrived, "written": []}
    writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n")
    writer.write(opening)
    start = arrived + THINKING_SECONDS
    if int(crowd):
        place = len(log) / int(crowd)
        while 0 < len(log) < int(crowd):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        start = time.monotonic() + THINKING_SECONDS + place
    for number, delta in enumerate(middle):
        await asyncio.sleep(start + number * int(gap) / 1000 - time.monotonic())
        entry["written"].append(time.monotonic())
        writer.write(delta)
    writer.write(closing)


async def serve(reader, writer):
    with suppress(asyncio.IncompleteReadError, ConnectionError, RuntimeError):  # The caller has gone.
        while head := await reader.readuntil(b"\r\n\r\n"):
            if head.startswith(b"POST"):
                await play(writer, await reader.readexactly(int(re.search(rb"(?i)length: *(\d+)", head)[1])))
                continue
            body = b"{}"
            if head.startswith(b"GET /log"):
                body = json.dumps(log).encode()
                log.clear()
            writer.write(f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
    writer.close()


async def main(port):
    await (await asyncio.start_server(serve, "127.0.0.1", port, backlog=1000)).serve_forever()


if __name__ == "__main__":
    uvloop.run(main(int(sys.argv[1])))
