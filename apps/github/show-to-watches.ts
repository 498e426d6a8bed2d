import { inArray } from "drizzle-orm";
import type { Hub } from "../../core/hub.ts";
import { pullKey } from "../../core/pull-requests/names.ts";
import type { Delivery } from "../../core/wakes/tables.ts";
import type { WakeOutcome } from "../../core/wakes/wake-event.ts";
import { offerToWatches } from "../../core/watches/offer.ts";
import { watches } from "../../core/watches/tables.ts";
import { isBot } from "../../handlers/github/objects.ts";
import { envelope } from "../../handlers/github/read-event.ts";
import { describeSighting } from "../../handlers/github/sighting.ts";
import type { GitHub } from "./connection.ts";
import { findKnownRepository } from "./renames.ts";

/** The sender of these is whoever pushed, which may be the hub, but it is CI that speaks. */
const FROM_CI = ["check_run", "check_suite", "status", "workflow_run"];

/** Asked first, so that a repository which nobody watches costs no call to GitHub. */
const isWatched = async (hub: Hub, targets: string[]): Promise<boolean> =>
  (await hub.db.$count(
    watches,
    inArray(
      watches.target,
      targets.map((target) => target.toLowerCase()),
    ),
  )) > 0;

/** Offers a delivery to watches and automations. Of an outsider they learn what was done, and not what was said. */
export async function showToWatches(
  github: GitHub,
  delivery: Delivery,
  payload: Record<string, unknown>,
  outcome: WakeOutcome,
): Promise<WakeOutcome> {
  const { hub } = github;
  const [name = ""] = delivery.event.split(".");
  const common = envelope.parse(payload);
  const isFromCi = FROM_CI.includes(name);
  const known =
    common.repository && (await findKnownRepository(hub.db, common.repository.full_name, common.repository.id));
  if (!known || (!isFromCi && (await github.isOwn(common.sender)))) return outcome;

  const { event, identity, facts, words, author, isAside } = describeSighting(
    name,
    payload,
    common,
    hub.config.ROUSE_HANDLE,
  );
  if (isAside) return outcome;
  const number = (common.issue ?? common.pull_request)?.number;
  const targets = [known.name, ...(number ? [pullKey({ repository: known.name, number })] : [])];
  const sighting = { kind: "github", targets, event, key: identity ?? delivery.key } as const;
  if (!(await isWatched(hub, targets))) return outcome;
  const isShown = words && (isFromCi || (!isBot(author) && (await github.couldWrite(known.name, author.login))));
  const count = await offerToWatches(hub, {
    ...sighting,
    text: `${targets.at(-1)}: ${facts}${isShown ? `\n${words}` : ""}`,
  });
  return count > 0 && outcome.decision === "ignore"
    ? { ...outcome, decision: "control", reason: `Shown to ${count} watches. ${outcome.reason}` }
    : outcome;
}
