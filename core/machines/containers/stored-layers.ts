import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createZstdCompress } from "node:zlib";
import type { ObjectStore } from "../../store/object-store.ts";
import { MACHINE_USER, type MachineDriver } from "../driver.ts";
import type { OpenShell } from "../shell.ts";

const MAX_DIRECTORY_BYTES = 64 * 2 ** 30;
const TAR_END = Buffer.alloc(1024);
const COMPLAINT_CHARACTERS = 2000;

export const WHOLE_MARK = ".rouse-whole";

/** Layers as compressed tars in the object store. The hub never unpacks one: a container does. */
export interface StoredLayers extends Pick<MachineDriver, "storeDirectory" | "hasLayer" | "removeLayer"> {
  put(layer: string, compressedTar: Readable): Promise<void>;
  /** Runs a script that has the layer, still compressed, as its standard input. */
  feed(layer: string, openShell: OpenShell, script: string): Promise<void>;
}

/** Fills a directory by running `command` in it, unless that has been done. What a crash left there is cleared. */
export function fillOnce(directory: string, command: string): string {
  return `set -eo pipefail
mkdir -p ${directory}; cd ${directory}
exec 9<.; flock 9
[[ -e ${WHOLE_MARK} ]] && exit
find . -mindepth 1 -delete
${command}
sync --file-system .
rm -rf ${WHOLE_MARK}; : >${WHOLE_MARK}`;
}

export const UNPACK = "tar --extract --zstd --preserve-permissions --ignore-zeros --warning=no-timestamp";

/** For a helper container. A machine wrote the archive, so tar gets no more rights than the machine's user. */
export const UNPACK_AS_USER = `chown ${MACHINE_USER.uid}:${MACHINE_USER.uid} .
setpriv --reuid=${MACHINE_USER.uid} --regid=${MACHINE_USER.uid} --clear-groups --no-new-privs ${UNPACK}`;

/** A tar that is killed leaves an archive without an end. */
async function* checked(tar: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let bytes = 0;
  let end = Buffer.alloc(0);
  for await (const chunk of tar) {
    bytes += chunk.length;
    if (bytes > MAX_DIRECTORY_BYTES)
      throw new Error(`The directory has more than ${MAX_DIRECTORY_BYTES / 2 ** 30} GiB`);
    end = Buffer.concat([end, chunk.subarray(-TAR_END.length)]).subarray(-TAR_END.length);
    yield chunk;
  }
  if (!end.equals(TAR_END)) throw new Error("The directory's archive was cut short");
}

export function createStoredLayers(objects: ObjectStore): StoredLayers {
  const key = (layer: string) => `layers/${layer}.tar.zst`;
  const put = (layer: string, compressedTar: Readable) => objects.put(key(layer), compressedTar);
  return {
    put,
    async storeDirectory({ layer }, tar) {
      const compressor = createZstdCompress();
      await Promise.all([pipeline(checked(tar), compressor), put(layer, compressor)]).finally(() => tar.destroy());
    },
    hasLayer: async (layer) => Boolean((await objects.get(key(layer)))?.destroy()),
    removeLayer: (layer) => objects.remove(key(layer)),

    async feed(layer, openShell, script) {
      await using content = await objects.get(key(layer));
      if (!content) throw new Error(`The layer ${layer} is not in the object store`);
      const shell = await openShell();
      shell.write(`(\n${script}\n) 2>&1; code=$?; cat >/dev/null; echo "exit:$code"; exit\n`);
      content.once("error", (error) => shell.destroy(error)).pipe(shell);
      let said = "";
      for await (const chunk of shell) said = `${said}${chunk}`.slice(-COMPLAINT_CHARACTERS);
      if (!said.endsWith("exit:0\n")) throw new Error(`The layer ${layer} could not be unpacked: ${said.trim()}`);
    },
  };
}
