import { randomUUID } from "node:crypto";
import type { Hub } from "../hub.ts";
import { writeMachineFile } from "../machines/files.ts";
import { type OpenShell, quote, runScript } from "../machines/shell.ts";
import { checkoutPath } from "../projects/repositories.ts";
import type { Repository } from "../projects/tables.ts";
import { checkpointScript, markPath } from "./scripts.ts";
import { getSealed } from "./sealed-objects.ts";
import { type Checkpoint, UNTOUCHED } from "./tables.ts";

/** Gives a new disk what its checkout held on the old one. Nothing comes back for the disk that the checkpoint is of. */
export async function restoreCheckpoint(
  hub: Hub,
  openShell: OpenShell,
  repository: Repository,
  { objectKey, sealedKey, fingerprint, savedAt }: Checkpoint,
): Promise<{ news: string } | "not cloned" | undefined> {
  const { name } = repository;
  const mark = quote(markPath(repository));
  const look = `[[ -e ${mark} ]] && exit 0; [[ -d ${quote(checkoutPath(repository))} ]] && exit 1; exit 2`;
  const { exitCode: state } = await runScript(openShell, look);
  if (state === 0) return undefined;
  if (state === 2) return "not cloned";

  const content = objectKey && sealedKey && (await getSealed(hub, { objectKey, sealedKey }));
  if (!content) {
    await runScript(openShell, `: >${mark}`);
    if (fingerprint === UNTOUCHED) return { news: `${name}: you had no commits or edits there, so none are lost.` };
    const why = objectKey ? "its checkpoint is missing from the object store" : "there is no checkpoint of it";
    return { news: `${name}: whatever was not pushed is lost, because ${why}.` };
  }
  const archive = `/var/tmp/checkpoint-${randomUUID()}`;
  await writeMachineFile(openShell, archive, content);
  const { exitCode, output } = await runScript(openShell, checkpointScript("restore", repository, { archive }));
  const said = output.toString().slice(-3000).trim();
  const gap = fingerprint ? "" : " Anything later is lost, because the last checkpoint failed.";
  if (exitCode === 0)
    return {
      news: `${name}: your commits and edits are back as they were at ${savedAt?.toISOString()}.${gap}\n${said}`,
    };
  return {
    news: `${name}: restoring your work failed:\n${said}\nIt is in ${archive}: a list of refs, an empty line, then a git pack.`,
  };
}
