import { Refusal } from "../../core/errors.ts";
import type { Address, Progress, PullRequestCard } from "../../core/outbox/outgoing.ts";
import { fullLabel } from "../../core/pull-requests/names.ts";
import { linearThreadOf } from "../../handlers/linear/names.ts";
import { cardSummary } from "../../handlers/pull-request-words.ts";
import type { LinearConnection } from "./connection.ts";
import { findLinearConversation, saveLinearConversation } from "./conversations.ts";
import { startIssue } from "./issues.ts";

interface Link {
  label: string;
  url: string;
  title?: string;
  /** Set on a link whose state may have changed since it was made. */
  subtitle?: string;
}

/** For what must not cost anyone their answer. */
const unlessRefused = ({ hub }: LinearConnection, work: Promise<unknown>) =>
  work.catch((err) => {
    if (!(err instanceof Refusal)) throw err;
    hub.log.warn({ err }, "Linear would not change an issue or a session");
  });

/** Shows a link on the issue and on its session. */
export async function addLink(linear: LinearConnection, to: Address, link: Link): Promise<void> {
  const { hub, api } = linear;
  const { label, url, title = label, subtitle } = link;
  const { sessionId, linkedUrls = [] } = (await findLinearConversation(hub.db, to)) ?? {};
  const isNew = !linkedUrls.includes(url);
  const { issueId } = linearThreadOf(to);
  if (isNew || subtitle) await unlessRefused(linear, api.sdk.createAttachment({ issueId, url, title, subtitle }));
  if (!isNew) return;
  if (sessionId)
    await unlessRefused(linear, api.sdk.updateAgentSession(sessionId, { addedExternalUrls: [{ label, url }] }));
  await saveLinearConversation(hub.db, to, { linkedUrls: [...linkedUrls, url] });
}

/** Links the thread, and moves a delegated issue on. Does nothing the second time. */
export async function introduceThread(linear: LinearConnection, to: Address, { code, url }: Progress): Promise<void> {
  if (url) await addLink(linear, to, { label: `Rouse ${code}`, url });
  if (!(await findLinearConversation(linear.hub.db, to))?.awaitsStart) return;
  await unlessRefused(linear, startIssue(linear.api, linearThreadOf(to).issueId));
  await saveLinearConversation(linear.hub.db, to, { awaitsStart: false });
}

export function toPullRequestLink(card: PullRequestCard): Link {
  const label = fullLabel(card);
  return { label, url: card.url, title: `${label} ${card.title}`, subtitle: cardSummary(card) };
}
