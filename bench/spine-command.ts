import { runProgram } from "../core/run-program.ts";
import { HOST_PATH } from "../test/support/host-node.ts";
import { ROUSE, startHubProcess } from "../test/support/hub-process.ts";
import { type Report, sample, time } from "./measure.ts";
import { startRig } from "./spine-rig.ts";

/** How soon the command is ready. */
export async function run(report: Report): Promise<void> {
  await using rig = await startRig();
  const count = report.size(10, 2);
  // Set-up's Node and the host's own may be the same one.
  const hostNode = await runProgram(["node", "-p", "process.execPath"], { env: { PATH: HOST_PATH } });
  for (const node of new Set([process.execPath, hostNode.trim()])) {
    const runNode = (...args: string[]) => runProgram([node, ...args], { cwd: "/", env: rig.env });
    const version = (await runNode("--version")).trim();
    report.add({
      name: `rouse invoke, from start to exit, on Node ${version}`,
      unit: "ms",
      samples: await sample(2 * count, () => time(() => runNode(ROUSE, "invoke", "users.me"))),
      target: { atMost: 150 },
      peer: { name: "an empty Node", samples: await sample(2 * count, () => time(() => runNode("-e", ""))) },
    });
  }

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
