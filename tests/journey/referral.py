"""A short interview whose first answer is a file."""

import re

import aiohttp

LETTER = b"Please see this patient about her knee."
QUESTIONS = [
    {"key": "letter", "type": "file", "question": "Your referral?"},
    {"key": "name", "question": "What is your name?"},
]


async def send_letter(client, path):
    """Answers the first card, and returns the response."""
    forms = (await client.load(path)).page.find("#messages").all("form")
    [action] = [form.attributes["action"] for form in forms if "/calls/" in form.attributes["action"]]
    form = aiohttp.FormData()
    form.add_field("files", LETTER, filename="letter.txt")
    return await client.post(action, form, htmx=False)


async def finish(client, path):
    await client.post(f"{path}messages/", {"text": "Ada"}, htmx=False)
    revision = re.search(r'name="revision" value="(\d+)"', (await client.get(path)).text)[1]
    assert (await client.post(f"{path}confirm/", {"revision": revision})).status == 204


async def letter_of(client, path):
    """Downloads the file by the link on the person's page."""
    return await client.get(re.search(rf"{path}answers/files/[\w-]+/", (await client.get(path)).text)[0])
