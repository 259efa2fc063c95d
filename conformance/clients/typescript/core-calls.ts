// Makes the calls of core-calls.json on timekeeper-mcp, and checks each result.
// Usage: node dist/core-calls.js legacy|auto|2026-07-28 SERVER...

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { connect } from "./connect.js";

type Fields = Record<string, unknown>;
type Call = { tool: string; args: Fields; expect: Fields };

const plan: { server_arguments: string[]; calls: Call[] } = JSON.parse(
  readFileSync(new URL("../../core-calls.json", import.meta.url), "utf8"),
);
const [mode, ...server] = process.argv.slice(2);
const client = await connect(mode, [...server, ...plan.server_arguments]);
const revision = client.getNegotiatedProtocolVersion();
assert.equal(revision, mode === "legacy" ? "2025-11-25" : "2026-07-28");

const names = (await client.listTools()).tools.map((tool) => tool.name);
let timerId = "";
for (const template of plan.calls) {
  const step: Call = JSON.parse(JSON.stringify(template).replaceAll("$TIMER", timerId));
  assert.ok(names.includes(step.tool), `${step.tool} is not among ${names}`);
  const result = await client.callTool({ name: step.tool, arguments: step.args });
  assert.ok(!result.isError, JSON.stringify(result));
  const found = result.structuredContent as Fields;
  assert.deepEqual(found, { ...found, ...step.expect });
  if (typeof found.timer_id === "string") timerId = found.timer_id;
}
await client.close();
console.log(`TypeScript, ${mode}: ${plan.calls.length} tools gave the expected results under ${revision}`);
