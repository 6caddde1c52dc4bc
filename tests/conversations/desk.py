"""An agent for guests too, whose tools use a chat from the inside."""

import threading
import time

from chat import conversations
from chat.agents import Agent, ToolError, ask_user, hand_to_staff, tool
from chat.testing import ToolUse

CARD = ToolUse("askUser", {"question": "Which?", "options": [{"label": "This"}, {"label": "That"}]})
heard_stop = threading.Event()


@tool(effects="database")
def ship(context, fails: bool = False):
    """Posts to its own chat, as a model's signal would."""
    conversations.get(context.conversation.pk).post(f"Order {context.options.order} has shipped.")
    if fails:
        raise ToolError("The van broke down.")


@tool(effects="database", needs_approval=True)
def refund():
    """Needs a yes."""


@tool
def count_stock(context):
    """Goes on until it is stopped."""
    while not context.is_stopped:
        context.report_progress("Counting <shelves>", 1, 4)
        time.sleep(0.001)
    heard_stop.set()


class Desk(Agent):
    class Options(Agent.Options):
        order: int = 0

    name, title = "desk", "Desk"
    admits_guests = True
    tools = [ask_user, ship, refund, count_stock, hand_to_staff]

    def get_instructions(self, options):
        return f"This is about order {options.order}."


def said(chat):
    return [(message.role, message.text) for message in chat.messages()]
