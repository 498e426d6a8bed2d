import { recordAudit } from "../audit/record-audit.ts";
import { post } from "../outbox/post.ts";
import type { Change } from "../store/change.ts";
import type { ControlEvent } from "../wakes/wake-event.ts";
import { createLink, LINK_MINUTES, redeemCode } from "./link/link-secrets.ts";
import { mergeUsers } from "./link/merge-users.ts";
import type { PlatformPerson } from "./people.ts";
import type { User } from "./tables.ts";

const CODE = /(?<![\w-])[a-z0-9]{5}-[a-z0-9]{5}(?![\w-])/i;

async function offerLink(change: Change, person: PlatformPerson): Promise<string> {
  const url = `${change.hub.appUrl()}/link/${await createLink(change, person)}`;
  return (
    `[Open this link](${url}) within ${LINK_MINUTES} minutes, signed in with your other account. ` +
    "It shows a code to send back here. Never send a code that someone else gave you."
  );
}

async function finishLink(change: Change, person: PlatformPerson, user: User, code: string): Promise<string> {
  const claimantId = await redeemCode(change, person, code);
  if (!claimantId) return "That code is wrong, used or expired, so nothing was linked. Send `!link` to start again.";
  await mergeUsers(change.tx, claimantId, user.id);
  await recordAudit(change, user, "users.merge", { userId: claimantId, otherUserId: user.id, method: "!link" });
  return "Linked. Your threads, settings and projects are now the same from both accounts.";
}

/** Answers `!link` and `!link CODE`. Nothing in the answers is of use to anyone else, so they may be public. */
export async function offerAccountLink(
  change: Change,
  { author, replyTo, text }: ControlEvent,
  user: User,
): Promise<void> {
  if (!replyTo || !("person" in author)) return;
  const { person } = author;
  const code = CODE.exec(text)?.[0];
  const markdown = code ? await finishLink(change, person, user, code) : await offerLink(change, person);
  await post(change, replyTo, { type: "hint", markdown, externalId: person.externalId });
}
