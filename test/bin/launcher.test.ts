import { execFile } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test, vi } from "vitest";
import { installOnce } from "../../bin/install-once.mjs";
import { packageRoot } from "../../bin/places.mjs";

const folder = mkdtempSync(join(tmpdir(), "rouse-launcher-"));
afterAll(() => rmSync(folder, { recursive: true }));
const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: folder });

test("a command is bundled on its first use, and again when a source changes", async () => {
  const checkout = join(folder, "checkout");
  mkdirSync(checkout);
  for (const path of ["bin", "apps/cli", "core", "package.json", "package-lock.json"])
    cpSync(join(packageRoot, path), join(checkout, path), { recursive: true });
  // Or the packages, which are this checkout's own, would be installed again.
  utimesSync(join(checkout, "package-lock.json"), 1, 1);
  symlinkSync(join(packageRoot, "node_modules"), join(checkout, "node_modules"));
  const help = async () => (await node(join(checkout, "bin/rouse"), "invoke", "--help")).stdout;
  const builtAt = () => statSync(join(checkout, "dist/client/sources.json")).mtimeMs;

  const usual = await help();
  const first = builtAt();
  expect([await help(), builtAt()]).toEqual([usual, first]);

  const main = join(checkout, "apps/cli/main.ts");
  writeFileSync(main, readFileSync(main, "utf8").replace("call one operation", "call any operation"));
  for (let use = 0; use < 2; use++) expect(await help()).toContain("call any operation");
  expect(builtAt()).toBeGreaterThan(first);
});

test("of commands that start together one installs, also after another was killed at it", async () => {
  const install = (work) =>
    node(
      "--input-type=module",
      "-e",
      `import fs from "node:fs";
       import { execSync } from "node:child_process";
       import { installOnce } from ${JSON.stringify(join(packageRoot, "bin/install-once.mjs"))};
       installOnce("lock", () => fs.existsSync("installed"), () => { ${work} });
       console.log(fs.readFileSync("installed", "utf8"));`,
    );
  await expect(install('process.kill(process.pid, "SIGKILL")')).rejects.toMatchObject({ signal: "SIGKILL" });

  const results = await Promise.all([1, 2, 3].map(() => install('execSync("sleep 0.5; printf once >>installed")')));
  expect(results.map(({ stdout }) => stdout)).toEqual(Array(3).fill("once\n"));
});

test("a command that found the lock stale leaves it to a quicker one that has taken it since", () => {
  const lock = join(folder, "raced-lock");
  const [dead, alive] = [2 ** 22 + 1, String(process.ppid)];
  symlinkSync(String(dead), lock);
  using _kill = vi.spyOn(process, "kill").mockImplementationOnce(() => {
    rmSync(lock);
    symlinkSync(alive, lock);
    throw Object.assign(new Error("No such process"), { code: "ESRCH" });
  });
  using _wait = vi.spyOn(Atomics, "wait").mockImplementation(() => {
    throw new Error("It waits");
  });
  expect(() => installOnce(lock, () => false, vi.fn())).toThrow("It waits");
  expect(readlinkSync(lock)).toBe(alive);
});
