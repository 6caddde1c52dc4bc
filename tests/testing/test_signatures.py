import pytest

from chat.testing.checker import check_request
from chat.testing.rejection import Rejected
from chat.testing.signatures import Signer
from tests.testing.bodies import HI, MARK, assistant, body, result, tool, use, user


@pytest.fixture
def sent():
    """Three steps, each with signed thinking. The model's messages are 1, 3 and 5."""
    sent = body(HI, system="Be brief.", tools=[tool("f"), tool("g")])
    for call_id in "abc":
        thought = {"type": "thinking", "thinking": "Hm", "signature": Signer(sent).sign("Hm")}
        sent["messages"] += [assistant(thought, use(call_id, input={"x": 1, "y": 2})), user(result(call_id))]
    return sent


def content(sent, index):
    return sent["messages"][index]["content"]


HARMLESS = {
    "appending": lambda sent: sent["messages"].append(HI),
    "cutting the tail": lambda sent: sent.update(messages=sent["messages"][:3]),
    "tool order": lambda sent: sent["tools"].reverse(),
    "key order": lambda sent: content(sent, 1)[1].update(input={"y": 2, "x": 1}),
    "a cache marker": lambda sent: content(sent, 2)[0].update(MARK),
    "settings": lambda sent: sent.update(model="other", max_tokens=5, output_config={"effort": "max"}),
    "dropping the first thinking": lambda sent: content(sent, 1).pop(0),
    "dropping the last thinking": lambda sent: content(sent, 5).pop(0),
    "dropping all thinking": lambda sent: [content(sent, index).pop(0) for index in (1, 3, 5)],
}
BREAKING = {
    "the instructions": lambda sent: sent.update(system="Be brief. It is Monday."),
    "a reworded tool": lambda sent: sent["tools"][0].update(description="Toils."),
    "a removed tool": lambda sent: sent["tools"].pop(),
    "an old result": lambda sent: content(sent, 2)[0].update(content="Trimmed."),
    "an old input": lambda sent: content(sent, 1)[1].update(input={"x": 1}),
    "a sliding window": lambda sent: sent.update(messages=[HI, *sent["messages"][3:]]),
    "dropping thinking from the middle": lambda sent: content(sent, 3).pop(0),
}


@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_change_is_accepted(sent, change):
    HARMLESS[change](sent)

    assert check_request(sent) is None


@pytest.mark.parametrize("change", BREAKING)
def test_a_change_to_what_precedes_thinking_is_refused(sent, change):
    BREAKING[change](sent)

    with pytest.raises(Rejected, match="bound to a different conversation"):
        check_request(sent)


def test_altered_thinking_is_refused(sent):
    content(sent, 5)[0]["thinking"] = "Aha"

    with pytest.raises(Rejected, match=r"messages\.5\.content\.0: Invalid `signature`"):
        check_request(sent)
