import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { effectiveSettings, REACTIONS } from "../../../core/settings/reactions.ts";
import { changeSettings, findSettings, settingsChanges } from "../../../core/settings/store-settings.ts";
import { operation } from "../operation.ts";

const reaction = z.enum(REACTIONS);
const reactions = z.object({
  humanFeedback: reaction,
  ci: reaction,
  conflicts: reaction,
  bots: z.record(z.string(), reaction),
});
const inForce = z.object({ reactions, conflictMaxAgeDays: z.number() });
const set = z.object({
  reactions: reactions.partial().required({ bots: true }),
  conflictMaxAgeDays: z.number().optional(),
});

export const settingsOperations = {
  "settings.configure": operation(
    "member",
    "Choose what pull request news does to threads: yours, or for an admin everyone's",
  )
    .input(settingsChanges.extend({ scope: z.enum(["org", "user"]) }))
    .output(inForce.extend({ scope: z.enum(["org", "user"]) }))
    .handler(async ({ input: { scope, ...changes }, context: { hub, user } }) => {
      if (scope === "org" && user.role !== "admin")
        throw new Refusal("FORBIDDEN", "Only an admin may change the organization's settings.");
      await hub.db.transaction((tx) => changeSettings(tx, scope === "org" ? null : user.id, changes));
      const layers = await findSettings(hub.db, user.id);
      return { scope, ...effectiveSettings(scope === "org" ? { ...layers, user: layers.org } : layers) };
    }),

  "settings.inspect": operation(
    "member",
    "Show what the organization has set, what you have, and what holds for your threads",
  )
    .input(z.strictObject({}))
    .output(z.object({ org: set, user: set, effective: inForce }))
    .handler(async ({ context: { hub, user } }) => {
      const layers = await findSettings(hub.db, user.id);
      return { ...layers, effective: effectiveSettings(layers) };
    }),
};
