import { randomUUID } from "node:crypto";
import { fromNow, HOUR_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { recordPath } from "./commands.ts";
import { type OpenShell, quote, scriptOutput } from "./shell.ts";
import { layers } from "./tables.ts";

/** Names a layer that is about to be made. It is collected later unless something has come to use it. */
export async function reserveLayer(hub: Hub): Promise<string> {
  const id = randomUUID();
  await hub.db.insert(layers).values({ id, checkAt: fromNow(hub.clock, HOUR_MS) });
  return id;
}

export interface DirectoryCopy {
  path: string;
  /** Patterns, as tar's --exclude takes them. */
  excluded?: string[];
  /** A layer with an earlier copy of the same directory. */
  earlier?: string;
}

/** Copies a directory of a running machine into a new layer, and disturbs none of its processes. */
export async function copyToLayer(hub: Hub, openShell: OpenShell, copy: DirectoryCopy): Promise<string> {
  const { path, excluded = [], earlier } = copy;
  const layer = await reserveLayer(hub);
  const log = recordPath(`copy-${layer}`);
  const exclusions = excluded.map((pattern) => `--exclude=${quote(pattern)}`).join(" ");
  const shell = await openShell();
  // Exit code 1 says only that a file changed meanwhile.
  shell.write(
    `sudo -n tar --create --sparse ${exclusions} --directory=${quote(path)} . </dev/null 2>${log}; (($? > 1)) || rm ${log}; exit\n`,
  );
  await hub.machines.storeDirectory({ layer, path }, shell, earlier);
  await scriptOutput(openShell, `[[ ! -e ${log} ]] || { tail -n 5 ${log}; exit 1; }`);
  return layer;
}
