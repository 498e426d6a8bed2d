import { createHmac, randomUUID } from "node:crypto";
import type { Clock } from "../../../../core/clock.ts";
import { INSTALLATION_ID } from "./github-app.ts";

/** Past what a JavaScript number holds exactly, as GitHub's are. */
const FIRST_ID = 3_800_000_000_000_000_001n;

export interface LoggedDelivery {
  id: string;
  guid: string;
  event: string;
  payload: object;
  redelivery: boolean;
  delivered_at: string;
}

/** The app's webhook, and the log of what was sent to it. */
export class Webhook {
  url = "";
  /** Deliveries are logged, and never arrive. */
  isDown = false;
  readonly log: LoggedDelivery[] = [];
  readonly #guids = new Set<string>();
  readonly #secret: string;
  readonly #clock: Clock;

  constructor(secret: string, clock: Clock) {
    this.#secret = secret;
    this.#clock = clock;
  }

  /** Sends a signed webhook. Giving an earlier id makes it a redelivery. */
  async deliver(event: string, payload: object, guid: string = randomUUID()): Promise<Response> {
    const id = String(FIRST_ID + BigInt(this.log.length));
    const delivered_at = this.#clock.now().toISOString();
    const body = JSON.stringify({ installation: { id: INSTALLATION_ID }, ...payload });
    this.log.push({ id, guid, event, payload: JSON.parse(body), redelivery: this.#guids.has(guid), delivered_at });
    this.#guids.add(guid);
    if (this.isDown) return new Response(null, { status: 502 });
    const headers = {
      "content-type": "application/json",
      "x-github-event": event,
      "x-github-delivery": guid,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.#secret).update(body).digest("hex")}`,
    };
    return fetch(this.url, { method: "POST", body, headers });
  }
}
