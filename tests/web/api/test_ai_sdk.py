"""The real `ai` package under Node, against the real server."""

import json
import shutil
import subprocess
import uuid
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from chat.engine.core.model import Usage
from chat.testing import ErrorEvent, Hold, HttpError, Thinking, ToolUse, Turn
from chat.web.api.completions import BROKE_OFF
from tests.engine.agents.test_web_search import CITED, FOUND, SEARCH
from tests.support.client import add_user
from tests.support.docs import example
from tests.support.node import npm_install
from tests.support.server import wait_for
from tests.web.api.test_chat import CARD


@pytest.fixture(scope="module", params=["6.0.347", "7.1.5"])
def script(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    (folder / "node_modules").symlink_to(npm_install(f"ai@{request.param}") / "node_modules")
    (folder / "options.mjs").write_text(example("developers/api.md", "options.mjs"))
    return shutil.copy(Path(__file__).parent / "client/chat.mjs", folder)


@pytest.fixture(scope="module")
def site(start_shared_server, _stand_in):
    model = {"ANTHROPIC_API_KEY": _stand_in.api_key, "ANTHROPIC_BASE_URL": _stand_in.url}
    server = start_shared_server(JOURNEY_RETRY_SECONDS=0.01, JOURNEY_USER_TOKENS=5_000_000, **model)
    add_user(server, "developer")
    server.query("UPDATE auth_user SET is_staff = true, is_superuser = true")
    server.token = server.run("create_token", "developer").splitlines()[-1]
    return server


def request(site, path, body=None):
    data = None if body is None else json.dumps(body).encode()
    return urlopen(Request(site.url + path, data, {"Authorization": f"Bearer {site.token}"}), timeout=30)


class NodeChat:
    def __init__(self, process):
        self.process, self.id = process, uuid.uuid4().hex
        self.call("open", {"id": self.id})

    def call(self, name, argument=None):
        print(json.dumps([name, argument]), file=self.process.stdin, flush=True)
        self.state = json.loads(self.process.stdout.readline())
        return self.state.get("result")

    def until(self, condition):
        wait_for(lambda: self.call("look") or condition(), f"the client, which had {self.state}", 20)

    def do(self, name, argument=None, status="ready"):
        """Waits for the one request that it must lead to."""
        expected = self.state["requests"] + 1
        self.call(name, argument)
        self.until(lambda: self.state["requests"] >= expected and self.state["status"] in ("ready", "error"))
        self.call("look")
        assert (self.state["status"], self.state["requests"]) == (status, expected), self.state

    @property
    def parts(self):
        return [part for part in self.state["messages"][-1]["parts"] if part["type"] != "step-start"]

    @property
    def lines(self):
        return [
            [
                part.get("text") or part.get("state") or part["type"]
                for part in message["parts"]
                if part["type"] != "step-start"
            ]
            for message in self.state["messages"]
        ]

    def answer(self, *selected):
        return {
            "tool": "askUser",
            "toolCallId": self.parts[-1]["toolCallId"],
            "output": {"selected": selected},
        }


@pytest.fixture
def chat(script, site, claude):
    command = ["node", script, site.url, site.token]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield NodeChat(process)
        finally:
            process.kill()


def test_a_card_a_regenerate_and_an_edit(chat, claude):
    claude.add(Turn(Thinking("Hm"), "Well.", CARD), "Tea it is.", "Another go.", Turn(SEARCH, FOUND, CITED))

    chat.do("sendMessage", {"text": "Hi"})
    assert chat.parts[-1]["input"]["question"] == "Which?"
    chat.do("addToolOutput", chat.answer("Tea"))
    assert chat.lines == [["Hi"], ["Hm", "Well.", "output-available", "Tea it is."]]
    chat.do("regenerate")
    assert chat.lines == [["Hi"], ["Another go."]]
    chat.do("sendMessage", {"text": "Tide?", "messageId": chat.state["messages"][0]["id"]})
    assert chat.lines == [["Tide?"], ["at six", "source-url"]] and len(claude.prompts[-1].messages) == 1


@pytest.mark.parametrize(("approved", "state"), [(True, "output-available"), (False, "output-denied")])
def test_an_approval(chat, claude, site, approved, state):
    [(page,)] = site.query(
        "INSERT INTO editor_page (title, slug, summary, state, updated_at) "
        "VALUES ('A', %s, '', 'draft', now()) RETURNING id",
        chat.id,
    )
    claude.add(Turn(ToolUse("unknown", "{"), ToolUse("delete", {"kind": "page", "id": page})), "As you say.")
    chat.call("open", {"id": chat.id, "body": {"agent": "editor"}})

    chat.do("sendMessage", {"text": "Delete it"})
    chat.do("addToolApprovalResponse", {"id": chat.parts[-1]["approval"]["id"], "approved": approved})

    assert chat.lines[-1] == ["output-error", state, "As you say."]
    assert bool(site.query("SELECT 1 FROM editor_page WHERE id = %s", page)) != approved
    stored = json.load(request(site, f"/api/chat/{chat.id}/messages"))["results"]
    assert [message["id"] for message in chat.call("validate", stored)] == [
        m["id"] for m in chat.state["messages"]
    ]


@pytest.mark.parametrize(
    ("approved", "states"), [(True, ["output-available"] * 2), (False, ["output-denied", "output-error"])]
)
def test_a_call_behind_an_approval_is_sent_when_its_turn_comes(chat, claude, approved, states):
    claude.add(Turn(ToolUse("set_menu", {"items": []}), ToolUse("read", {"kind": "menu"})), "As you say.")
    chat.call("open", {"id": chat.id, "body": {"agent": "editor"}})

    chat.do("sendMessage", {"text": "Empty the menu"})
    [asked] = [part for part in chat.parts if "approval" in part]
    chat.do("addToolApprovalResponse", {"id": asked["approval"]["id"], "approved": approved})

    assert chat.lines[-1] == [*states, "As you say."]


@pytest.mark.parametrize("keeps", ["nothing", "the stored messages", "what it had"])
def test_a_resume_after_a_card_while_the_model_is_still_writing(chat, claude, site, keeps):
    claude.add(Turn("Well.", CARD), Turn("Tea", hold := Hold(), " it is."))
    chat.do("sendMessage", {"text": "Hi"})
    chat.call("addToolOutput", chat.answer("Tea"))
    chat.until(lambda: chat.lines[-1][-1] == "Tea")  # So the first chunks came before the model had finished.
    chat.call("stop")
    stored = json.load(request(site, f"/api/chat/{chat.id}/messages"))["results"]
    messages = {"nothing": stored[:1], "the stored messages": stored}.get(keeps, chat.state["messages"])

    chat.call("open", {"id": chat.id, "messages": messages})
    chat.call("resumeStream")
    chat.until(lambda: chat.state["status"] == "streaming" and chat.lines[-1][-1] == "Tea")
    hold.release()
    chat.until(lambda: chat.state["status"] == "ready")

    assert chat.lines == [["Hi"], ["Well.", "output-available", "Tea it is."]]
    chat.do("resumeStream")


def test_a_failure_a_retry_and_the_stop_endpoint(chat, claude, site):
    claude.add(HttpError(401), Turn("So far", Hold()))
    chat.do("sendMessage", {"text": "Hi"}, status="error")
    assert "Your message is saved" in chat.state["error"]

    chat.call("regenerate")
    chat.until(lambda: chat.lines[-1] == ["So far"])
    request(site, f"/api/chat/{chat.id}/stop", {})

    chat.until(lambda: chat.state["status"] == "ready")
    claude.hung_up.wait()
    assert chat.lines == [["Hi"], ["So far"]]


def test_a_journey_starts_with_no_message_and_a_reply_that_ends_on_a_tool_does_not_loop(chat, claude):
    say = {
        "answers": [{"key": "companyName", "said": "Acme", "value": "Acme"}],
        "next": "websiteUrl",
        "say": "Site?",
    }
    claude.add(lambda prompt: ToolUse("recordAnswers", say))
    chat.call("open", {"id": chat.id, "body": {"journey": "onboarding", "consent": True}})

    chat.do("sendMessage")
    chat.do("sendMessage", {"text": "Acme"})

    assert [message["role"] for message in chat.state["messages"]] == ["assistant", "user", "assistant"]
    assert "output-available" in chat.lines[-1]


def test_a_completion(chat, claude):
    claude.add("Roses are red.")

    assert chat.call("complete", "A poem") == "Roses are red."


def test_an_object_streams_as_text_under_its_registered_schema(site, claude):
    claude.add(Turn('{"title": ', hold := Hold(), '"Intake"}'))

    with request(site, "/api/object/journey", {"about": "plumbers"}) as response:
        assert response.read(9) == b'{"title":'
        hold.release()
        assert response.read() == b' "Intake"}'

    [prompt] = claude.prompts
    assert (
        prompt.said == ['{"about": "plumbers"}']
        and "questions" in prompt.settings.output_schema["properties"]
    )


def test_a_completion_that_breaks_off_says_so_and_one_that_is_left_hangs_up(site, claude):
    claude.add(Turn("So", hold := Hold(), ErrorEvent()), Turn("So", Hold()))

    with request(site, "/api/completion", {"prompt": "Go"}) as response:
        hold.release()
        assert response.read().decode() == f"So{BROKE_OFF}"
    request(site, "/api/completion", {"prompt": "Go"}).close()

    claude.hung_up.wait()


@pytest.mark.parametrize(
    ("path", "turn", "status"),
    [("/api/completion", HttpError(401), 502), ("/api/object/none", "", 404), ("/api/completion", None, 429)],
)
def test_a_failure_before_the_first_words_has_a_status(site, claude, path, turn, status):
    if turn is None:
        claude.add(Turn("Dear", usage=Usage(5_000_000)))
        request(site, path, {"prompt": "Go"}).read()
    claude.add(turn or "Unused")

    with pytest.raises(HTTPError) as caught:
        request(site, path, {"prompt": "Go"})

    site.query("DELETE FROM chat_account")
    assert caught.value.status == status and json.load(caught.value)["error"]
