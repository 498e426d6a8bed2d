import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setUp } from "../../apps/cli/setup/set-up.ts";
import { currentBaseImage } from "../../core/hosts/base-image-link.ts";
import { refreshBaseImage, removeUnusedBaseImages } from "../../core/hosts/base-images.ts";
import { baseImagePath } from "../../core/machines/local/base-image.ts";
import { asOwner, FIRST_ID } from "../../core/machines/local/identity.ts";
import { runProgram } from "../../core/run-program.ts";
import { useWorld } from "../support/world.ts";
import { shellThread } from "./hosts-support.ts";

const world = useWorld();
const places = () => ({ dataDirectory: world.env.ROUSE_DATA, cacheDirectory: join(world.folder, "cache") });
const setUpWith = (ROUSE_BASE_ROOTFS) =>
  setUp({ ...world.env, ROUSE_CACHE: places().cacheDirectory, ROUSE_BASE_ROOTFS }, true);

test("new machines start from an operator's own root filesystem, and old ones keep theirs", async () => {
  const project = await world.project();
  const before = await shellThread(world, project);
  await before.sh("true");
  const extra = join(world.folder, "extra");
  mkdirSync(extra);
  writeFileSync(join(extra, "company"), "our own image\n");
  const [thin, whole] = [join(world.folder, "thin.tar.gz"), join(world.folder, "whole.tar")];
  await runProgram(["tar", "-czf", thin, "-C", extra, "company"]);
  const unshift = `tar -c --numeric-owner -C "$1" . | mmtarfilter --idshift=-${FIRST_ID} >"$2" && tar -rf "$2" -C "$3" company`;
  await runProgram(asOwner(["sh", "-c", unshift, "sh", baseImagePath(world.env.ROUSE_CACHE), whole, extra]));

  await expect(setUpWith(thin)).rejects.toThrow(/ROUSE_BASE_ROOTFS cannot be used.*lacks: bash.*agent/);
  await expect(setUpWith("/no/such.tar")).rejects.toThrow(/ROUSE_BASE_ROOTFS cannot be used.*no such file/);
  await setUpWith(whole);
  expect(await (await shellThread(world, project)).sh("sudo cat /company")).toContain("our own image");
  await world.restart();
  expect(await before.sh("cat /company")).toContain("No such file");
});

test("a refresh builds a new image for new machines, and one that nothing uses goes in the end", async () => {
  const images = join(places().cacheDirectory, "images");
  const last = currentBaseImage(places());
  await refreshBaseImage(world.hub.config, places());
  expect(currentBaseImage(places())).toMatch(/\/base-.*-\d{4}-\d\d-\d\d$/);
  expect(world.hub.machines.baseImage).toMatch(/-\d{4}-\d\d-\d\d$/);
  expect(await (await shellThread(world, await world.project())).sh("sudo git --version")).toContain("git version");

  mkdirSync(join(images, "unused"));
  for (const mark of [join(images, "unused.used"), `${last}.used`]) {
    writeFileSync(mark, "");
    utimesSync(mark, 0, 0);
  }
  await removeUnusedBaseImages(places());
  expect(readdirSync(images).filter((name) => name.startsWith("unused"))).toEqual([]);
  expect(readdirSync(last)).toContain("company");
});
