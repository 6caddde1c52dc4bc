import sys
from pathlib import Path
from uuid import UUID

from chat.agents import Agent, Context, MCPServer, ToolError, hand_to_staff, tool
from shop.models import Order


@tool(effects="database", needs_approval=True, summary=lambda context, _: "Cancel this order and refund it?")
def refund(context: Context) -> str:
    """Cancels the order and refunds it, if it has not shipped."""
    if not Order.objects.filter(pk=context.options.order, status="paid").update(status="refunded"):
        raise ToolError("It has shipped, or was refunded before.")
    return "Refunded."


courier = MCPServer(command=[sys.executable, str(Path(__file__).with_name("courier.py"))], prefix="courier_")


class Support(Agent):
    class Options(Agent.Options):
        order: UUID

    name, title = "support", "Order help"
    admits_guests = True
    is_offered = False  # Only the shop starts it, so its options can be trusted.
    tools = [refund, hand_to_staff, courier]

    def get_instructions(self, options: Options) -> str:
        return f"You help a tea shop's customer with the order {options.order}. Be brief."
