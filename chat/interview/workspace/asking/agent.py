"""Answers staff's questions about a journey's results, with tools that query its answers.

`views.ask` starts this agent, and the interviewer names it as a companion.
"""

from collections.abc import AsyncGenerator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Sum
from django.db.models.functions import Length
from django.utils.translation import gettext_lazy as _

from chat.agents import Agent, Cap, Context, Step, ToolCall
from chat.ai import Delta, Reply, Request, Text
from chat.conversations import Forbidden
from chat.interview.analysis.caps import CapWithHeadroom
from chat.interview.analysis.control import model_of
from chat.interview.models import Journey
from chat.interview.workspace.asking.access import AGENT_NAME, may_ask
from chat.interview.workspace.asking.boxes import quotes_in
from chat.interview.workspace.asking.prompt import estimate_question, instructions_for
from chat.interview.workspace.asking.quote_check import QuoteCheck
from chat.interview.workspace.asking.scope import Scope
from chat.interview.workspace.asking.suggestions import suggestions_for
from chat.interview.workspace.asking.tools import QUOTING_TOOLS, TOOLS

_NOW_PRIVATE = _(
    "Something in this journey has been made private since this chat began. "
    "So nothing more from this chat is sent to the AI. Please start a new one."
)


class Analyst(Agent):
    class Options(Agent.Options):
        journey: int
        private: list[str] = []  # The names that were private when it began.

    name = AGENT_NAME
    title = _("Ask your results")
    is_offered = False
    outside_links = False
    tools = TOOLS
    effort = "medium"
    max_steps = 8
    slots = {
        "header": "interview/workspace/asking/header.html",
        "footer": "interview/workspace/asking/footer.html",
    }
    stylesheets = ["interview/workspace/asking.css"]

    def get_instructions(self, options: Options) -> str:
        return instructions_for(Scope(options.journey))

    def on_start(self, context: Context) -> Sequence[Text | ToolCall]:
        if not may_ask(context):
            raise Forbidden(_("You are not allowed to read this journey’s answers."))
        # A chat with no title is sent to the site's model for one, and the journey may name another.
        context.conversation.title = str(self.title)
        return ()

    def caps(self, context: Context) -> list[Cap]:
        slug = Journey.objects.values_list("slug", flat=True).get(pk=context.options.journey)
        caps = [Cap("journey", slug), *super().caps(context)]
        # Interviews count against all but the asker's own.
        return [cap if cap.scope == "user" else CapWithHeadroom(cap.scope, cap.key) for cap in caps]

    def before_step(self, context: Context, step: Step) -> None:
        if not may_ask(context):
            step.model = None
            return
        scope = Scope(context.options.journey)
        if not scope.private <= set(context.options.private):
            # Each request resends the earlier results, which may hold what is now private.
            step.model, step.context_budget = FixedReply(str(_NOW_PRIVATE)), None
            return
        model = model_of(scope.journey)
        quotes = _quotes_read(context)
        sources = [*_journeys_words(scope), *(one["said"] for one in quotes)]
        step.model = model and QuoteCheck(model, sources, terms=[one["question"] for one in quotes])
        step.settings.max_output_tokens = 8000  # Each call reserves this much against the caps.

    def slot_context(self, context: Context) -> dict[str, Any]:
        scope, calls = Scope(context.options.journey), context.conversation.calls
        earlier = calls.aggregate(characters=Sum(Length("for_model"), default=0))["characters"]
        return {"is_empty": not context.conversation.inputs.exists(), **page_context(scope, earlier)}


@dataclass
class FixedReply:
    """Stands in for the model, to say one thing and send nothing."""

    text: str
    id: str = "fixed-reply"

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        yield Reply((Text(self.text),))


def page_context(scope: Scope, earlier_characters: int = 0) -> dict[str, Any]:
    """Returns what is shown before a question is asked. With no model there is no estimate."""
    model = model_of(scope.journey)
    return {
        "journey": scope.journey,
        "estimate": model and estimate_question(scope, model, earlier_characters),
        "suggestions": suggestions_for(scope),
        "has_private": bool(scope.private),
    }


def _journeys_words(scope: Scope) -> Iterator[str]:
    yield str(scope.journey)
    for field in scope.fields.values():
        yield field.heading
        if field.question:
            yield field.question.question
        if field.has_a_menu or field.is_ordered:
            yield from field.categories.values()


def _quotes_read(context: Context) -> list[dict[str, str]]:
    readings = context.conversation.calls.filter(name__in=QUOTING_TOOLS).values_list("for_model", flat=True)
    return [one for told in readings if told for one in quotes_in(told)]
