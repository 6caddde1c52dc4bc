"""The inputs, each in the shape that costs most for its size.

An input is a function of a `Scene` and a size. It gets ready, and returns a function that sends it and gives
a status.
"""

import asyncio
import json
import math
import struct
import uuid
import zlib
from dataclasses import dataclass
from io import BytesIO

import aiohttp
from PIL import Image

from tests.engine.files.samples import pdf
from tests.support.client import Client
from tests.support.server import Server

STORY = {"key": "story", "type": "long_text", "question": "What happened?"}
CODE = {"key": "code", "question": "Your code?", "pattern": "(a+)+"}
QUESTIONS = json.dumps({"slug": "limits", "title": "Limits", "files": True, "questions": [STORY, CODE]})
INPUTS = {}


@dataclass
class Scene:
    server: Server
    client: Client
    token: str

    async def form(self, path, fields):
        interview = await self.client.start_interview("limits")
        return lambda: status_of(self.client.post(interview + path, fields))

    async def files(self, *contents):
        return await self.form("messages/", multipart("files", contents))

    def api(self, body):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        return lambda: status_of(
            self.client.request("POST", "/api/chat", data=BytesIO(body.encode()), headers=headers)
        )

    async def journey(self, *questions, text=""):
        await self.client.sign_in("staff")
        document = {"format": 2, "slug": uuid.uuid4().hex, "title": "Large", "questions": questions}
        form = multipart(
            "file", [(text or json.dumps(document, separators=(",", ":"))).encode()], way="import"
        )

        async def send():
            status = await status_of(self.client.post("/manage/new/", form, htmx=False))
            return 422 if status == 200 else status  # The form comes back, with the reason.

        return send


def limit(name, size):
    return lambda prepare: INPUTS.update({name: (size, prepare)})


async def status_of(request):
    try:
        return (await request).status
    except aiohttp.ClientConnectionError:  # It was refused before it had all been sent.
        return 413


def multipart(name, contents, **fields):
    form = aiohttp.FormData(fields)
    for content in contents:
        form.add_field(name, BytesIO(content), filename="file")
    return form


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    packer, row = zlib.compressobj(), bytes(1 + 4 * width)
    rows = b"".join([*(packer.compress(row) for _ in range(height)), packer.flush()])
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def square(pixels, kind, mode="RGB", **options):
    side = math.isqrt(pixels)
    Image.new(mode, (side, side)).save(data := BytesIO(), kind, **options)
    return data.getvalue()


def chat(messages):
    last = {"role": "user", "parts": [{"type": "text", "text": "Hello"}]}
    return {"id": uuid.uuid4().hex, "journey": "limits", "messages": [*messages, last]}


@limit("Message length", 20_000)
async def _(scene, size):
    return await scene.form("messages/", {"text": ("sorry, 1, " * size)[:size]})


@limit("Edited answer, against a pattern", 20_000)
async def _(scene, size):
    return await scene.form("answers/code/", {"text": "a" * size})


@limit("Form fields", 15_000)
async def _(scene, size):
    # Encoded ahead, since doing that here would hold up the other visitor, who shares this event loop.
    body = aiohttp.BytesPayload(
        b"&".join([b"text=a"] * size), content_type="application/x-www-form-urlencoded"
    )
    return await scene.form("answers/story/", body)


@limit("Request size", 2_500_000)
async def _(scene, size):
    return await scene.form("messages/", {"text": "Hello", "padding": "a" * size})


@limit("Messages a minute", 60)
async def _(scene, size):
    path, text = await scene.client.start_interview("limits"), {"text": '"' * 20_000}

    async def send():
        """Then twelve tabs open the page, and read none of it."""
        statuses = [
            await status_of(scene.client.post(f"{path}messages/", text, htmx=False)) for _ in range(size)
        ]
        pages = await asyncio.gather(*(scene.client.http.get(scene.client.url + path) for _ in range(12)))
        return max(*statuses, *(page.status for page in pages))

    return send


@limit("A guest's text, sent and downloaded", 2_000_000)
async def _(scene, size):
    path = await scene.client.start_interview("limits")
    await scene.client.post(f"{path}messages/", {"text": "Hello"}, htmx=False)
    # To send it all would take two minutes, under the limit on messages.
    fill = "UPDATE {} SET {} WHERE conversation_id = %s"
    words, conversation = f"repeat('*', {size - 100})", path.split("/")[2]
    scene.server.query(fill.format("chat_input", f"text = {words}"), conversation)
    scene.server.query(
        fill.format("chat_message", f"content = replace(content, 'Hello', {words})"), conversation
    )

    async def send():
        status = await status_of(scene.client.post(f"{path}messages/", {"text": "Hello"}, htmx=False))
        downloads = (status_of(scene.client.get(f"{path}chat.md")) for _ in range(6 if status < 400 else 0))
        return max([status, *await asyncio.gather(*downloads)])

    return send


@limit("Edits a minute", 60)
async def _(scene, size):
    path = await scene.client.start_interview("limits")

    async def send():
        texts = ({"text": f"{number} ".ljust(20_000, "a")} for number in range(size))
        return max([await status_of(scene.client.post(f"{path}answers/story/", text)) for text in texts])

    return send


@limit("Frame size", 4096)
async def _(scene, size):
    tab = await scene.client.load(await scene.client.start_interview("limits"))

    async def send():
        async with scene.client.http.ws_connect(scene.client.url + tab.socket_path, autoping=False) as socket:
            await socket.send_str("a" * size)
            await socket.ping()
            async for message in socket:
                if message.type is aiohttp.WSMsgType.PONG:
                    return 200
        return 413

    return send


@limit("File size", 10_000_000)
async def _(scene, size):
    return await scene.files(pdf(padding=size))


@limit("Files a message", 5)
async def _(scene, size):
    return await scene.files(*[png(6000, 6000)] * size)


@limit("A guest's PDF pages", 30)
async def _(scene, size):
    return await scene.files(pdf(size))


@limit("Text, in bytes", 400_000)
async def _(scene, size):
    return await scene.files(("déjà vu\n" * (size // 10)).encode("cp1252"))


@limit("Image side", 30_000)
async def _(scene, size):
    return await scene.files(png(1, size))


@limit("Pixels of a PNG", 39_000_000)
async def _(scene, size):
    return await scene.files(png(math.isqrt(size), math.isqrt(size)))


@limit("Pixels of a JPEG", 52_000_000)
async def _(scene, size):
    return await scene.files(square(size, "JPEG", "L"))


@limit("Pixels of a WebP", 9_000_000)
async def _(scene, size):
    return await scene.files(square(size, "WEBP", lossless=True, method=0))


@limit("Pixels of a progressive JPEG", 26_000_000)
async def _(scene, size):
    return await scene.files(square(size, "JPEG", progressive=True, subsampling=0))


@limit("Pixels of a TIFF", 19_000_000)
async def _(scene, size):
    return await scene.files(square(size, "TIFF", "RGBA", compression="tiff_adobe_deflate", strip_size=2**30))


@limit("API messages", 10_000)
async def _(scene, size):
    return scene.api(json.dumps(chat([{"role": "user", "parts": []}] * (size - 1)), separators=(",", ":")))


@limit("API values", 200_000)
async def _(scene, size):
    parts = [{"type": ""}] * (size // 2 - 20) if size <= 200_000 else [{}] * 800_000  # All that 2.5 MB holds.
    return scene.api(json.dumps(chat([{"role": "assistant", "parts": parts}]), separators=(",", ":")))


@limit("Journey file", 10_000_000)
async def _(scene, size):
    return await scene.journey(text=QUESTIONS.replace('"limits"', f'"{uuid.uuid4().hex}"').ljust(size - 100))


@limit("Values in a file", 1_000_000)
async def _(scene, size):
    values = [{}] * min(size // 2 - 100, 3_000_000)  # All that 10 MB holds.
    typeform = {
        "title": uuid.uuid4().hex,
        "fields": [{"type": "short_text", "title": "Name?"}],
        "_links": values,
    }
    return await scene.journey(text=json.dumps(typeform, separators=(",", ":")))


@limit("Questions", 1000)
async def _(scene, size):
    later = ({"key": f"q{n}", "question": "Next?", "when": f"{{q{n - 1}}} != 'no'"} for n in range(1, size))
    return await scene.journey({"key": "q0", "question": "First?"}, *later)


@limit("Options in all", 50_000)
async def _(scene, size):
    question = {"type": "choice", "question": "Which?", "options": [str(n) for n in range(10_000)]}
    return await scene.journey(*({"key": f"q{n}", **question} for n in range(size // 10_000)))


@limit("Logic in all", 500_000)
async def _(scene, size):
    condition = " or ".join(["{story}='a'"] * 1333).ljust(20_000)
    return await scene.journey(
        STORY, *({"key": f"q{n}", "question": "Next?", "when": condition} for n in range(size // 20_000))
    )


@limit("Expression depth", 40)
async def _(scene, size):
    return await scene.journey(STORY, {**CODE, "when": "not " * (size - 2) + "{story} = 'a'"})


@limit("Pattern length", 1000)
async def _(scene, size):
    return await scene.journey({**CODE, "pattern": "[a-z]{1,9}" * (size // 10)})
