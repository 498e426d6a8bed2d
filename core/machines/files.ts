import { posix } from "node:path";
import { MACHINE_USER } from "./driver.ts";
import { type OpenShell, quote, scriptOutput } from "./shell.ts";

export const MAX_FILE_BYTES = 10 * 2 ** 20;

export function resolvePath(directory: string, path: string): string {
  return posix.resolve(directory, path.replace(/^~(?=\/|$)/, MACHINE_USER.home));
}

/** Quotes a path, leaving a leading `~/` to the shell. */
const quotePath = (path: string): string => (path.startsWith("~/") ? `~/${quote(path.slice(2))}` : quote(path));

export async function readMachineFile(openShell: OpenShell, path: string, signal?: AbortSignal): Promise<Buffer> {
  const script = `path=${quotePath(path)}
[[ -d $path ]] && echo "$path is a directory" && exit 1
[[ -f $path ]] || { echo "There is no file $path"; exit 1; }
exec head -c ${MAX_FILE_BYTES + 1} "$path"`;
  const content = await scriptOutput(openShell, script, { signal });
  if (content.length > MAX_FILE_BYTES)
    throw new Error(`${path} is over ${MAX_FILE_BYTES / 2 ** 20} MiB: work on it with bash`);
  return content;
}

/** The file is touched only once all of `content` has arrived, and keeps its mode and links. This runs on Macs too. */
export async function writeMachineFile(openShell: OpenShell, path: string, content: Buffer): Promise<void> {
  const script = `set -e
path=${quotePath(path)} arriving=/tmp/.rouse-$$-$RANDOM
trap 'rm -f $arriving' EXIT
(set -C; umask 077; exec cat >$arriving) || exit
(($(wc -c <$arriving) == ${content.length})) || exit
[[ -e $path && ! -f $path ]] && echo "$path is not an ordinary file" && exit 1
[[ -d \${path%/*}/ ]] || mkdir -p "\${path%/*}"
cat $arriving >"$path"`;
  await scriptOutput(openShell, script, { input: content });
}
