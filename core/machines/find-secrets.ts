import { secretForms } from "../secrets/secret-forms.ts";
import { type OpenShell, scriptOutput } from "./shell.ts";

const MAX_NAMED_FILES = 20;

/**
 * The files, among those that `find` lists with these arguments, that contain one of `secrets`.
 * Give it only secrets that the machine has been given anyway: ripgrep runs in there.
 */
export async function findFilesWithSecrets(
  openShell: OpenShell,
  findArguments: string,
  secrets: string[],
): Promise<string[]> {
  const forms = secrets.flatMap(secretForms);
  if (forms.length === 0) return [];
  // Exit code 1 means that nothing matched. Any other failure must not pass for that.
  const script = `set -o pipefail
patterns=$(mktemp -p /dev/shm) && trap 'rm -f $patterns' EXIT && cat >$patterns || exit
sudo -n find ${findArguments} -type f -size +0 -print0 |
  sudo -n xargs -0 -r sh -c 'rg --no-config --text --encoding=none --files-with-matches --fixed-strings --file "$0" -- "$@"; [ $? -le 1 ]' $patterns |
  sed -n 1,${MAX_NAMED_FILES}p`;
  const found = await scriptOutput(openShell, script, { input: Buffer.from(forms.join("\n")) });
  return found.toString().split("\n").filter(Boolean);
}
