import { randomUUID } from "node:crypto";
import type { Operations } from "../apps/api/operations.ts";
import type { Rig } from "./spine-rig.ts";

/** An input, or the untimed calls that make one. */
type Input = object | ((call: Rig["call"]) => Promise<object>);
type Made = { id: string; messageId: string };

// The first thread is in the second project.
const thread = { threadId: "S2-1" };
const project = { projectId: "S2" };
const variable = { ...project, name: "API_KEY" };
const secret = { ...variable, value: "a-value-for-the-benchmark" };
const driveFile = { path: "AGENTS.md" };
const savedFile = { ...driveFile, content: "Write short commit messages." };
const server = { ...project, name: "tracker" };
const savedServer = { ...server, command: "tracker-mcp" };
const automation = { ...project, name: "Triage", prompt: "Look into it.", trigger: { kind: "webhook" } };
const attachment = { name: "notes.txt", base64: Buffer.alloc(100_000, "notes ").toString("base64") };

let replayed = 0;
const newUser = async (call: Rig["call"]) => (await call<Made>("users.create", { name: "Member" })).id;
const after =
  (operation: string, given: object, input: (made: Made) => object): Input =>
  async (call) =>
    input(await call<Made>(operation, given));

/** The benchmark keeps a turn open in this thread, so that what is queued for it stays unread. */
export const BUSY_THREAD = "S1-200";

const unread = (more = {}): Input =>
  after("threads.continue", { threadId: BUSY_THREAD, text: "Later.", delivery: "queue" }, ({ messageId }) => ({
    messageId,
    ...more,
  }));

export const CALLS: [operation: keyof Operations, input?: Input, remark?: string][] = [
  ["users.me"],
  ["users.list"],
  ["projects.list"],
  ["models.list"],
  ["threads.list"],
  ["threads.list", project, "of a project"],
  ["threads.list", { mine: true, archived: false }, "of mine"],
  ["threads.list", { archived: true }, "archived"],
  ["threads.list", { needsPerson: true }, "needing a person"],
  ["threads.list", { search: "checkout" }, "with a word that all have"],
  ["threads.list", { search: "c4ca4238a0b923820dcc509a6f75849b" }, "with a word that one has"],
  ["threads.inspect", thread],
  ["threads.events", thread],
  ["threads.changes", thread],
  ["messages.list", thread],
  ["pullRequests.list", thread],
  ["confirmations.list", thread],
  ["deliveries.list"],
  ["deliveries.list", thread, "of a thread"],
  ["deliveries.list", { state: "failed" }, "failed"],
  ["deliveries.list", { decision: "hold" }, "held"],
  ["deliveries.list", { platform: "linear" }, "from a quiet platform"],
  ["environments.inspect", project],
  ["environments.history", project],
  ["variables.list", project],
  ["snapshots.inspect", project],
  ["images.inspect", project],
  ["automations.list", project],
  ["mcp.list", project],
  ["drive.list"],
  ["computers.list"],
  ["reviews.list"],
  ["accounts.list"],
  ["tokens.list"],
  ["settings.inspect"],
  ["connect.inspect"],
  ["linear.manifest", { publicUrl: "https://rouse.example" }],
  ["audit.list"],
  ["audit.list", { action: "caps.set" }, "of a rare action"],
  ["usage.report"],
  ["usage.report", project, "of a project"],
  ["caps.set", { scope: "org", dollars: 1e6 }],
  ["caps.list"],

  ["projects.create", async () => ({ key: `P${randomUUID().slice(0, 8)}` })],
  ["projects.configure", { ...project, name: "Renamed" }],
  ["toolCaches.configure", { ...project, paths: ["~/.npm"] }],
  ["toolCaches.clear", project],
  ["environments.save", { ...project, repositories: {} }],
  ["environments.restore", { ...project, version: 1 }],
  ["variables.set", secret],
  ["variables.import", { ...project, content: "FIRST=one-long-value\nSECOND=another-long-value" }],
  ["variables.delete", after("variables.set", secret, () => variable)],
  ["snapshots.configure", { ...project, enabled: false }],
  ["images.configure", { ...project, packages: [], services: [] }],
  ["settings.configure", { scope: "org", conflictMaxAgeDays: 5 }],
  ["drive.save", savedFile],
  ["drive.read", driveFile],
  ["drive.delete", after("drive.save", savedFile, () => driveFile)],
  ["mcp.save", savedServer],
  ["mcp.remove", after("mcp.save", savedServer, () => server)],
  ["automations.create", automation],
  ["automations.configure", after("automations.create", automation, ({ id }) => ({ automationId: id, dailyCap: 5 }))],
  [
    "automations.delete",
    after("automations.create", { ...automation, projectId: "S1" }, ({ id }) => ({ automationId: id })),
  ],
  ["attachments.upload", attachment],
  ["attachments.download", after("attachments.upload", attachment, ({ id }) => ({ attachmentId: id }))],
  ["users.create", { name: "Member" }],
  ["users.configure", async (call) => ({ userId: await newUser(call), name: "Renamed" })],
  ["users.invite", async (call) => ({ userId: await newUser(call) })],
  ["users.merge", async (call) => ({ userId: await newUser(call), otherUserId: await newUser(call) })],
  ["users.signInLink"],
  ["accounts.allow", { platform: "slack", externalId: "U0GUEST" }],
  [
    "accounts.unlink",
    async (call) => {
      const accounts = [randomUUID(), randomUUID()].map((externalId) => ({ platform: "slack", externalId }));
      const [one, other] = await Promise.all(accounts.map((account) => call<Made>("accounts.allow", account)));
      await call("users.merge", { userId: one?.id, otherUserId: other?.id });
      return { ...accounts[1] };
    },
  ],
  ["tokens.create", { name: "script" }],
  ["tokens.revoke", after("tokens.create", { name: "script" }, ({ id }) => ({ tokenId: id }))],
  ["deliveries.replay", async () => ({ deliveryId: ++replayed })],
  ["threads.stop", thread],
  ["threads.archive", thread],
  ["threads.unarchive", thread],
  ["threads.fork", thread],
  ["messages.edit", unread({ text: "Sooner." })],
  ["messages.withdraw", unread()],
  ["messages.sendNow", unread()],
  ["threads.continue", { ...thread, text: "One more thing." }],
  ["threads.side", { ...thread, text: "Why is that?" }],
  ["threads.dispatch", { ...project, text: "A new task." }],
];

export const COMMANDS = [
  ["invoke", "users.me"],
  ["threads", "list"],
  ["threads", "show", "S2-1"],
  ["threads", "follow", "S2-1"],
  ["threads", "stop", "S2-1"],
  ["threads", "message", BUSY_THREAD, "Later."],
  ["env", "pull", "-", "--project=S2"],
  ["env", "history", "--project=S2"],
  ["env", "list", "--project=S2"],
  ["env", "confirm", "S2-1"],
  ["sign-in"],
];
