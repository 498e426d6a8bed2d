// The usual way to take Slack events durably: Bolt's own receiver, and a BullMQ add before the answer.
import type { AddressInfo } from "node:net";
import { App } from "@slack/bolt";
import { Queue } from "bullmq";
import { Redis } from "ioredis";

const [redisSocket = "", signingSecret] = process.argv.slice(2);
const queue = new Queue("events", { connection: new Redis(redisSocket, { maxRetriesPerRequest: null }) });
const app = new App({
  signingSecret,
  processBeforeResponse: true,
  authorize: async () => ({ botId: "B0PEER", botUserId: "U0PEER" }),
});
app.event("message", async ({ body }) => {
  await queue.add("event", body, { jobId: body.event_id });
});
const server = await app.start({ port: 0, host: "127.0.0.1" });
console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/slack/events`);
