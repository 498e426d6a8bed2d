import { createHmac, randomBytes } from "node:crypto";
import { waitFor } from "../../wait-for.ts";
import type { SocketMode } from "./socket-mode.ts";

/** Takes payloads to the hub: over Socket Mode while the hub is connected, and otherwise to its webhook. */
export function createTransport(socket: SocketMode) {
  const signingSecret = randomBytes(16).toString("hex");
  const webhook = { url: "" };

  function sign(body: string, timestamp = Math.floor(Date.now() / 1000)): Record<string, string> {
    const signature = createHmac("sha256", signingSecret).update(`v0:${timestamp}:${body}`).digest("hex");
    return {
      "content-type": "application/json",
      "x-slack-request-timestamp": String(timestamp),
      "x-slack-signature": `v0=${signature}`,
    };
  }

  function deliver(body: string, headers: Record<string, string> = {}): Promise<Response> {
    return fetch(webhook.url, { method: "POST", body, headers: { ...sign(body), ...headers } });
  }

  /** Resolves once the hub has acknowledged. */
  async function send(type: "events_api" | "interactive", json: string): Promise<void> {
    if (socket.isConnected()) {
      const id = socket.send(type, JSON.parse(json));
      await waitFor("the hub to acknowledge", () => socket.acknowledged.has(id), 10_000);
      return;
    }
    const form = { "content-type": "application/x-www-form-urlencoded" };
    const { status } = await (type === "interactive"
      ? deliver(String(new URLSearchParams({ payload: json })), form)
      : deliver(json));
    if (status !== 200) throw new Error(`The hub answered ${status}`);
  }

  return { signingSecret, webhook, sign, deliver, send };
}
