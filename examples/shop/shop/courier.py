"""A courier's MCP server, which asks the customer a question."""

from typing import Annotated, Literal

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("courier")


class Slot(BaseModel):
    time: Literal["Morning", "Evening"]


@server.tool()
def book_delivery(slot: Annotated[Slot, Resolve(lambda: Elicit("When are you at home?", Slot))]) -> str:
    """Books a time for the delivery. It asks the customer itself."""
    return f"Booked: {slot.time}."


if __name__ == "__main__":
    server.run()
