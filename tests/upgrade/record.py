"""Records what a release stores, for the upgrade tests to open.

Copy this folder into a checkout of the release and run `bin/test tests/upgrade/record.py` there. It fills
the folder named after that commit, which must already hold a `journey.json`.
"""

import gzip
import json
import re
import shutil
import subprocess
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp

from chat.testing import StandIn, ToolUse
from tests.support.client import Client, add_user, until
from tests.support.interviewer import interviewer, propose
from tests.support.redis import Redis
from tests.support.server import Server

SECRET_KEY = "the key of the recorded site, which is fifty characters long"
TO_THE_REVIEW = ["Bo", "Small", "Music", "Lights and a piano", "$400", "3 May 2027", "skip"]


class Recording:
    def __init__(self, server, stack):
        self.server, self.stack, self.people = server, stack, {}

    async def browser(self):
        return await self.stack.enter_async_context(Client(self.server.url))

    async def interview(self, name, *replies):
        client = await self.browser()
        consent = re.search(r'name="consent" value="(\w+)"', (await client.get("/j/studio/")).text)[1]
        path = (await client.post("/j/studio/", {"consent": consent}, htmx=False)).headers["Location"]
        for reply in replies:
            await client.post(f"{path}messages/", {"text": reply}, htmx=False)
        cookie = next(cookie.value for cookie in client.http.cookie_jar if cookie.key == "journey_guest")
        self.people[name] = {"path": path, "cookie": cookie}
        return client, path

    async def confirm(self, client, path):
        revision = re.search(r'name="revision" value="(\d+)"', (await client.get(path)).text)[1]
        assert (await client.post(f"{path}confirm/", {"revision": revision})).status == 204


def release_folder():
    commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], text=True).strip()
    return Path(__file__).parent / commit


def dump(url, path):
    """Writes plain statements, which need no `psql` to be read back."""
    command = ["pg_dump", "--inserts", "--rows-per-insert=100", "--no-owner", "--no-comments", url]
    sql = re.sub(r"^(--|\\).*\n", "", subprocess.check_output(command, text=True), flags=re.MULTILINE)
    path.write_bytes(gzip.compress(sql.encode(), mtime=0))


async def test_record(own_database):
    folder, found = release_folder(), {"secret_key": SECRET_KEY}
    server = Server(DATABASE_URL=own_database, JOURNEY_SECRET_KEY=SECRET_KEY)
    async with AsyncExitStack() as stack:
        claude = stack.enter_context(StandIn(interviewer))
        stack.enter_context(server).start()
        server.run("import_journey", folder / "journey.json")
        site = Recording(server, stack)
        [(journey,)] = server.query("SELECT id FROM interview_journey WHERE slug = 'studio'")
        add_user(server, "owner")
        server.query("UPDATE auth_user SET is_staff = true, is_superuser = true")
        server.query(
            "INSERT INTO interview_webhook (journey_id, url, secret, active) VALUES (%s, %s, %s, true)",
            journey,
            "http://127.0.0.1:9/hook",
            "whsec_" + "c2VjcmV0" * 4,
        )

        await site.interview("at a card", "Al")
        await site.interview("at a question", "Cy", "Large")
        await site.interview("in review", *TO_THE_REVIEW)
        client, path = await site.interview("completed with a gap", *TO_THE_REVIEW)
        await site.confirm(client, path)
        await client.post(f"{path}answers/plan/", {"selected": "Large"}, htmx=False)
        link = (await client.post(f"{path}links/")).text
        found["device link"] = re.search(r"/continue/[\w-]+/", link)[0]

        owner = await site.browser()
        await owner.sign_in("owner")
        form = {"label": "Di", "answer-name": "Di", "answer-plan": "large", "answer-start-day": "3 May 2027"}
        shared = await owner.post(f"/admin/interview/journey/{journey}/share/", form, htmx=False)
        found["personal link"] = re.search(r"/j/studio/for/[\w-]+/", shared.text)[0]
        found["token"] = server.run("create_token", "owner").split()[-1]
        server.run("duplicate_journey", "studio", "studio-draft")

        server.env |= {"ANTHROPIC_API_KEY": claude.api_key, "ANTHROPIC_BASE_URL": claude.url}
        server.restart()
        await site.interview("at the model's card", "Ed", "Small")
        client, path = await site.interview("at a proposal")
        claude.add(propose(("name", "I am Flo", "Flo"), ("plan", "the large plan", "Large")))
        brief = aiohttp.FormData()
        brief.add_field("files", b"I am Flo, and we want the large plan.", filename="brief.txt")
        await client.post(f"{path}messages/", brief, htmx=False)
        found["approval"] = await owner.start_chat("editor")
        claude.add(ToolUse("save_page", {"title": "Opening hours", "state": "published"}))
        await owner.post(f"{found['approval']}messages/", {"text": "Publish our hours"}, htmx=False)
        assert "Approve" in (await owner.get(found["approval"])).text

        server.env |= {"ANTHROPIC_API_KEY": None}
        server.restart()
        client, path = await site.interview("completed", *TO_THE_REVIEW)
        waiting, waiting_path = await site.interview("waiting for a run")
        await until(lambda: not server.query("SELECT FROM chat_run WHERE ending = ''"))
        server.arguments, server.env["REDIS_URL"] = ["--no-worker"], stack.enter_context(Redis()).start().url
        server.restart()
        await site.confirm(client, path)
        await waiting.send(waiting_path, "Gus")

        for format in ("json", "csv"):
            export = server.run("export_answers", "studio", "--format", format)
            (folder / f"answers.{format}").write_text(export)
        (folder / "exported.json").write_text(server.run("export_journey", "studio"))
        (folder / "site.json").write_text(json.dumps({**found, "people": site.people}, indent=2) + "\n")
        server.stop()
        shutil.copytree(server.folder / "data" / "uploads", folder / "uploads")
        dump(own_database, folder / "database.sql.gz")
