import { Refusal } from "../errors.ts";
import { endProcessesScript } from "../machines/commands.ts";
import { MACHINE_USER, PACKAGES_PATH, STATE_PATH } from "../machines/driver.ts";
import { findFilesWithSecrets } from "../machines/find-secrets.ts";
import { type OpenShell, quote, runScript } from "../machines/shell.ts";
import { SERVICES_PATH } from "../services/known-services.ts";

/** Whatever has changed since this file was made is the build's own. */
const BUILD_MARK = `${STATE_PATH}/build-began`;
export const MARK_BUILD_SCRIPT = `: >${BUILD_MARK}`;

/** By name, since with some drivers the disk is several mounts. */
const NOT_CAPTURED = ["/proc", "/sys", "/dev", "/run", PACKAGES_PATH];

const REGISTRY_LOGINS = [
  ".npmrc",
  ".yarnrc.yml",
  ".config/pnpm/rc",
  ".netrc",
  ".pypirc",
  ".pip/pip.conf",
  ".config/pip/pip.conf",
  ".docker/config.json",
  ".cargo/credentials.toml",
  ".gem/credentials",
  ".git-credentials",
];

/** The hub passes variables in the environment alone, so they reach the disk only as output that it has kept. */
const SCRUBBED_PATHS = [
  `${STATE_PATH}/commands/*`,
  `${SERVICES_PATH}/run`,
  ...[MACHINE_USER.home, "/root"].flatMap((home) => REGISTRY_LOGINS.map((path) => `${home}/${path}`)),
].join(" ");

/** Ends what the scripts left running, removes the known homes of secrets, and proves that they are gone. */
export async function scrub(openShell: OpenShell): Promise<void> {
  const remove = `rm -rf ${SCRUBBED_PATHS}
for path in ${SCRUBBED_PATHS}; do [[ -e $path || -L $path ]] && echo "$path is still there" && exit 1; done; echo scrubbed`;
  // Nothing may write between the search and the capture.
  const { output } = await runScript(openShell, `${endProcessesScript(".*")}\nsudo -n bash -c ${quote(remove)}`);
  if (!output.toString().endsWith("scrubbed\n"))
    throw new Refusal(
      "CONFLICT",
      `The build cannot prove that its secrets were removed: ${output.toString().trim().slice(-500)}`,
    );
}

export async function requireNoSecrets(openShell: OpenShell, secrets: string[]): Promise<void> {
  const files = await findFilesWithSecrets(
    openShell,
    `/ -regex "${NOT_CAPTURED.join("\\|")}" -prune -o -cnewer ${BUILD_MARK}`,
    secrets,
  );
  if (files.length === 0) return;
  throw new Refusal(
    "CONFLICT",
    `The build wrote a sensitive value to ${files.join(", ")}, and every machine would get it from the snapshot. ` +
      "Write that file in startup, or delete it at the end of initialize. Logins in ~/.npmrc, ~/.netrc, pip.conf and " +
      "~/.docker/config.json are left out for you. If the value is no secret, set its variable with sensitive: false.",
  );
}
