import pytest
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes

from chat.engine.core.model import Usage
from chat.testing import HttpError, ToolUse, Turn


@pytest.fixture
def search(claude, member, start_chat):
    def search():
        member.is_staff = member.is_superuser = True
        member.save()
        call = Turn(ToolUse("search_site", {"query": "secret recipe"}), usage=Usage(1, 2, 3, 4))
        claude.add(HttpError(529, "About the secret"), call, "No secret there.")
        talk = start_chat("editor")
        talk.say("Find the secret")
        return talk

    return search


def test_there_are_no_spans_by_default(spans, search):
    search()

    assert spans() == ()


def test_a_run_has_its_steps_and_tools_inside_it_and_none_of_their_words(spans, search, settings):
    settings.JOURNEY_TELEMETRY = "spans"

    talk = search()

    failed, step, tool, _, run = spans()
    assert [span.name for span in (run, step, tool)] == [
        "invoke_agent editor",
        "chat claude-sonnet-5-6",
        "execute_tool search_site",
    ]
    assert {span.parent.span_id for span in spans()[:-1]} == {run.context.span_id}
    assert (failed.attributes["error.type"], failed.status.is_ok, run.status.is_ok) == ("busy", False, True)
    assert step.attributes["gen_ai.usage.input_tokens"] == 8
    assert run.attributes["gen_ai.conversation.id"] == str(talk.id)
    assert "secret" not in "".join(span.to_json() for span in spans())


def test_words_are_recorded_when_asked_for_under_the_conventions_names(spans, search, settings):
    settings.JOURNEY_TELEMETRY = "content"

    search()

    _, _, tool, last, _ = spans()
    assert "secret recipe" in tool.attributes["gen_ai.tool.call.arguments"]
    assert "Find the secret" in last.attributes["gen_ai.input.messages"]
    assert "No secret there." in last.attributes["gen_ai.output.messages"]
    used = {name for span in spans() for name in span.attributes if name.startswith("gen_ai.")}
    assert used <= {value for value in vars(gen_ai_attributes).values() if isinstance(value, str)}


def test_a_run_that_fails_says_how(spans, claude, start_chat, settings):
    settings.JOURNEY_TELEMETRY = "spans"
    claude.add(HttpError(401))

    start_chat().say("Hi")

    assert spans()[-1].attributes["error.type"] == "auth"
