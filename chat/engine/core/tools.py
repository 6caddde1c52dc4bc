"""Tools: a typed function or an input model, with a description."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypedDict, Unpack, get_args, get_type_hints, overload

from pydantic import BaseModel, create_model

from chat.engine.core.calls import Entity
from chat.engine.core.model import ToolSpec
from chat.engine.core.parts import File

Effects = Literal["database", "repeatable", "once"]
Check = Callable[[Any, Any], bool]  # Like the other callbacks, it takes the context and the validated input.


class ToolError(Exception):
    """A tool's failure, which goes back to the model as the call's result.

    Raising it undoes a database tool's writes. Returning it keeps them.
    """


class OutcomeUnknown(Exception):
    """A tool lost touch with something that it had already asked to act."""


@dataclass(frozen=True)
class Output:
    """A tool's result, for when the page and the model need different values, or it names entities."""

    for_page: Any
    for_model: Any = None
    entities: Sequence[Entity] = ()  # The most important first.
    files: Sequence[File] = ()  # Attachments of the conversation, for the page and the model.


@dataclass(kw_only=True)
class Tool:
    """Something that the model can call.

    Without a `function` the tool is interactive: a person supplies the result.

    `effects` says what happens after a crash. A "database" tool commits together with its result. A
    "repeatable" one is run again. A "once" tool is never run again, and ends as "outcome unknown".

    `says` names a text argument that is shown as the reply while it streams. `template` shows the call on a
    page.
    """

    name: str
    description: str
    input_model: type[BaseModel]
    function: Callable[[Any, Any], Any] | None = None  # Takes the context and the validated input.
    effects: Effects = "once"
    says: str = ""
    template: str = ""
    progress: str = ""  # Shown while it runs. Braces name its arguments.
    timeout: float = 60
    allowed: Check | None = None
    needs_approval: bool | Check = False
    summary: Callable[[Any, Any], str] | None = None  # The question that an approval asks.
    target: Callable[[Any, Any], Any] | None = None  # An approval is refused once this has changed.
    # Sentences to list under the question, each with the state behind it, which is held as `target` is.
    consequences: Callable[[Any, Any], Mapping[str, Any]] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", self.name):
            raise ValueError(f"Tool name {self.name!r} must be 1 to 64 letters, digits, '_' or '-'.")
        if not self.description.strip():
            raise ValueError(f"Tool {self.name!r} needs a description (a docstring) for the model to read.")
        if self.effects not in get_args(Effects):
            raise ValueError(f"effects must be one of {get_args(Effects)}, not {self.effects!r}.")
        if self.effects == "database" and inspect.iscoroutinefunction(self.function):
            raise ValueError(f"Tool {self.name!r} runs inside a transaction, so it cannot be async.")

    @cached_property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, self.input_model.model_json_schema(), bool(self.says))


class ToolSource:
    """Stands among an agent's tools for some that are only known once a conversation is under way."""


@dataclass(frozen=True)
class HostedTool:
    """A tool that the provider runs in the middle of a reply, so no permission or approval can apply."""

    name: str

    @property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, "", {}, hosted=True)


web_search = HostedTool("web_search")


class ToolOptions(TypedDict, total=False):
    name: str
    effects: Effects
    says: str
    template: str
    progress: str
    timeout: float
    allowed: Check
    needs_approval: bool | Check
    summary: Callable[[Any, Any], str]
    target: Callable[[Any, Any], Any]
    consequences: Callable[[Any, Any], Mapping[str, Any]]


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Callable[..., Any] | None = None, /, **options: Unpack[ToolOptions]
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Makes a server tool of a typed function.

    The model fills in its parameters, or the fields of its one Pydantic parameter. A parameter named
    `context` is supplied by the loop.
    """

    def build(function: Callable[..., Any]) -> Tool:
        input_model, call = _adapt(function)
        settings: ToolOptions = {"name": function.__name__, **options}
        return Tool(
            description=inspect.getdoc(function) or "", input_model=input_model, function=call, **settings
        )

    return build(function) if function else build


def _adapt(function: Callable[..., Any]) -> tuple[type[BaseModel], Callable[[Any, Any], Any]]:
    parameters = dict(inspect.signature(function).parameters)
    wants_context = parameters.pop("context", None) is not None
    hints = get_type_hints(function, include_extras=True)
    if untyped := [name for name in parameters if name not in hints]:
        raise TypeError(f"{function.__name__}() needs a type for {', '.join(untyped)} to be a tool.")

    only = hints[next(iter(parameters))] if len(parameters) == 1 else None
    input_model: type[BaseModel]
    if takes_model := inspect.isclass(only) and issubclass(only, BaseModel):
        input_model = only
    else:
        fields: dict[str, Any] = {
            name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in parameters.items()
        }
        input_model = create_model(function.__name__, **fields)

    def call(context: Any, value: BaseModel) -> Any:
        arguments = dict.fromkeys(parameters, value) if takes_model else dict(value)
        return function(context=context, **arguments) if wants_context else function(**arguments)

    async def call_async(context: Any, value: BaseModel) -> Any:
        return await call(context, value)

    return input_model, call_async if inspect.iscoroutinefunction(function) else call
