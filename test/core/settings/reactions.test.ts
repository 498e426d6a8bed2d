import { expect, test } from "vitest";
import { chooseReaction, effectiveSettings } from "../../../core/settings/reactions.ts";

const scope = (reactions, rest) => ({ reactions: { bots: {}, ...reactions }, ...rest });

test.each([
  ["humanFeedback", {}, {}, "react", "the default"],
  ["ci", {}, {}, "react", "the default"],
  ["conflicts", {}, {}, "react", "the default"],
  ["ci", { ci: "context" }, {}, "context", "the organization's"],
  ["ci", { ci: "ignore" }, { ci: "react" }, "react", "the user's"],
  ["conflicts", { ci: "ignore" }, { humanFeedback: "ignore" }, "react", "the default"],
  [{ bot: "lintbot[bot]" }, {}, {}, "ignore", "not been added"],
  [{ bot: "constructor[bot]" }, {}, {}, "ignore", "not been added"],
  [{ bot: "lintbot[bot]" }, { bots: { lintbot: "react" } }, {}, "react", "the organization's"],
  [{ bot: "LintBot" }, { bots: { lintbot: "react" } }, { bots: { lintbot: "context" } }, "context", "the user's"],
  [{ bot: "other[bot]" }, { humanFeedback: "react", bots: { lintbot: "react" } }, {}, "ignore", "not been added"],
])("%j under %j and the user's %j: %s", (kind, org, user, mode, source) => {
  expect(chooseReaction(kind, { org: scope(org), user: scope(user) })).toEqual({
    mode,
    reason: expect.stringContaining(source),
  });
});

test.each([
  [undefined, undefined, 3],
  [7, undefined, 7],
  [7, 0, 0],
])("an age limit of %s for all and %s for the user is %s", (forAll, forUser, days) => {
  const layers = { org: scope({}, { conflictMaxAgeDays: forAll }), user: scope({}, { conflictMaxAgeDays: forUser }) };
  expect(effectiveSettings(layers).conflictMaxAgeDays).toBe(days);
});
