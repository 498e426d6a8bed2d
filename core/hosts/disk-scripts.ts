import type { StatsFs } from "node:fs";
import { STATE_PATH } from "../machines/driver.ts";

/** ext4 has one inode for every 16 KiB, so a file takes at least that share of a disk. */
const INODE_KB = 16;
/** Each one is tried on each small file. */
const MOST_IGNORE_RULES = 300;
export const IS_RECENT = "-cmin -60";

/** A machine's disk, in the words of `find`. */
export interface DiskScope {
  /** The folder that stands for the machine's root, with which `files` starts. */
  root: string;
  files: string;
  /** Its /workspace, in each layer of the disk. */
  workspaces: string;
  isRecent: string;
}

export interface DiskUse {
  id: string;
  bytes: number;
  /** In files that changed within the last hour. */
  recentBytes: number;
  /** Of those, in files that are deleted but still open. Ending its processes frees them. */
  deletedBytes?: number;
}

/** What is left of a filesystem's blocks or of its inodes, whichever is scarcer. */
export function spareBytes({
  bavail,
  bsize,
  files,
  ffree,
}: Pick<StatsFs, "bavail" | "bsize" | "files" | "ffree">): number {
  return Math.min(bavail * bsize, files > 0 ? ffree * INODE_KB * 1024 : Number.POSITIVE_INFINITY);
}

export const measureScript = ({ files, isRecent }: DiskScope): string =>
  `find ${files} \\( ${isRecent} -printf '%k 1\\n' -o -printf '%k 0\\n' \\) 2>/dev/null |
  awk '{ kb = $1 > ${INODE_KB} ? $1 : ${INODE_KB}; all += kb; recent += kb * $2 } END { printf "%.0f %.0f", all, recent }'`;

export function readMeasure(id: string, output: string): DiskUse {
  const [bytes = 0, recentBytes = 0] = output.split(" ").map((kb) => Number(kb) * 1024);
  return { id, bytes, recentBytes };
}

/** Sets `ignored` to a test for files in the folders that a .gitignore names plainly. Git may not run out here. */
const findIgnored = ({ root, workspaces }: DiskScope): string =>
  `ignored=(-false)
while IFS=: read -r file rule; do
  folder=${root}/workspace/\${file#*/workspace/}
  name=\${rule//[[:space:]*\\/]}
  ignored+=(-o -path "\${folder%/*}/$name/*")
  [[ $rule == /* ]] || ignored+=(-o -path "\${folder%/*}/*/$name/*")
done < <(find ${workspaces} -maxdepth 3 -name .gitignore -type f \\
  -exec grep -HE '^(/|\\*\\*/)?[[:alnum:]_.-]{1,64}/?\\s*$' {} + 2>/dev/null | head -n ${MOST_IGNORE_RULES})`;

/**
 * Frees about `bytes`, and names the first files that it deleted. Large files go first, then the newest. The agent's
 * work and the hub's records go after all others, and git's own files last.
 */
export const deleteScript = (scope: DiskScope, bytes: number): string =>
  `wanted_kb=${Math.ceil(bytes / 1024)}
${findIgnored(scope)}
LC_ALL=C find ${scope.files} -type f ${scope.isRecent} \\( -path '*/.git/*' -printf '0 ' -o ! -size +1024k \\
  \\( -path '${scope.root}${STATE_PATH}/*' -o -path '${scope.root}/workspace/*' ! \\( "\${ignored[@]}" \\) \\) -printf '1 ' -o -printf '2 ' \\) \\
  \\( -size +1024k -printf '%k ' -o -printf '0 ' \\) -printf '%C@ %k %p\\0' |
  sort -z -k1,1nr -k2,2nr -k3,3nr |
  while ((wanted_kb > 0)) && IFS= read -r -d '' line; do
    line=\${line#* * * }
    kb=\${line%% *}
    ((wanted_kb -= kb > ${INODE_KB} ? kb : ${INODE_KB}))
    printf '%s\\0' "\${line#* }"
  done | xargs -0 -r rm -fv -- | sed -n "1,5s|^removed .[^/]*\\(.*\\).$|\\1|p"`;
