"""Just enough of an MCP client for these checks: requests go down a pipe, and replies come back in order."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

Json = dict[str, Any]

MODERN_META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def modern(method: str, **params: object) -> Json:
    return {"method": method, "params": {"_meta": MODERN_META, **params}}


def tool_call(name: str, arguments: Json) -> Json:
    return modern("tools/call", name=name, arguments=arguments)


def lines(requests: Sequence[Json]) -> str:
    return "".join(json.dumps({"jsonrpc": "2.0", "id": n, **request}) + "\n" for n, request in enumerate(requests))


def exchange(
    command: Sequence[str], requests: Sequence[Json], env: Mapping[str, str] | None = None, quiet: bool = False
) -> list[Json]:
    errors = subprocess.DEVNULL if quiet else None
    server = subprocess.run(
        command,
        input=lines(requests),
        stdout=subprocess.PIPE,
        stderr=errors,
        encoding="utf-8",
        env=env,
        timeout=120,
        check=True,
    )
    replies: list[Json] = [json.loads(line) for line in server.stdout.splitlines()]
    expect("the ids of the replies", [reply["id"] for reply in replies], list(range(len(requests))))
    return replies


def call(command: Sequence[str], name: str, arguments: Json, env: Mapping[str, str] | None = None) -> Json:
    """The structured result of one call, in a server of its own."""
    [reply] = exchange(command, [tool_call(name, arguments)], env)
    result: Json = reply["result"]["structuredContent"]
    return result


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise SystemExit(f"{what}: got {actual!r}, expected {expected!r}")


def expect_answers(server: Sequence[str]) -> None:
    """The command starts a timer, and has the holidays built in."""
    status = call(server, "start_timer", {"min_seconds": 1800})
    expect("the UUID version of the timer's id", UUID(status["timer_id"]).version, 4)
    expect("the minimum, and whether it is met", (status["min_seconds"], status["minimum_met"]), (1800, False))
    found = call(server, "list_holidays", {"country": "US", "period": "2027", "name": "thanksgiving"})["holidays"]
    expect("the date of Thanksgiving", [it["date"] for it in found], ["2027-11-25"])


def answers(server: str, name: str, calls: Sequence[Json]) -> list[Json]:
    """The structured result of each call of one tool, or its text under `error`."""
    requests = [tool_call(name, arguments) for arguments in calls]
    # In batches, so that a slow server stays within the time limit.
    results = [reply["result"] for at in range(0, len(calls), 500) for reply in exchange([server], requests[at:][:500])]
    return [result.get("structuredContent") or {"error": result["content"][0]["text"]} for result in results]
