import { addAbortListener, once } from "node:events";
import type { McpClient, McpTransport } from "@earendil-works/pi-mcp";
import { MINUTE_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import type { RunningMachine } from "../machines/running-machine.ts";
import { assignments, quote, runScript } from "../machines/shell.ts";
import { guardedFetch } from "../outbound/guarded-fetch.ts";
import { openSettings } from "./server-settings.ts";
import type { McpServer } from "./tables.ts";

/** Long enough for `npx` to download a server the first time. */
const CONNECT_TIMEOUT_MS = 2 * MINUTE_MS;
const CALL_TIMEOUT_MS = 10 * MINUTE_MS;

/** The connection lasts until `ended` aborts, which also calls off one that is still being made. */
export async function connectServer(
  hub: Hub,
  server: McpServer,
  getMachine: () => Promise<RunningMachine>,
  ended: AbortSignal,
): Promise<McpClient> {
  const { McpClient, PipeTransport, StreamableHttpTransport } = await import("@earendil-works/pi-mcp");
  const client = new McpClient({
    name: "rouse",
    version: "1",
    connectTimeoutMs: CONNECT_TIMEOUT_MS,
    requestTimeoutMs: CALL_TIMEOUT_MS,
  });
  const connect = (transport: McpTransport) => {
    ended.throwIfAborted();
    addAbortListener(ended, () => client.close().catch(() => {}));
    return client.connect(transport);
  };
  const { url, secrets } = openSettings(hub.cipher, server);
  if (url) {
    await connect(
      new StreamableHttpTransport({
        url,
        headers: secrets,
        fetch: guardedFetch(hub),
        openGetStream: false,
      }),
    );
    return client;
  }

  const { openShell, variables } = await getMachine();
  const log = `/tmp/mcp-${server.name}.log`;
  const exports = assignments({ ...variables, ...secrets }, "export ");
  const transport: McpTransport = new PipeTransport({
    async open({ onStdout }) {
      const shell = (await openShell()).on("data", onStdout).on("error", () => {});
      // Bash reads no further than the last of these lines, so all that follows is the server's input.
      shell.write(`${exports}\ncd /workspace 2>/dev/null; exec bash -c ${quote(server.command ?? "")} 2>${log}\n`);
      return {
        write: (data) => shell.write(data),
        closeStdin: () => shell.end(),
        close: () => shell.destroy(),
        exited: once(shell, "close").catch(() => {}),
      };
    },
  });
  await connect(transport).catch(async (cause) => {
    ended.throwIfAborted();
    throw new Error(`It did not start. It printed:\n${(await runScript(openShell, `tail -n 20 ${log}`)).output}`, {
      cause,
    });
  });
  return client;
}
