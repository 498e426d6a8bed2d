import type { IncomingHttpHeaders } from "node:http";
import { verify } from "@octokit/webhooks-methods";
import { Refusal } from "../../core/errors.ts";
import { addressKey } from "../../core/outbox/outgoing.ts";
import { parseBody } from "../../core/parse-body.ts";
import type { NewDelivery } from "../../core/wakes/front-end.ts";
import { githubAddress, PLATFORM } from "../../handlers/github/address.ts";
import { envelope } from "../../handlers/github/read-event.ts";

export async function verifyGitHubSignature(
  secret: string | undefined,
  body: string,
  headers: IncomingHttpHeaders,
): Promise<void> {
  if (!secret) throw new Refusal("UNAUTHORIZED", "GITHUB_WEBHOOK_SECRET is not set, so no delivery can be verified.");
  const signature = String(headers["x-hub-signature-256"] ?? "");
  if (!body || !/^sha256=[\da-f]{64}$/.test(signature) || !(await verify(secret, body, signature)))
    throw new Refusal("UNAUTHORIZED", "The signature does not match. Check GITHUB_WEBHOOK_SECRET.");
}

/** What is said on one issue or pull request is handled in order. Each other kind of event has a lane per repository. */
export function toDelivery(key: unknown, name: unknown, body: string): NewDelivery {
  if (typeof key !== "string" || typeof name !== "string" || !key || !name)
    throw new Refusal("BAD_REQUEST", "The X-GitHub-Delivery and X-GitHub-Event headers are required.");
  if (body.startsWith("payload="))
    throw new Refusal("BAD_REQUEST", "Set the webhook's content type to application/json.");
  const {
    action,
    repository: { full_name: repository } = { full_name: "" },
    issue,
    pull_request,
  } = parseBody(envelope, body);
  const number = (issue ?? pull_request)?.number;
  const lane = number
    ? addressKey(githubAddress({ repository, number }))
    : `${PLATFORM}:${repository.toLowerCase()} ${name}`;
  return { key, lane, event: action ? `${name}.${action}` : name, body };
}
