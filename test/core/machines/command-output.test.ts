import { expect, test } from "vitest";
import { describeCommandOutput } from "../../../core/machines/command-output.ts";
import { Masker } from "../../../core/secrets/masker.ts";

const SECRET = "Z".repeat(2000);
const describeEnds = (head, tail) =>
  describeCommandOutput(
    new Masker().including([SECRET]),
    { exitCode: 1, head, tail, totalBytes: 1e6, outputPath: "/all.out" },
    30_000,
  );

test("output that is mostly escape codes keeps its start, its end and the path of the rest", () => {
  const progress = "\x1b[2K\x1b[1G\x1b[38;5;214m.\x1b[0m".repeat(10_000);
  expect(describeEnds(`Installing${progress}`, `${progress}No space left`)).toMatch(
    /^Installing\.+\n.*\/all\.out.*\n\.+No space left$/,
  );
});

test("no part of a secret shows where a sample was cut, however it is wrapped", () => {
  const part = [...SECRET.slice(1)].join("\r\n");
  expect(describeEnds(`start${".".repeat(5000)}${part}\x1b[3`, `1m${part}${".".repeat(5000)}end`)).toMatch(
    /^start[^Z]+end$/,
  );
});
