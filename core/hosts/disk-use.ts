import { statfs } from "node:fs/promises";
import { join } from "node:path";
import { asOwner } from "../machines/local/identity.ts";
import { runProgram } from "../run-program.ts";

/** ext4 has one inode for every 16 KiB, so a file takes at least that share of a disk. */
const INODE_KB = 16;
const IS_RECENT = "-cmin -60";

/** What is left of a filesystem's blocks or of its inodes, whichever is scarcer. */
export async function freeBytes(path: string): Promise<number> {
  const { bavail, bsize, files, ffree } = await statfs(path);
  return Math.min(bavail * bsize, files > 0 ? ffree * INODE_KB * 1024 : Number.POSITIVE_INFINITY);
}

const MEASURE = `find upper -xdev \\( ${IS_RECENT} -printf '%k 1\\n' -o -printf '%k 0\\n' \\) 2>/dev/null |
  awk '{ kb = $1 > ${INODE_KB} ? $1 : ${INODE_KB}; all += kb; recent += kb * $2 } END { printf "%.0f %.0f", all, recent }'`;

// Large files go first, then the newest, and git's own last. The machine's lock keeps it from starting meanwhile.
const DELETE_RECENT = `wanted_kb=$1
find upper -xdev -type f ${IS_RECENT} \\( -path '*/.git/*' -printf '0 ' -o -printf '1 ' \\) \\
  \\( -size +1024k -printf '%k ' -o -printf '0 ' \\) -printf '%C@ %k %p\\0' |
  sort -z -k1,1nr -k2,2nr -k3,3nr |
  while ((wanted_kb > 0)) && IFS= read -r -d '' line; do
    line=\${line#* * * }
    kb=\${line%% *}
    ((wanted_kb -= kb > ${INODE_KB} ? kb : ${INODE_KB}))
    printf '%s\\0' "\${line#* }"
  done | xargs -0 -r rm -fv -- | sed -n "1,5s/^removed .upper\\(.*\\).$/\\1/p"`;

export interface DiskUse {
  id: string;
  bytes: number;
  /** In files that changed within the last hour. */
  recentBytes: number;
}

const folderOf = (dataDirectory: string, id: string) => ({ cwd: join(dataDirectory, "machines", id) });

/** What a local machine has written. */
export async function measureDisk(dataDirectory: string, id: string): Promise<DiskUse> {
  const output = await runProgram(asOwner(["sh", "-c", MEASURE]), folderOf(dataDirectory, id)).catch(() => "");
  const [bytes = 0, recentBytes = 0] = output.split(" ").map((kb) => Number(kb) * 1024);
  return { id, bytes, recentBytes };
}

/** Frees about `bytes` of a sleeping machine's disk, and names the first files that it deleted. */
export function deleteRecentFiles(dataDirectory: string, id: string, bytes: number): Promise<string> {
  const argv = ["bash", "--norc", "-c", DELETE_RECENT, "bash", String(Math.ceil(bytes / 1024))];
  return runProgram(["flock", "--nonblock", "lock", ...asOwner(argv)], folderOf(dataDirectory, id));
}
