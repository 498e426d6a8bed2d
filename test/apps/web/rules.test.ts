import { describe, expect, test } from "vitest";
import { MAX_PATCH_BYTES, presentPatch } from "../../../apps/api/operations/changes-patch.ts";
import { CHORDS, chordOf, DEFAULT_KEYS, KEY_ACTIONS, rebind } from "../../../apps/web/composer/keys.ts";
import { toRows } from "../../../apps/web/thread/to-rows.ts";
import { isAudited } from "../../../core/audit/audited.ts";
import { Masker } from "../../../core/secrets/masker.ts";

test.each([
  [{}, "enter"],
  [{ altKey: true }, "altEnter"],
  [{ metaKey: true }, "modEnter"],
  [{ ctrlKey: true, shiftKey: true }, "modEnter"],
  [{ shiftKey: true }, "shiftEnter"],
  [{ isComposing: true }, undefined],
  [{ keyCode: 229 }, undefined],
  [{ key: "a" }, undefined],
])("Enter with %o is %s", (press, chord) => {
  expect(chordOf({ key: "Enter", ...press })).toBe(chord);
});

test("however a key is remapped, every action keeps one", () => {
  for (const chord of CHORDS) {
    for (const action of KEY_ACTIONS) {
      const bindings = rebind(DEFAULT_KEYS, chord, action);
      expect(bindings[chord]).toBe(action);
      expect(Object.values(bindings).sort()).toEqual(KEY_ACTIONS.toSorted());
    }
  }
});

describe("a timeline's rows", () => {
  const answer = (...content) => ({ type: "assistant", message: { content, usage: { cost: { total: 0.5 } } } });
  const [says, calls] = [
    answer({ type: "text", text: "Hello" }),
    (id) => answer({ type: "toolCall", id, name: "bash", arguments: {} }),
  ];
  const result = (toolCallId) => ({ type: "tool_result", toolCallId, toolName: "bash", content: [] });
  const setup = (type) => ({ type, repository: "acme/shop", phase: "clone", text: "out" });
  const message = { type: "message" };
  const rowsOf = (bodies) =>
    toRows(
      bodies.map((body, index) => ({ ...body, seq: index + 1 })),
      "own",
    );
  const outline = (row) => (row.rows ? row.rows.map(outline) : row.steps ? `${row.steps.length} steps` : row.kind);

  test.each([
    ["calls in a row are one run", [calls("a"), result("a"), calls("b"), says], ["2 steps", "answer"]],
    ["a result whose call is on an earlier page stands alone", [result("a")], ["1 steps"]],
    [
      "setup goes before the call that waits for it",
      [message, calls("a"), { type: "machine_created" }, setup("setup_started"), setup("setup_output"), result("a")],
      ["entry", "entry", "setup", "1 steps"],
    ],
    [
      "an edit folds what it replaced",
      [says, message, says, { type: "continued_from", threadId: "own", upTo: 1 }, message],
      ["answer", ["entry", "answer"], "entry"],
    ],
    ["a fork's origin is a line", [{ type: "continued_from", threadId: "other", upTo: 0 }], ["entry"]],
  ])("%s", (_, bodies, expected) => {
    expect(rowsOf(bodies).map(outline)).toEqual(expected);
  });

  test("a turn's cost counts its summaries, and is shown only if all of the turn is there", () => {
    const summary = { type: "compaction", usage: { cost: { total: 2 } } };
    expect(rowsOf([{ type: "turn_started" }, says, summary, says, { type: "turn_ended" }]).at(-1).turn.dollars).toBe(3);
    expect(rowsOf([says, { type: "turn_ended" }]).at(-1).turn).toBeUndefined();
  });
});

describe("a patch", () => {
  const masker = new Masker().including(["first half\nsecond half"]);
  const file = (name, lines) =>
    `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -0,0 +1,2 @@\n${lines}\n`;

  test("shows no part of a secret of several lines", () => {
    const { patch } = presentPatch(masker, file("key", "+first half\n+second half") + file("plain", "+kept"));
    expect(patch).not.toContain("half");
    expect(patch).toMatch(/a\/key.*\+kept/s);
  });

  test("that is too long ends at a whole file", () => {
    const small = file("small", "+kept");
    expect(presentPatch(masker, small + file("large", "+".repeat(MAX_PATCH_BYTES)))).toEqual({
      patch: small,
      isCut: true,
    });
  });
});

test.each([
  ["variables.set", true],
  ["pullRequests.merge", true],
  ["something.new", true],
  ["variables.list", false],
  ["threads.continue", false],
])("%s is audited: %s", (name, expected) => {
  expect(isAudited(name)).toBe(expected);
});
