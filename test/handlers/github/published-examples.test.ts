import definitions from "@octokit/webhooks-examples" with { type: "json" };
import { expect, test } from "vitest";
import { toDelivery } from "../../../apps/github/receive.ts";
import { hearRemark } from "../../../handlers/github/hear-remark.ts";
import { toSeenPull } from "../../../handlers/github/objects.ts";
import { EVENT_NAMES, envelope, readEvent } from "../../../handlers/github/read-event.ts";
import { describeSighting } from "../../../handlers/github/sighting.ts";

const remark = (change, kind, field) => (payload) => ({
  type: "remark",
  change,
  subject: {
    number: (payload.issue ?? payload.pull_request).number,
    isPull: Boolean(payload.pull_request ?? payload.issue.pull_request),
  },
  remark: { kind, body: payload[field].body ?? "", author: { login: payload[field].user.login } },
});
const pull = ({ action, pull_request }) => ({
  type: "pull",
  action,
  pull: { number: pull_request.number, head: { sha: pull_request.head.sha } },
});
const run = ({ check_run: { head_sha, name, conclusion } }) => ({
  type: "check",
  sha: head_sha,
  check: { name, state: { null: "running", success: "passed", failure: "failed" }[conclusion] },
});
const access = (field) => (payload) => ({
  type: "access_changed",
  names: payload[field]?.map(({ full_name }) => full_name),
});
const unused = () => ({ decision: "ignore", reason: expect.stringContaining("The hub has no use for") });

/** By event and action, or by event alone. */
const EXPECTED = {
  "issues.opened": remark("created", "description", "issue"),
  "issues.edited": remark("edited", "description", "issue"),
  issue_comment: (payload) => remark(payload.action, "comment", "comment")(payload),
  pull_request_review_comment: (payload) => remark(payload.action, "inline", "comment")(payload),
  "pull_request_review.submitted": remark("created", "review", "review"),
  "pull_request_review.dismissed": remark("dismissed", "review", "review"),
  ...Object.fromEntries(
    ["opened", "closed", "reopened", "synchronize", "ready_for_review", "converted_to_draft"].map((action) => [
      `pull_request.${action}`,
      pull,
    ]),
  ),
  "check_run.created": run,
  "check_run.completed": run,
  "check_suite.completed": ({ check_suite }) => ({ type: "suite_ended", sha: check_suite.head_sha }),
  status: ({ sha, context }) => ({ type: "check", sha, check: { name: context, state: "passed" } }),
  push: ({ ref }) =>
    ref.startsWith("refs/tags/") ? unused() : { type: "push", branch: ref.replace("refs/heads/", "") },
  "repository.renamed": ({ repository }) => ({ type: "renamed", formerName: `${repository.owner.login}/Hello-World` }),
  "repository.transferred": ({ repository }) => ({ type: "renamed", formerName: `octocat/${repository.name}` }),
  installation: access("none"),
  "installation_repositories.added": access("repositories_added"),
  "installation_repositories.removed": access("repositories_removed"),
};

const examples = definitions.flatMap(({ name, examples }) =>
  examples.map((payload, index) => ({
    name,
    payload,
    title: `${[name, payload.action].filter(Boolean).join(".")} ${index}`,
  })),
);

test.each(examples.filter(({ name }) => EVENT_NAMES.includes(name)))("$title", ({ name, payload }) => {
  const event = readEvent(name, payload);
  expect(event).toMatchObject((EXPECTED[`${name}.${payload.action}`] ?? EXPECTED[name] ?? unused)(payload));
  if (event.type === "pull")
    expect(toSeenPull("a/b", event.pull, new Date())).toMatchObject({
      state: payload.pull_request.state,
      isFork: false,
    });
  if (event.type === "remark") {
    expect(hearRemark(event.remark, "capy").isMention).toBe(false);
    expect(hearRemark({ ...event.remark, body: `@capy ${event.remark.body}` }, "capy").isMention).toBe(true);
  }
});

test("every example of every event can be stored, and shown to a watch", () => {
  for (const { name, payload } of examples) {
    const { event } = toDelivery("guid", name, JSON.stringify(payload));
    expect(describeSighting(name, payload, envelope.parse(payload), "capy").facts).toContain(`${event} by `);
  }
});

test("a payload of the wrong shape is ignored with the fault named", () => {
  expect(readEvent("pull_request", { action: "opened", pull_request: { number: 1 } }).reason).toContain("head");
});
