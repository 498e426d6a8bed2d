import pLimit from "p-limit";

/** Copying an object is mostly waiting, for a disk or for S3. */
const OBJECTS_AT_ONCE = 16;

/** After a failure no copy begins, and it is thrown once the others have ended, so that their folder can be removed. */
export async function copyEach(keys: Iterable<string>, copy: (key: string) => Promise<void>): Promise<void> {
  const failures: unknown[] = [];
  await pLimit(OBJECTS_AT_ONCE).map(keys, async (key) => {
    if (failures.length === 0) await copy(key).catch((error) => failures.push(error));
  });
  if (failures.length > 0) throw failures[0];
}
