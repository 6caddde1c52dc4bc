import pytest

from chat.agents import Agent, MCPServer, tool
from chat.checks import check_agents, check_project


def plain(name: str):
    """Has no decorator."""


@tool(template="desk/missing.html", progress="Finding {nmae}…")
def find(name: str):
    """Finds."""


class Undecorated(Agent):
    name, tools = "undecorated", [plain]


class Careless(Agent):
    name, effort, tools, slots = "a b", "hard", [find], {"side": "chat/icons.html"}
    instructions = ("A stray comma.",)


def test_each_mistake_fails_the_checks_by_name(settings):
    settings.JOURNEY_AGENTS = [f"{__name__}.Careless"]
    errors = check_agents()

    assert {(error.obj, error.is_serious()) for error in errors} == {(f"{__name__}.Careless", True)}
    causes = ["Its name", "instructions", "'hard'", "'side'", "'nmae'", "desk/missing.html"]
    assert [cause in error.msg for cause, error in zip(causes, errors, strict=True)] == [True] * 6


def test_a_function_that_is_no_tool_is_named(settings):
    settings.JOURNEY_AGENTS = [f"{__name__}.Undecorated"]

    assert any("Undecorated, 'plain' is not a tool" in error.msg for error in check_project())


def test_the_bundled_agents_have_none():
    assert check_agents() == []


@pytest.mark.parametrize(
    "arguments",
    [{}, {"url": "ftp://x"}, {"command": "npx x"}, {"command": ["x"], "headers": {"a": "b"}}],
)
def test_a_server_that_cannot_work_is_refused_as_it_is_declared(arguments):
    with pytest.raises(ValueError, match="MCPServer"):
        MCPServer(**arguments)
