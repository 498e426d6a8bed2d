import { call } from "../apps/cli/hub-client.ts";
import { openEnvironmentStage } from "./environment-stage.ts";
import { type Report, sample, time } from "./measure.ts";

const SERVICES = [
  { name: "postgresql", package: "postgresql_17" },
  { name: "redis", package: "redis" },
];

export async function run(report: Report): Promise<void> {
  await using stage = await openEnvironmentStage();
  const [bare, served] = [await stage.createProject(), await stage.createProject()];
  const build = async () => {
    await call(stage.address, "images.configure", {
      projectId: served.id,
      packages: ["nodejs_24", "pnpm_10"],
      services: SERVICES,
    });
    await stage.awaitBuild("images.inspect", served.id);
  };
  report.add({
    name: "Build an image with Node, pnpm, PostgreSQL and Redis",
    samples: [(await time(build)) / 1000],
    unit: "s",
  });

  const added = async () => (await stage.timeThread(served.id)) - (await stage.timeThread(bare.id));
  report.add({
    name: "What ready PostgreSQL and Redis add to a thread's start",
    samples: await sample(report.size(9, 2), added),
    unit: "ms",
  });
}
