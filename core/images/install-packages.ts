import { createReadStream } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { HOUR_MS } from "../clock.ts";
import type { BuildRun } from "../environments/build-job.ts";
import { startBuildMachine } from "../environments/build-machine.ts";
import { DEFAULT_SIZE } from "../environments/sizes.ts";
import { outputEnd } from "../machines/command-output.ts";
import { PACKAGES_PATH } from "../machines/driver.ts";
import { followOutput } from "../machines/follow-output.ts";
import { copyToLayer } from "../machines/layers.ts";
import { type OpenShell, quote, scriptOutput } from "../machines/shell.ts";
import { KNOWN_SERVICES, kindsOf } from "../services/known-services.ts";
import { archiveName, download, explicitList, requireMicromamba } from "./channel.ts";
import { seedPath } from "./mounted-image.ts";
import type { ImageBuild } from "./tables.ts";

const STAGE = "/var/tmp/packages";
const CHUNK_BYTES = 16 * 2 ** 20;
const CAUSE_CHARACTERS = 2000;

/** The packages themselves would not install. Anything else that goes wrong is the hub's fault. */
export class ListRejected extends Error {}

// micromamba passes over a package's script that fails, so the bash that runs each one is made to leave word.
const NOTE_FAILURE = `unset BASH_ENV
[[ -z $PKG_NAME ]] || trap '(($? == 0)) || echo "The install script of $PKG_NAME failed." >>${STAGE}/failures' EXIT`;

// Some packages work only with what their activation scripts set, such as JAVA_HOME.
const PRINT_ACTIVATION = `export CONDA_PREFIX=${PACKAGES_PATH} PATH=${PACKAGES_PATH}/bin:$PATH
env -0 | sort -z >${STAGE}/before
for script in ${PACKAGES_PATH}/etc/conda/activate.d/*.sh; do [[ -e $script ]] && . "$script" &>/dev/null; done
env -0 | sort -z | comm -z -13 ${STAGE}/before -`;
const KEPT_VARIABLE = /^(?!PATH=|_|CONDA_|\w*_BACKUP=|OLDPWD=)([A-Za-z]\w*)=(.*)$/s;

async function sendFile(openShell: OpenShell, source: string, name: string): Promise<void> {
  for await (const input of createReadStream(source, { highWaterMark: CHUNK_BYTES }))
    await scriptOutput(openShell, `mkdir -p ${STAGE} && cat >>${STAGE}/${quote(name)}`, { input });
}

function installScript({ services }: ImageBuild): string {
  const seeds = kindsOf(services).flatMap((kind) => {
    const { seed } = KNOWN_SERVICES[kind];
    return seed ? [`DATA=${seedPath(kind)}; mkdir -p "\${DATA%/*}"\n${seed}`] : [];
  });
  return `set -e
sudo chown "$UID" /opt
chmod +x ${STAGE}/micromamba
echo ${quote(NOTE_FAILURE)} >${STAGE}/note-failure.sh
BASH_ENV=${STAGE}/note-failure.sh ${STAGE}/micromamba create --yes --offline --no-rc --root-prefix ${STAGE}/root --prefix ${PACKAGES_PATH} --file ${STAGE}/list.txt
[[ ! -e ${STAGE}/failures ]] || { cat ${STAGE}/failures; exit 1; }
${seeds.join("\n")}`;
}

/** Installs a build's packages in a machine of its own, where their scripts can do no harm, and keeps the result. */
export async function installPackages(
  run: BuildRun,
  build: ImageBuild,
): Promise<Pick<ImageBuild, "layer" | "variables">> {
  const { hub, log, handedOver } = run;
  const { resolved } = build;
  await using folder = await mkdtempDisposable(join(tmpdir(), "rouse-packages-"));
  log(`Downloading ${resolved.length} packages\n`);
  const archives = resolved.length > 0 ? await download(resolved, folder.path, handedOver) : [];
  const machine = await startBuildMachine(run, build.projectId, DEFAULT_SIZE, null);
  const { openShell } = machine;
  await sendFile(openShell, requireMicromamba(), "micromamba");
  for (const archive of archives) await sendFile(openShell, archive, basename(archive));
  const list = explicitList(resolved, (item) => `file://${STAGE}/${archiveName(item)}`);
  await scriptOutput(openShell, `cat >${STAGE}/list.txt`, { input: Buffer.from(list) });

  const script = resolved.length > 0 ? installScript(build) : `sudo install -d -o "$UID" ${PACKAGES_PATH}`;
  const running = machine.run({ id: "install", script, directory: STAGE, timeoutMs: HOUR_MS, leave: handedOver });
  const result = await followOutput(openShell, "install", running, hub.masker, log);
  if (result.exitCode !== 0) {
    const output = outputEnd(hub.masker, result, CAUSE_CHARACTERS).trimStart();
    const isHostsFault =
      result.exitCode === null || result.exitCode === 137 || output.includes("No space left on device");
    throw new (isHostsFault ? Error : ListRejected)(`The packages could not be installed:\n${output}`);
  }

  const activation = (await scriptOutput(openShell, PRINT_ACTIVATION)).toString().split("\0");
  const variables = Object.fromEntries(
    activation.map((line) => KEPT_VARIABLE.exec(line)?.slice(1)).filter((pair) => pair !== undefined),
  );
  const layer = await copyToLayer(hub, openShell, { path: PACKAGES_PATH });
  log(`Installed ${build.summary.join(", ") || "nothing"}\n`);
  return { layer, variables };
}
