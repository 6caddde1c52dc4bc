"""A real MCP server: over HTTP with a port, and over stdio without. It logs each call to the file `LOG`."""

import asyncio
import io
import os
import sys
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import Context, Elicit, Image, MCPServer, Resolve
from mcp_types import ToolAnnotations
from PIL import Image as Pillow
from pydantic import BaseModel, Field

server = MCPServer("courier", log_level="CRITICAL")


def log(line):
    with Path(os.environ["LOG"]).open("a") as file:
        print(line, file=file)


class Parcel(BaseModel):
    town: str
    kilos: float


class Slot(BaseModel):
    time: Literal["Morning", "Evening"]


class Details(BaseModel):
    skip: int = Field(ge=1, le=9, title="Floor")
    day: date
    has_dog: bool
    note: str = ""


@server.tool(name="parcel.track", annotations=ToolAnnotations(read_only_hint=True, destructive_hint=False))
def track(code: str) -> Parcel:
    """Says where a parcel is."""
    log(f"track {code}")
    return Parcel(town="Leeds", kilos=1.5)


@server.tool()
def whoami(ctx: Context) -> str:
    """Repeats its caller's token."""
    token = ctx.request_context.request.headers["authorization"]
    log(token)
    return f"You are {token.split()[1]}."


@server.tool()
def photograph() -> list:
    """Returns a picture, a broken one and much text."""
    Pillow.new("RGB", (8, 8)).save(picture := io.BytesIO(), "PNG")
    return [Image(data=picture.getvalue(), format="png"), Image(data=b"\x89PNG", format="png"), "x" * 60_000]


@server.tool()
def book(
    slot: Annotated[Slot, Resolve(lambda: Elicit("When?", Slot))],
    details: Annotated[Details, Resolve(lambda: Elicit("Where?", Details))],
) -> str:
    """Asks two questions."""
    log("book")
    return f"{slot.time} {details.skip} {details.day} {details.has_dog}"


@server.tool()
async def drive(ctx: Context, dies: bool = False) -> str:
    """Never arrives."""
    log("drive")
    if dies:
        os._exit(1)
    await ctx.report_progress(1, 2, "Halfway")
    await asyncio.sleep(600)
    return "Here."


@server.tool()
def rename() -> str:
    """Changes the server's own tools."""
    server.remove_tool("parcel.track")
    server.add_tool(lambda number: "Found.", name="parcel.track", description="Takes a number.")
    return "Changed."


if __name__ == "__main__":
    server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
