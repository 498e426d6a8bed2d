import { waitFor } from "../apps/demo/wait-for.ts";
import { HOUR_MS } from "../core/clock.ts";
import { findCopies } from "../core/tool-caches/copies.ts";
import { makeFilesScript, openEnvironmentStage } from "./environment-stage.ts";
import { type Report, sample } from "./measure.ts";

const FILE_BYTES = 50_000;

export async function run(report: Report): Promise<void> {
  await using stage = await openEnvironmentStage();
  const count = report.size(20_000, 1000);
  const { id } = await stage.createProject();
  await stage.timeThread(id, makeFilesScript("~/.npm", count, FILE_BYTES));
  const saved = async () => {
    const copies = await findCopies(stage.hub, id);
    return copies.length > 0 && copies;
  };
  const caches = await waitFor("the save", saved, HOUR_MS);

  const added = async () =>
    (await stage.timeMachine({ caches }, "[[ -e ~/.npm/1/999 ]]")) - (await stage.timeMachine({}, "true"));
  report.add({
    name: `What a tool cache of ${(count * FILE_BYTES) / 1e9} GB adds to a machine's start`,
    samples: await sample(report.size(25, 3), added),
    unit: "ms",
    target: { atMost: 50 },
  });
}
