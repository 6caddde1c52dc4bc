from chat.testing import ToolUse
from tests.conversations.desk import heard_stop
from tests.web.views.people import Person


def test_progress_survives_a_reload_and_the_tool_learns_of_stop(desk, member, talk_to, model):
    talk = talk_to("desk", member)
    model.add(ToolUse("count_stock"))
    talk.say("Count", until="… Counting")

    page = Person(member).get(talk.chat.url).text
    assert "Counting &lt;shelves&gt;" in page and '<progress value="0.250"' in page
    assert not heard_stop.is_set()

    talk.stop()
    assert heard_stop.wait(15) and talk.calls[0].cause == "outcome-unknown"
    assert "<progress" not in Person(member).get(talk.chat.url).text
