import {
  type DiskUse,
  deleteScript,
  IS_RECENT,
  measureScript,
  readMeasure,
  spareBytes,
} from "../../hosts/disk-scripts.ts";
import { PACKAGES_PATH } from "../driver.ts";
import { type OpenShell, quote } from "../shell.ts";
import { diskMark } from "./furnish.ts";
import { openResidentShell } from "./resident-shell.ts";

// Both are in memory, so a full disk does not keep them from being written.
const WATCHER = "/run/rouse/disk-watcher";
const LOCK = "/run/rouse/disk-lock";

// All but the first process and the probe's own group: its session may hold what an earlier command left running.
// A file's space comes back only once nothing has it open.
const END_PROCESSES = `for round in {1..50}; do
  pids=$(ps -A -o pid=,pgid=,sid=,stat= | awk -v own=$(ps -o pgid= $$ | tr -d ' ') '$2 != own && $3 != 1 && $4 !~ /^Z/ { print $1 }')
  [[ $pids ]] || break
  kill -KILL $pids; sleep 0.02
done`;

/** A machine's disk, seen from inside: the hub may not share a filesystem with the engine. */
export interface DiskProbe extends Disposable {
  /** Makes its `name` the machine's watcher, in place of any other. */
  claim(): Promise<void>;
  look(): Promise<{ free: number; isWatcher: boolean }>;
  measure(): Promise<DiskUse>;
  /** Ends the machine's processes, frees about `bytes`, and names the first files that it deleted. Only the watcher may. */
  reclaim(bytes: number): Promise<string | undefined>;
}

export async function openDiskProbe(id: string, openShell: OpenShell, name = "visitor"): Promise<DiskProbe> {
  const { ask, ...shell } = await openResidentShell(openShell);
  const scope = {
    root: ".",
    workspaces: "./workspace",
    files: `. -regex '\\./\\(proc\\|sys\\|dev\\|run\\)\\|\\.${PACKAGES_PATH}' -prune -o`,
    // The files of the system and of the snapshot may be new too, and are not the machine's doing.
    isRecent: `${IS_RECENT} -cnewer ${diskMark(id)}`,
  };
  // The lock keeps anyone from comparing machines while one of them is giving space back.
  const asRoot = (script: string) => ask(`cd /; sudo -n TMPDIR=/dev/shm flock ${LOCK} bash -c ${quote(script)}`);
  return {
    ...shell,
    claim: async () => void (await ask(`echo ${name} >${WATCHER}`)),
    async look() {
      const answer = await ask(`read -r watcher <${WATCHER}; exec stat -f --printf "%a %S %c %d $watcher" /workspace`);
      const [, bavail, bsize, files, ffree, watcher] = /^(\d+) (\d+) (\d+) (\d+) (.*)$/.exec(answer) ?? [];
      if (watcher === undefined) throw new Error("The machine did not say how much of its disk is free");
      const free = spareBytes({
        bavail: Number(bavail),
        bsize: Number(bsize),
        files: Number(files),
        ffree: Number(ffree),
      });
      return { free, isWatcher: watcher === name };
    },
    measure: async () => readMeasure(id, await asRoot(measureScript(scope))),
    async reclaim(bytes) {
      const script = `[[ $(<${WATCHER}) == ${name} ]] || exit\necho\n${END_PROCESSES}\n${deleteScript(scope, bytes)}`;
      return (await asRoot(script)) || undefined;
    },
  };
}
