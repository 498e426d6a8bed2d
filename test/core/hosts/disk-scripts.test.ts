import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { deleteRecentFiles } from "../../../core/hosts/disk-use.ts";

test("large files are deleted first, then what can be installed again, then the agent's work, and git's own last", async () => {
  const data = mkdtempSync(join(tmpdir(), "rouse-disk-"));
  onTestFinished(() => rmSync(data, { recursive: true }));
  const pathOf = (path) => join(data, "machines/m", path);
  function write(path, content = "small") {
    mkdirSync(dirname(pathOf(path)), { recursive: true });
    writeFileSync(pathOf(path), content);
  }
  write("lower/1/workspace/web/.gitignore", "# Installed\r\nnode_modules/\r\n/build\r\n");
  write("lower/1/workspace/web/api/.gitignore", "**/lib\n");
  const ranks = [
    ["workspace/web/dump.bin", "var/lib/rouse/commands/flood.out"],
    ["workspace/web/node_modules/a/b.js", "workspace/web/ui/node_modules/c.js", "workspace/web/build/d.js"],
    ["workspace/web/api/lib/e.js", "tmp/note"],
    ["workspace/web/lib/edit.ts", "workspace/web/src/build/edit.ts", "var/lib/rouse/web.checkout"],
    ["workspace/web/.git/index"],
  ].map((paths) => paths.map((path) => `upper/${path}`));
  const [large, ignored, outside, work, git] = ranks;
  for (const path of large) write(path, Buffer.alloc(2 ** 21, 1));
  for (const path of [ignored, outside, work, git].flat()) write(path);

  async function leftAfterFreeing(kb) {
    await deleteRecentFiles(data, "m", kb * 1024);
    return ranks.flat().filter((path) => existsSync(pathOf(path)));
  }
  expect(await leftAfterFreeing(3000)).toEqual([ignored, outside, work, git].flat());
  expect(await leftAfterFreeing(5 * 16)).toEqual([work, git].flat());
  expect(await leftAfterFreeing(3 * 16)).toEqual(git);
});
