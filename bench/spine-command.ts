import { runProgram } from "../core/run-program.ts";
import { runRouse, startHubProcess } from "../test/support/hub-process.ts";
import { type Report, sample, time } from "./measure.ts";
import { startRig } from "./spine-rig.ts";

/** How soon the command is ready. */
export async function run(report: Report): Promise<void> {
  await using rig = await startRig();
  const count = report.size(10, 2);
  async function invoke(): Promise<void> {
    const { code, stderr } = await runRouse(["invoke", "users.me"], rig.env);
    if (code !== 0) throw new Error(stderr);
  }
  report.add({
    name: "rouse invoke, from start to exit",
    unit: "ms",
    samples: await sample(count, () => time(invoke)),
    target: { atMost: 150 },
    peer: {
      name: "an empty Node",
      samples: await sample(count, () => time(() => runProgram([process.execPath, "-e", ""]))),
    },
  });

  await rig.hub.stop();
  async function serve(): Promise<number> {
    const starting = startHubProcess(rig.env);
    const ms = await time(() => starting);
    await (await starting).stop();
    return ms / 1000;
  }
  report.add({
    name: "rouse serve to ready, stores included",
    unit: "s",
    samples: await sample(count, serve, 0),
    target: { atMost: 2 },
  });
}
