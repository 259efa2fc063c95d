import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** `mode` is legacy, auto, or a modern revision to pin. */
export async function connect(mode: string, [command, ...args]: string[]): Promise<Client> {
  const client = new Client(
    { name: "timekeeper-example", version: "1" },
    {
      capabilities: { elicitation: { form: {} } },
      versionNegotiation: { mode: mode === "legacy" || mode === "auto" ? mode : { pin: mode } },
    },
  );
  // The only form that the harness sends asks for a nickname.
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { nickname: "tea" } }));
  await client.connect(new StdioClientTransport({ command, args }));
  return client;
}
