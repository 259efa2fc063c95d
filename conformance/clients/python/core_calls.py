"""Makes the calls of core-calls.json on timekeeper-mcp, and checks each result.

Usage: core_calls.py legacy|auto|2026-07-28 SERVER...
"""

import asyncio
import json
import sys
from pathlib import Path

from client import connect, tool_names

PLAN = json.loads((Path(__file__).parent.parent / "core-calls.json").read_text())


async def main(mode: str, *server: str) -> None:
    async with connect(mode, [*server, *PLAN["server_arguments"]]) as client:
        revision = client.protocol_version
        assert revision == ("2025-11-25" if mode == "legacy" else "2026-07-28"), revision
        names = await tool_names(client)
        timer_id = ""
        for template in PLAN["calls"]:
            step = json.loads(json.dumps(template).replace("$TIMER", timer_id))
            assert step["tool"] in names, f"{step['tool']} is not among {names}"
            result = await client.call_tool(step["tool"], step["args"])
            assert not result.is_error, result
            found = result.structured_content
            assert {field: found[field] for field in step["expect"]} == step["expect"], found
            timer_id = found.get("timer_id", timer_id)
    print(f"Python, {mode}: {len(PLAN['calls'])} tools gave the expected results under {revision}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
