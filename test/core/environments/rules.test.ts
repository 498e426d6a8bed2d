import { describe, expect, test } from "vitest";
import { selectSteps } from "../../../core/environments/select-steps.ts";
import { canRestore, MACHINE_SIZES, sizesToBuild } from "../../../core/environments/sizes.ts";
import { toCachePaths, USUAL_CACHE_PATHS } from "../../../core/tool-caches/paths.ts";

const SETTLED = {
  isCloned: true,
  isNewWork: false,
  isInitialized: true,
  hasTriedInitialize: false,
  hasJustWoken: false,
};

test.each([
  ["not cloned", { isCloned: false }, "clone initialize startup"],
  ["from a snapshot", { isNewWork: true, hasJustWoken: true }, "fetch update_after_checkout startup"],
  ["from a snapshot of older scripts", { isNewWork: true, isInitialized: false }, "fetch initialize startup"],
  ["woken", { hasJustWoken: true }, "startup"],
  ["woken, with initialize owed", { hasJustWoken: true, isInitialized: false }, "initialize startup"],
  ["awake, with initialize rewritten", { isInitialized: false }, "initialize startup"],
  ["awake, with initialize failed", { isInitialized: false, hasTriedInitialize: true }, ""],
  ["awake", {}, ""],
])("a checkout that is %s", (_, facts, steps) => {
  expect(selectSteps({ ...SETTLED, ...facts }).join(" ")).toBe(steps);
});

test.each([
  ["small", "small", "small"],
  ["medium", "small medium", "medium"],
  ["large", "small medium large", "large"],
  ["ultra", "small medium large ultra", "ultra"],
  ["hyper", "hyper", "hyper ultra"],
  ["big-guy", "big-guy", "big-guy ultra hyper"],
])("a %s snapshot restores on %s; with smallerSizes the builds are %s", (size, machines, builds) => {
  expect(MACHINE_SIZES.filter((machine) => canRestore(size, machine)).join(" ")).toBe(machines);
  expect(sizesToBuild(size, true).join(" ")).toBe(builds);
  expect(sizesToBuild(size, false)).toEqual([size]);
});

describe("tool cache paths", () => {
  test("are read as people write them", () => {
    expect(toCachePaths(["~/.npm/", " .m2//repository", "/home/agent/go", "$HOME/.cache/uv", "./.npm-other"])).toEqual([
      ".npm",
      ".m2/repository",
      "go",
      ".cache/uv",
      ".npm-other",
    ]);
    expect(toCachePaths(USUAL_CACHE_PATHS)).toEqual(USUAL_CACHE_PATHS);
  });

  test.each([
    [["/var/cache"], "not a directory under home"],
    [[".npm/../../root"], "not a directory under home"],
    [["~"], "not a directory under home"],
    [[""], "not a directory under home"],
    [["~root/.npm"], "not a directory under home"],
    [[".cache/py*"], "wildcard"],
    [[".npm", ".npm/_cacache"], "overlaps .npm, which is listed"],
    [[".npm", "~/.npm"], "overlaps .npm, which is listed"],
    [[".config"], "the hub's own"],
    [[".cache"], "overlaps .cache/opencode"],
    [[".config/opencode/x"], "overlaps .config/opencode"],
    [[".local/share"], "overlaps .local/share/opencode"],
    [[".local/state/opencode"], "overlaps .local/state/opencode"],
  ])("%j is refused: %s", (paths, fault) => {
    expect(() => toCachePaths(paths)).toThrow(fault);
  });
});
