import { post } from "../../core/outbox/post.ts";
import { fullLabel } from "../../core/pull-requests/names.ts";
import type { KnownRepository } from "../../core/pull-requests/renames.ts";
import { inChange } from "../../core/store/change.ts";
import { findEditedThreadId } from "../../core/wakes/edit-message.ts";
import type { Delivery } from "../../core/wakes/tables.ts";
import { wake } from "../../core/wakes/wake.ts";
import type { WakeOutcome } from "../../core/wakes/wake-event.ts";
import { toEditEvent } from "../../handlers/directives-to-wakes.ts";
import { githubAddress } from "../../handlers/github/address.ts";
import { hearRemark, isAddressed } from "../../handlers/github/hear-remark.ts";
import { type Account, isBot } from "../../handlers/github/objects.ts";
import type { GitHubEvent } from "../../handlers/github/read-event.ts";
import { type Remark, remarkKey } from "../../handlers/github/remarks.ts";
import type { GitHub } from "./connection.ts";
import { fetchReviews } from "./discussion.ts";
import { giveFeedback, noteVerdict } from "./give-feedback.ts";
import { keepRemarks } from "./kept-remarks.ts";
import { prepareRequests } from "./requests.ts";
import { findListeners, type Venue } from "./venue.ts";
import { ignored } from "./verdicts.ts";

type RemarkEvent = Extract<GitHubEvent, { type: "remark" }>;

/** A review and its inline comments each come in a delivery of their own. Whichever comes first stands for them all. */
async function withItsReview({ github, name }: Venue, remark: Remark): Promise<Remark[]> {
  if (!remark.reviewId) return [remark];
  const parts = (await fetchReviews(github, name)).filter(({ reviewId }) => reviewId === remark.reviewId);
  const others = parts.filter(({ kind, id }) => kind !== remark.kind || id !== remark.id);
  return [...others, remark].sort((a, b) => b.kind.localeCompare(a.kind) || a.id - b.id);
}

async function onChanged(venue: Venue, { change, remark }: RemarkEvent, sender: Account): Promise<WakeOutcome> {
  const { github, name, threadId } = venue;
  const { hub } = github;
  if (!threadId) return ignored("An edit starts nothing");
  if (change === "dismissed") {
    await inChange(hub, (inner) => noteVerdict(inner, name, { ...remark, verdict: "dismissed" }));
    return ignored("A review was dismissed");
  }
  // Any writer, and any app, can edit anyone's comment, and would then speak with its author's rights.
  if (change === "edited" && sender.id !== remark.author.id) return ignored("Only its author's edit counts");
  // An outsider's description is background too, and must stay as it read when a writer asked.
  if (remark.kind === "description" && !(await github.couldWrite(name.repository, sender.login)))
    return ignored(`${sender.login} has no write access to ${name.repository}`);
  const read = change === "edited" ? hearRemark(remark, hub.config.ROUSE_HANDLE).directives : undefined;
  const key = remarkKey(name.repository, remark);
  return wake(hub, toEditEvent(read, key, { threadId: await findEditedThreadId(hub.db, threadId, key) }));
}

export async function onRemark(
  github: GitHub,
  repository: KnownRepository,
  event: RemarkEvent,
  sender: Account,
  delivery: Delivery,
): Promise<WakeOutcome> {
  const { hub } = github;
  const { subject, remark } = event;
  const { author } = remark;
  if (await github.isOwn(author)) return ignored("The hub's own words");
  const name = { repository: repository.name, number: subject.number };
  const listeners = await findListeners(hub.db, name);
  const venue: Venue = { github, projects: repository.projects, name, subject, ...listeners, at: delivery.createdAt };
  const { threadId } = venue;
  if (event.change !== "deleted")
    await keepRemarks(venue, [remark], { isDelivered: true, keepsText: threadId !== undefined });
  if (event.change !== "created") return onChanged(venue, event, sender);

  const hear = (said: Remark) => hearRemark(said, hub.config.ROUSE_HANDLE);
  if (!threadId && !hear(remark).isMention)
    return ignored(`No thread follows ${fullLabel(name)}, and this does not mention the agent`);
  if (isBot(author) && !threadId) return ignored("A bot starts no thread");
  if (!isBot(author) && !(await github.canWrite(name.repository, author.login)))
    return ignored(`${author.login} has no write access to ${name.repository}`);

  // The reaction does not wait for the discussion to be fetched, and giving it twice does no harm.
  const acknowledgement = { type: "acknowledge", messageRef: remark.reactionRef } as const;
  if (!isBot(author) && isAddressed(hear(remark), threadId !== undefined))
    await inChange(hub, (change) => post(change, githubAddress(name), acknowledgement, threadId));

  const heard = (await withItsReview(venue, remark)).map(hear);
  const requests = isBot(author) ? [] : heard.filter((one) => isAddressed(one, threadId !== undefined));
  const makeRequests = await prepareRequests(venue, requests);
  // One change, so that the thread reads all of it in one turn.
  return inChange(hub, async (change) => {
    const { outcomes, declined } = await makeRequests(change);
    const rest = heard.filter((one) => !requests.includes(one));
    const listener = outcomes.findLast(({ thread }) => thread && thread.kind !== "review")?.thread?.id ?? threadId;
    if (listener) outcomes.push(...(await giveFeedback(change, { ...venue, threadId: listener }, rest, declined)));
    for (const { remark } of isBot(author) ? [] : heard) await noteVerdict(change, name, remark);
    return (
      outcomes.find(({ decision }) => decision !== "ignore") ??
      outcomes[0] ??
      ignored("It says nothing, or is an aside")
    );
  });
}
