import { runBash } from "../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import { type Report, sample } from "./measure.ts";
import { checkpoint, type Rig, startRig } from "./spine-rig.ts";

const SOURCE_FILES = 250;
const files = Object.fromEntries(Array.from({ length: SOURCE_FILES }, (_, n) => [`src/${n}.txt`, `file ${n}\n`]));

async function projectWithSnapshot(rig: Rig, key: string, fileCount: number): Promise<string> {
  const projectId = await rig.project(key, files);
  const script = `mkdir ~/packages && cd ~/packages && seq ${fileCount - SOURCE_FILES} | xargs -r touch`;
  await rig.call("environments.save", { projectId, repositories: { [`acme/${key}`]: { initialize: { script } } } });
  await rig.call("snapshots.configure", { projectId, enabled: true });
  await rig.call("snapshots.build", { projectId });
  const isBuilt = async () => {
    const { current, latestBuild } = await rig.call<{
      current: unknown;
      latestBuild?: { status: string; error: string };
    }>("snapshots.inspect", { projectId });
    if (latestBuild?.status === "failed") throw new Error(latestBuild.error);
    return current && latestBuild?.status === "ready";
  };
  await waitFor("the snapshot", isBuilt, 600_000);
  return key;
}

/** Milliseconds from a mention's delivery to the model holding its first command's output, and to its reaction. */
async function mention(rig: Rig, key: string, check: string) {
  const output = checkpoint("Done.");
  const message = rig.writeMention(key, [runBash(`${check} && echo first-$((1+1))`), output.step]);
  const sentAt = performance.now();
  await rig.slack.announce(message);
  const { at, latest } = await output.reached;
  if (!latest.includes("first-2")) throw new Error(`The command failed: ${latest}`);
  const reaction = await waitFor("the reaction", () =>
    rig.slack.faults.calls.find((made) => made.at > sentAt && made.call.endsWith("reactions.add")),
  );
  return { toOutput: at - sentAt, toReaction: reaction.at - sentAt };
}

/** How soon the agent starts. */
export async function run(report: Report): Promise<void> {
  await using rig = await startRig();
  const reactions: number[] = [];
  const measure = (key: string) =>
    sample(report.size(20, 3), async () => {
      const { toOutput, toReaction } = await mention(rig, key, "test -e src/0.txt");
      reactions.push(toReaction);
      await rig.untilIdle();
      return toOutput;
    });

  const cloned = await rig.project("CLONE", files);
  report.add({
    name: "Mention to first command's output, cloning 250 files",
    unit: "ms",
    samples: await measure(cloned),
  });
  for (const count of [SOURCE_FILES, report.size(100_000, 1000)]) {
    report.add({
      name: `Mention to first command's output, snapshot of ${count.toLocaleString("en")} files`,
      unit: "ms",
      samples: await measure(await projectWithSnapshot(rig, `S${count}`, count)),
      target: { atMost: 250 },
    });
  }
  report.add({ name: "Delivery to the reaction", unit: "ms", samples: reactions.slice(1), target: { atMost: 50 } });

  const together = report.size(50, 5);
  const burst = async () => {
    const all = await Promise.all(
      Array.from({ length: together }, () => mention(rig, `S${SOURCE_FILES}`, "test -d ~/packages")),
    );
    await rig.untilIdle();
    return Math.max(...all.map(({ toOutput }) => toOutput)) / 1000;
  };
  report.add({
    name: `${together} mentions at once, to the last first output`,
    unit: "s",
    samples: await sample(report.size(3, 1), burst, 0),
    target: { atMost: 5 },
  });
}
