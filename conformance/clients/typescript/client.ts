// The job of `timekeeper-conformance client`, done with the official TypeScript client.
// Usage: node dist/client.js legacy|auto|2026-07-28 SERVER...

import { connect } from "./connect.js";

const [mode, ...server] = process.argv.slice(2);
const client = await connect(mode, server);

/** Reads the text block, since older revisions have no structured content. */
async function call(name: string, args: Record<string, unknown>): Promise<Record<string, unknown>> {
  // Asking for progress lets a modern server send a notification before its reply.
  const result = await client.callTool({ name, arguments: args }, { onprogress: () => {} });
  const [block] = result.content;
  if (result.isError || block.type !== "text") throw new Error(`${name} failed: ${JSON.stringify(block)}`);
  return JSON.parse(block.text);
}

const { tools } = await client.listTools(); // This follows the cursors itself.
console.log(tools.map((tool) => tool.name));
const timer = await call("start_timer", { min_seconds: 60 });
console.log(await call("check_timer", { timer_id: timer.timer_id }));
await client.close();
