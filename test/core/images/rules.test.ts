import { expect, test } from "vitest";
import { findAdvisories } from "../../../core/images/advisories.ts";
import { judgeImage, layerKey } from "../../../core/images/image-rules.ts";
import { isUnfree } from "../../../core/images/package-faults.ts";
import { readPackageName, toSpec } from "../../../core/images/package-names.ts";
import { readServices } from "../../../core/images/read-services.ts";

const failed = (fault, failures, builderVersion = 7) => ({
  status: "failed",
  fault,
  failures,
  builderVersion,
  finishedAt: new Date(0),
});

test.each([
  ["never configured", {}, "none", undefined],
  ["ready", { current: {}, latest: { status: "ready" } }, "none", undefined],
  ["a later image is queued", { current: {}, latest: { status: "queued" } }, "those_that_ask", undefined],
  ["a later image is building", { current: {}, latest: { status: "building" } }, "those_that_ask", undefined],
  ["a later image failed", { current: {}, latest: failed("hub", 1) }, "none", undefined],
  ["a later image failed on an older builder", { current: {}, latest: failed("rejected", 1, 6) }, "none", undefined],
  ["the first is building", { latest: { status: "building" } }, "all", undefined],
  ["the hub failed the first once", { latest: failed("hub", 1) }, "all", 5],
  ["twice", { latest: failed("hub", 2) }, "all", 15],
  ["three times", { latest: failed("hub", 3) }, "all", 45],
  ["four times", { latest: failed("hub", 4) }, "all", undefined],
  ["four times, on an older builder", { latest: failed("hub", 4, 6) }, "all", 0],
  ["the first list was rejected", { latest: failed("rejected", 1) }, "all", undefined],
  ["it was rejected by an older builder", { latest: failed("rejected", 1, 6) }, "all", 0],
])("%s", (_, facts, waiting, retryMinutes) => {
  const verdict = judgeImage(facts, 7);
  expect([verdict.waiting, verdict.retryAt && verdict.retryAt / 60_000]).toEqual([waiting, retryMinutes]);
});

test.each([
  ["go", "go"],
  ["go_1_22", "go_1_22 go=1.22"],
  ["nodejs_24", "nodejs_24 nodejs=24"],
  ["python312", "python312 python=3.12"],
  ["python3", "python3 python=3"],
  ["python3@3.11.4", "python3=3.11.4 python=3.11.4"],
  ["python@latest", "python"],
  ["jdk21", "jdk21 openjdk=21"],
  ["mysql84", "mysql84 mysql-server=8.4"],
  ["mongodb-7_0", "mongodb-7_0 mongodb=7.0"],
  ["redis", "redis-server"],
  ["bzip2", "bzip2 bzip=2"],
  ["constructor", "constructor"],
])("%s is read as %s", (given, specs) => {
  expect(readPackageName(given).map(toSpec).join(" ")).toBe(specs);
});

test.each([
  ["x", "MIT", false],
  ["x", "LicenseRef-Public-Domain", false],
  ["x", "AGPL-3.0-only OR SSPL-1.0", false],
  ["x", "BUSL-1.1", true],
  ["x", "LicenseRef-NVIDIA-End-User-License-Agreement", true],
  ["x", "CC-BY-NC-4.0", true],
  ["redis-server", "SSPL-1.0 OR LicenseRef-RSALv2", false],
])("%s under %s is unfree: %s", (name, license, expected) => {
  expect(isUnfree({ name, license })).toBe(expected);
});

const events = [
  { introduced: "0" },
  { fixed: "1.9" },
  { introduced: "2.0" },
  { fixed: "2.10" },
  { introduced: "3" },
  { last_affected: "3.1" },
];
const advisory = (ecosystem, more = {}) => ({
  id: "A-1",
  affected: [{ package: { ecosystem, name: "x" }, ranges: [{ type: "ECOSYSTEM", events }], versions: ["9.0"] }],
  ...more,
});

test.each([
  ["1.2", ["1.9"]],
  ["1.9", []],
  ["1.10", []],
  ["2.9", ["2.10"]],
  ["2.10", []],
  ["3.1", [undefined]],
  ["3.2", []],
  ["9.0", [undefined]],
])("version %s has advisories fixed in %j", (version, fixes) => {
  const list = [
    advisory("conda-forge"),
    advisory("npm"),
    advisory("conda-forge", { withdrawn: "2026-01-01T00:00:00Z" }),
  ];
  expect(findAdvisories(list, { name: "x", version }).map(({ fixed }) => fixed)).toEqual(fixes);
});

test("services are known by their name or their package", () => {
  expect(
    readServices([{ name: "postgres" }, { name: "cache", package: "valkey@9" }, { name: "db", package: "mysql84" }]),
  ).toMatchObject([
    { kind: "postgresql", port: 5432 },
    { kind: "valkey", port: 6379 },
    { kind: "mysql", port: 3306 },
  ]);
  expect(() => readServices([{ name: "nats", package: "nats-server" }])).toThrow("needs a command and a port");
  expect(() => readServices([{ name: "redis" }, { name: "valkey" }])).toThrow("Two services have the port 6379");
});

const listed = (url, sha256 = "") => ({ resolved: [{ url, sha256 }], services: [] });
test.each([
  ["the same hash from two mirrors", listed("a/go", "1"), listed("b/go", "1"), true],
  ["other hashes", listed("a/go", "1"), listed("a/go", "2"), false],
  ["other packages of a channel that lists no hashes", listed("a/go"), listed("a/rust"), false],
  ["other seeds", listed("a/go"), { ...listed("a/go"), services: [{ kind: "postgresql" }] }, false],
])("a layer is shared, or not, by %s", (_, left, right, isShared) => {
  expect(layerKey(left) === layerKey(right)).toBe(isShared);
});
