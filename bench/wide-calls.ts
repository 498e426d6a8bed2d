import { randomUUID } from "node:crypto";
import type { Operations } from "../apps/api/operations.ts";
import {
  activeWatch,
  after,
  createdGitHubApp,
  heldMessage,
  type Input,
  linkedAccount,
  newUser,
  offeredLink,
  openPull,
  pendingConfirmation,
  unreadMessage,
} from "./wide-inputs.ts";

export type Call = [operation: keyof Operations, input?: Input, remark?: string];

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

export const READS: Call[] = [
  ["users.me"],
  ["users.list"],
  ["projects.list"],
  ["models.list"],
  ["threads.list"],
  ["threads.list", project, "of a project"],
  ["threads.list", { mine: true, archived: false }, "of mine"],
  ["threads.list", { archived: true }, "archived"],
  ["threads.list", { needsPerson: true }, "needing a person"],
  ["threads.list", { needsPerson: true, mine: true, archived: false }, "of mine, needing a person"],
  ["threads.list", { search: "checkout" }, "with a word that all have"],
  ["threads.list", { search: "magento" }, "with a word that the older half have"],
  ["threads.list", { search: "checkout", archived: true }, "archived, with a word that all have"],
  ["threads.list", { search: "magento", mine: true }, "of mine, with that word"],
  ["threads.list", { search: "magento", ...project }, "of a project, with that word"],
  ["threads.list", { search: "checkout c4ca4238a0b923820dcc509a6f75849b" }, "with a common word and a rare one"],
  ["threads.list", { search: "c4ca4238a0b923820dcc509a6f75849b" }, "with a word that one has"],
  ["threads.list", { search: '"checkout mend"' }, "with a phrase that none has"],
  ["threads.list", { search: "-checkout" }, "with a dash before a word"],
  ["threads.list", { search: "the" }, "with a stop word"],
  ["threads.inspect", thread],
  ["threads.events", thread],
  ["threads.changes", thread],
  ["messages.list", thread],
  ["pullRequests.list", thread],
  ["confirmations.list", thread],
  ["deliveries.list"],
  ["deliveries.list", thread, "of a thread"],
  ["deliveries.list", { state: "failed" }, "failed"],
  ["deliveries.list", { state: "parked" }, "parked"],
  ["deliveries.list", { decision: "hold" }, "held"],
  ["deliveries.list", { platform: "linear" }, "from a quiet platform"],
  ["deliveries.list", { platform: "slack" }, "from a busy platform"],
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
  ["audit.list", { userId: randomUUID() }, "of a quiet user"],
  ["usage.report"],
  ["usage.report", { days: 366 }, "of a year"],
  ["usage.report", project, "of a project"],
  ["caps.list"],
  ["packages.search", { query: "grep" }],
];

/** These look through every project for what the caller may see. */
export const LISTS_OF_ALL: Call[] = [
  ["threads.list"],
  ["threads.list", { needsPerson: true }, "needing a person"],
  ["threads.list", { search: "checkout" }, "with a word that all have"],
  ["threads.list", { search: "magento" }, "with a word that the older half have"],
  ["deliveries.list"],
];

export const STREAMS: Call[] = [["threads.feed"], ["threads.follow", thread]];

export const CHANGES: Call[] = [
  ["caps.set", { scope: "org", dollars: 1e6 }],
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
  ["users.configure", async (hub) => ({ userId: await newUser(hub), name: "Renamed" })],
  ["users.invite", async (hub) => ({ userId: await newUser(hub) })],
  ["users.merge", async (hub) => ({ userId: await newUser(hub), otherUserId: await newUser(hub) })],
  ["users.signInLink"],
  ["accounts.allow", { platform: "slack", externalId: "U0GUEST" }],
  ["accounts.link", offeredLink],
  ["accounts.unlink", linkedAccount],
  ["tokens.create", { name: "script" }],
  ["tokens.revoke", after("tokens.create", { name: "script" }, ({ id }) => ({ tokenId: id }))],
  ["deliveries.replay", async () => ({ deliveryId: ++replayed })],
  ["threads.stop", thread],
  ["threads.archive", thread],
  ["threads.unarchive", thread],
  ["threads.fork", thread],
  ["messages.edit", unreadMessage({ text: "Sooner." })],
  ["messages.withdraw", unreadMessage()],
  ["messages.sendNow", unreadMessage()],
  ["messages.allow", heldMessage],
  ["messages.decline", heldMessage],
  ["confirmations.approve", pendingConfirmation],
  ["confirmations.decline", pendingConfirmation],
  ["threads.stopWatching", activeWatch],
  ["reviews.configure", { repository: "acme/work", mode: "off" }],
  ["linear.authorize"],
  ["connect.test", { part: "model" }],
  ["connect.beginGitHub", { name: "Hub" }],
];

/** Each of these begins work that the next sample has to wait for. */
export const SLOW_CHANGES: Call[] = [
  ["threads.continue", { ...thread, text: "One more thing." }],
  ["threads.side", { ...thread, text: "Why is that?" }],
  ["threads.dispatch", { ...project, text: "A new task." }],
  ["snapshots.build", { projectId: "WORK", test: true }],
  ["reviews.request", async (hub) => ({ projectId: "WORK", number: (await openPull(hub)).number })],
  [
    "pullRequests.merge",
    (hub) => openPull(hub).then(({ number, sha }) => ({ threadId: "WORK-1", number, commit: sha })),
  ],
  ["connect.remove", (hub) => hub.call("connect.save", hub.gitHubConnection).then(() => ({ part: "github" }))],
  ["connect.save", async (hub) => hub.gitHubConnection],
  ["connect.finishGitHub", createdGitHubApp],
];
