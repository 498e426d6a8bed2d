import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { programEnvironment, runProgram, startProgram, succeeded } from "../../run-program.ts";
import { MACHINE_USER, type MachineDriver } from "../driver.ts";
import { asOwner, FIRST_ID, removeOwnedTree } from "./identity.ts";

const STORE_DIRECTORY = join(import.meta.dirname, "store-directory.sh");

interface LayerStore extends Pick<MachineDriver, "storeDirectory" | "hasLayer" | "removeLayer"> {
  /** Moves a directory that nothing has mounted into the store. */
  adoptLayer(layer: string, directory: string): Promise<void>;
}

const bootId = (): string => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();

/** Each layer is a folder that holds `files`, and marks that say whether those can be relied on. */
export function createLayerStore(root: string): LayerStore {
  async function makeLayer(layer: string, fill: (cwd: string) => Promise<unknown>): Promise<void> {
    const cwd = join(root, layer);
    await mkdir(cwd, { recursive: true, mode: 0o700 });
    await fill(cwd);
    // Flushing takes longer than all the rest, so it is not waited for. Until then a layer holds for this boot only.
    await writeFile(join(cwd, `whole-in-${bootId()}`), "");
    const options = { cwd, env: programEnvironment, detached: true, stdio: "ignore" } as const;
    spawn("sh", ["-c", "sync --file-system . && : >flushed"], options)
      .on("error", () => {})
      .unref();
  }

  return {
    adoptLayer: (layer, directory) =>
      makeLayer(layer, (cwd) => runProgram(asOwner(["mv", "-T", directory, "files"]), { cwd })),

    storeDirectory: ({ layer, path }, tar, earlier) =>
      makeLayer(layer, async (cwd) => {
        const ids = [FIRST_ID, FIRST_ID + MACHINE_USER.uid].map(String);
        const argv = ["bash", STORE_DIRECTORY, path, ...ids, earlier ? join(root, earlier, "files") : ""];
        const unpacker = startProgram(asOwner(argv), { cwd });
        await Promise.all([succeeded(unpacker), pipeline(tar, unpacker.stdin)]);
      }),

    async hasLayer(layer) {
      const has = (name: string) => existsSync(join(root, layer, name));
      return has("files") && (has("flushed") || has(`whole-in-${bootId()}`));
    },

    removeLayer: (layer) => removeOwnedTree(join(root, layer)),
  };
}
