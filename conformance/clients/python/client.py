"""The job of `timekeeper-conformance client`, done with the official Python client.

Usage: client.py legacy|auto|2026-07-28 SERVER...
"""

import asyncio
import json
import sys
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult, TextContent, ToolListChangedNotification

tools_changed = asyncio.Event()


async def on_message(message: object) -> None:
    if isinstance(message, ToolListChangedNotification):
        tools_changed.set()


async def fill_in_form(context: object, params: object) -> ElicitResult:
    """The only form that the harness sends asks for a nickname."""
    return ElicitResult(action="accept", content={"nickname": "tea"})


def connect(mode: str, server: list[str]) -> Client:
    command = StdioServerParameters(command=server[0], args=server[1:])
    return Client(command, mode=mode, message_handler=on_message, elicitation_callback=fill_in_form)


async def tool_names(client: Client) -> list[str]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor is not None:  # "" is a cursor too
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return [tool.name for tool in tools]


async def ignore_progress(progress: float, total: float | None, message: str | None) -> None:
    """Asking for progress lets the server send notifications before its reply."""


async def call(client: Client, tool: str, arguments: dict[str, Any], tries: int = 1) -> Any:
    """Reads the text block, since older revisions have no structured content."""
    result = await client.call_tool(tool, arguments, progress_callback=ignore_progress)
    if result.is_error and tries > 1:
        return await call(client, tool, arguments, tries - 1)
    block = result.content[0]
    if result.is_error or not isinstance(block, TextContent):
        raise RuntimeError(f"{tool} failed: {block}")
    return json.loads(block.text)


async def main(mode: str, *server: str) -> None:
    async with connect(mode, list(server)) as client:
        print(await tool_names(client))
        timer = await call(client, "start_timer", {"min_seconds": 60}, tries=2)
        if tools_changed.is_set():
            print(await tool_names(client))
        print(await call(client, "check_timer", {"timer_id": timer["timer_id"]}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
