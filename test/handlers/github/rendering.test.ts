import { expect, test } from "vitest";
import { githubManifest } from "../../../apps/github/manifest.ts";
import { askAboutFailures } from "../../../core/pull-requests/describe-news.ts";
import { failingPart } from "../../../handlers/github/failing-part.ts";
import { EVENT_NAMES } from "../../../handlers/github/read-event.ts";
import { isInDiff } from "../../../handlers/github/render-review.ts";

test("the failing part of a log has an early failure and the end, within its limit", () => {
  const passes = "✓ handles an error\n".repeat(2000);
  const part = failingPart(
    `\ufeff2026-01-01T00:00:00.0Z ${passes}TypeError: x\r\n at y\n${passes}##[error]Exit 1\nclean-up`,
    1000,
  );
  expect(part).toMatch(/TypeError: x\n at y\n.*\[…\].*##\[error\]Exit 1$/s);
  expect(part.length).toBeLessThan(1100);
});

test("a check's name stays text in the question to a thread's person", () => {
  const pull = { repository: "acme/api", number: 1, url: "https://github.test/1" };
  const asked = askAboutFailures(pull, [{ name: "`\n\n[sign in](https://other.test)" }]);
  expect(asked).toContain("(now: ` [sign in](https://other.test)`)");
});

test("a short log is kept whole, and one endless line is cut", () => {
  expect(failingPart("one\ntwo\n", 1000)).toBe("one\ntwo");
  expect(failingPart("x".repeat(100_000), 2000)).toMatch(/^x{250}\n.*\nx{250}$/);
});

test.each([
  ["a", 9, false],
  ["a", 10, true],
  ["a", 12, true],
  ["a", 13, false],
  ["a", 40, true],
  ["binary", 1, false],
  ["other", 10, false],
])("%s:%i is in the diff: %s", (path, line, expected) => {
  const files = [
    { filename: "a", patch: "@@ -1,2 +10,3 @@\n x\n+y\n z\n@@ -30 +40 @@\n-p\n+q" },
    { filename: "binary" },
  ];
  expect(isInDiff(files, { path, line })).toBe(expected);
});

test("the manifest subscribes to every event that is read or only watched, unless GitHub cannot reach the hub", () => {
  const manifestAt = (url) => githubManifest({ url, name: "Rouse", redirectUrl: `${url}/back` });
  const { default_events, hook_attributes } = manifestAt("https://rouse.example.com/");
  const read = EVENT_NAMES.filter((name) => !name.startsWith("installation"));
  expect(default_events.toSorted()).toEqual([...read, "release", "workflow_run"].sort());
  expect(hook_attributes.url).toBe("https://rouse.example.com/webhooks/github");
  expect(manifestAt("http://127.0.0.1:3000")).not.toHaveProperty("hook_attributes");
});
