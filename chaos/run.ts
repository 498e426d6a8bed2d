// npm run chaos -- [--seed N] [--deliveries N] [--platforms slack,github,linear] [--log FILE]
import { readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { z } from "zod";
import { isRoot } from "../bin/places.mjs";
import { handOver } from "../bin/recent-node.mjs";
import { OPENERS } from "./conversations.ts";
import { play } from "./play.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { seed: text, deliveries: text, platforms: text, log: text, outside: text } });
const parsed = z
  .object({
    seed: z.coerce.number().int().default(1),
    deliveries: z.coerce.number().int().positive().default(10_000),
    platforms: z.array(z.enum(Object.keys(OPENERS))).default(Object.keys(OPENERS)),
    log: z.string().default(join(tmpdir(), `rouse-chaos-${process.pid}.log`)),
  })
  .safeParse({ ...values, platforms: values.platforms?.split(",") });
const mounts = readlinkSync("/proc/self/ns/mnt");

if (!parsed.success) {
  console.error(z.prettifyError(parsed.error));
  process.exitCode = 2;
} else if (isRoot && (values.outside ?? mounts) === mounts) {
  // The disk that gets filled is mounted where only this run sees it.
  const again = [process.execPath, ...process.argv.slice(1), `--outside=${mounts}`];
  handOver("unshare", ["--mount", ...again], { stdio: "inherit" });
} else {
  if (!isRoot) console.error("Only root can mount a disk to fill, so that fault is left out.");
  console.error(`The hub's log is ${parsed.data.log}`);
  // Machines outlive the hub, so a run that is cut short still has to clear up.
  const interruption = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort());
  const { figures, breaches } = await play(parsed.data, interruption.signal).catch((error) => {
    if (error !== interruption.signal.reason) throw error;
    console.error("The run was interrupted, and has no verdict.");
    process.exit(1);
  });
  console.log(JSON.stringify(figures, null, 2));
  for (const [name, cases] of Object.entries(breaches))
    console.log(
      `${name}: ${cases.length}${cases
        .slice(0, 5)
        .map((each) => `\n  ${each}`)
        .join("")}`,
    );
  const hasHeld = Object.values(breaches).flat().length === 0;
  console.log(hasHeld ? "Every promise held." : "Some promises were broken.");
  if (hasHeld && !values.log) rmSync(parsed.data.log);
  process.exit(hasHeld ? 0 : 1);
}
