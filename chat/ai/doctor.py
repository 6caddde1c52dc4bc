"""A short real conversation, which checks what the tests can only check against a stand-in."""

from collections.abc import AsyncIterator
from typing import Literal, NamedTuple

from chat.engine.agents.ask_user import ask_user
from chat.engine.core.agent import BaseAgent
from chat.engine.core.loop import Loop
from chat.engine.core.memory import MemoryJournal
from chat.engine.core.model import Model
from chat.engine.core.parts import Reasoning, text_of
from chat.engine.core.retry import Backoff
from chat.engine.core.steps import Said, Step

# Makes the prompt longer than any model's minimum for caching.
_PADDING = " ".join(f"Line {number} of this filler means nothing." for number in range(600))
_INSTRUCTIONS = f"You are being tested. Do just what is asked. {_PADDING}"
_PROMPT = (
    "Think it through: what are the two prime factors of 8633? Then call askUser with those two numbers as "
    "its options. When I have picked one, reply with a sentence that has my pick in it."
)


class Finding(NamedTuple):
    subject: str
    verdict: Literal["ok", "FAILED", "not checked"]
    detail: str = ""


class _TestAgent(BaseAgent[None]):
    tools = [ask_user]
    effort = "high"
    max_steps = 3

    def before_step(self, context: None, step: Step) -> None:
        step.settings.show_reasoning, step.settings.max_output_tokens = True, 4000


async def examine(model: Model) -> AsyncIterator[Finding]:
    journal = MemoryJournal(_INSTRUCTIONS, [ask_user.spec], [Said(_PROMPT)])
    loop = Loop(_TestAgent(), None, journal, model, Backoff(retries=2))
    await loop.run()
    cards = [call for call in journal.last_calls() if call.input and not call.state.is_final]
    yield _finding("A card", bool(cards), str(journal.error or "The model showed no valid card."))
    if not cards:
        return
    has_thought = _has_signed_thinking(journal)
    for card in cards:
        assert card.input
        pick = card.input["options"][-1]["label"]
        card.succeed({"fieldName": "", "selected": [pick]})
    await loop.run()
    reply = journal.results[-1].reply
    said = "" if journal.error else text_of(reply.parts)
    yield _finding("Its answer", pick in said, str(journal.error or f"The reply lacks {pick!r}: {said!r}"))
    if journal.error:
        return
    if has_thought:
        is_kept = _has_signed_thinking(journal, before_last=True)
        yield _finding("Thinking replayed", is_kept, "The API refused it, so it had to be dropped.")
    else:
        yield Finding("Thinking replayed", "not checked", "The model sent no signed thinking.")
    yield _finding("A cache hit", reply.usage.cache_read_tokens > 0, "No token was read from the cache.")


def _finding(subject: str, is_ok: bool, problem: str) -> Finding:
    return Finding(subject, "ok") if is_ok else Finding(subject, "FAILED", problem)


def _has_signed_thinking(journal: MemoryJournal, *, before_last: bool = False) -> bool:
    messages = journal.messages[:-1] if before_last else journal.messages
    return any(isinstance(part, Reasoning) and part.raw for message in messages for part in message.parts)
