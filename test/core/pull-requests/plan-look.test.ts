import * as fc from "fast-check";
import { expect, test } from "vitest";
import { withCheck } from "../../../core/pull-requests/checks.ts";
import { atNewHead, planLook } from "../../../core/pull-requests/plan-look.ts";
import { namesPull } from "../../../core/pull-requests/pointed-at.ts";

const at = (seconds) => new Date(seconds * 1000);
const check = (state, name = "test", id = 1) => ({ id, slot: name, name, state });
const [passed, failed, running] = [check("passed"), check("failed"), check("running", "slow")];

function look({ known = {}, pull = {}, all = [], missing = [], seconds = 60, personAt = 0 }) {
  const before = {
    ...atNewHead({ headSha: "old" }, "head", at(0), at(0)),
    state: "open",
    redRounds: 0,
    checks: all,
    ...known,
  };
  const seen = {
    pull: { state: "open", headSha: "head", hasConflict: false, updatedAt: at(0), ...pull },
    checks: { all, missing, inUnendedSuites: [] },
  };
  return planLook(before, seen, at(seconds), at(personAt));
}

test.each([
  ["no CI yet", { seconds: 5 }, [], true],
  ["no CI at all", {}, [], false],
  ["one still running", { all: [passed, running] }, [], true],
  ["all passed just now", { all: [passed], known: { checks: [] } }, [], true],
  ["all passed", { all: [passed] }, ["passed"], false],
  ["all passed, and told", { all: [passed], known: { isGreenTold: true } }, [], false],
  ["a required one has not started", { all: [passed], missing: ["e2e"] }, [], true],
  ["a required one never starts", { all: [passed], missing: ["e2e"], seconds: 601 }, ["passed"], false],
  ["a failure, with one running", { all: [failed, running] }, ["failed tries"], true],
  ["a failure that was told", { all: [failed], known: { toldFailures: [failed] } }, [], false],
  ["the fifth red round", { all: [failed], known: { redRounds: 4 } }, ["failed asks"], false],
  [
    "more of the fourth",
    { all: [failed, check("failed", "lint")], known: { redRounds: 4, toldFailures: [failed] } },
    ["failed tries"],
    false,
  ],
  [
    "the fifth, in a new run of the workflow",
    { all: [{ ...failed, id: 2, slot: "new" }], known: { redRounds: 4, toldFailures: [failed] } },
    ["failed asks"],
    false,
  ],
  ["the sixth, unanswered", { all: [failed], known: { redRounds: 5, lastRedAt: at(9) } }, ["failed held"], false],
  [
    "the sixth, answered",
    { all: [failed], known: { redRounds: 5, lastRedAt: at(9) }, personAt: 10 },
    ["failed tries"],
    false,
  ],
  ["a conflict that looks green", { all: [passed], pull: { hasConflict: true } }, ["conflict"], false],
  ["a conflict that was told", { pull: { hasConflict: true }, known: { isConflictTold: true } }, [], false],
  ["green, but it may conflict", { all: [passed], pull: { hasConflict: undefined } }, [], true],
  [
    "green, and GitHub never says",
    { all: [passed], pull: { hasConflict: undefined }, known: { unclearLooks: 5 } },
    ["passed"],
    false,
  ],
  ["GitHub still shows the head before", { all: [failed], pull: { headSha: "old" }, seconds: 5 }, [], true],
  ["a merge", { pull: { state: "merged" } }, ["merged"], false],
  ["a merge that was told", { pull: { state: "merged" }, known: { state: "merged", isChecking: false } }, [], false],
  ["a close", { all: [failed], pull: { state: "closed" } }, [], false],
])("%s", (_, given, news, isChecking) => {
  const plan = look(given);
  expect(plan.news.map(({ type, round }) => [type, round].join(" ").trim())).toEqual(news);
  expect(plan.pull.isChecking).toBe(isChecking);
});

test("a check's news gives the same record in any order", async () => {
  const news = [check("running"), failed, check("running", "test", 2), check("passed", "test", 2)];
  const anyOrder = fc.shuffledSubarray([...news, ...news], { minLength: 8 });
  const holds = (order) => void expect(order.reduce(withCheck, [])).toEqual([check("passed", "test", 2)]);
  await fc.assert(fc.property(anyOrder, holds), { seed: 3 });
});

test.each([
  ["fix #7", true],
  ["API#7.", true],
  ["acme/api#7", true],
  ["<https://github.com/acme/api/pull/7/files>", true],
  ["PR 7", true],
  ["#70", false],
  ["web#7", false],
  ["other/api#7", false],
  ["https://github.com/acme/web/pull/7", false],
  ["7 tests fail", false],
])("%j names acme/api#7: %s", (text, expected) => {
  expect(namesPull(text, { repository: "acme/api", number: 7 })).toBe(expected);
});

test("another base counts as a change that an earlier !merge has not seen", () => {
  const seenWith = (base) => look({ known: { base: "main" }, pull: { base, updatedAt: at(50) } }).pull.headSince;
  expect([seenWith("main"), seenWith("release")]).toEqual([at(0), at(50)]);
});
