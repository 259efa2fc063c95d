// The job of `timekeeper-conformance client`, done with the official TypeScript client.
// Usage: node dist/client.js legacy|auto|2026-07-28 SERVER...

import { connect } from "./connect.js";

const [mode, ...server] = process.argv.slice(2);
const client = await connect(mode, server);
let toolsChanged = false;
client.setNotificationHandler("notifications/tools/list_changed", () => {
  toolsChanged = true;
});

async function toolNames(): Promise<string[]> {
  const { tools } = await client.listTools(); // This follows the cursors itself.
  return tools.map((tool) => tool.name);
}

/** Reads the text block, since older revisions have no structured content. */
async function call(name: string, args: Record<string, unknown>, tries = 1): Promise<Record<string, unknown>> {
  // Asking for progress lets the server send notifications before its reply.
  const result = await client.callTool({ name, arguments: args }, { onprogress: () => {} });
  if (result.isError && tries > 1) return call(name, args, tries - 1);
  const [block] = result.content;
  if (result.isError || block.type !== "text") throw new Error(`${name} failed: ${JSON.stringify(block)}`);
  return JSON.parse(block.text);
}

console.log(await toolNames());
const timer = await call("start_timer", { min_seconds: 60 }, 2);
if (toolsChanged) console.log(await toolNames());
console.log(await call("check_timer", { timer_id: timer.timer_id }));
await client.close();
