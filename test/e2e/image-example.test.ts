import { expect, test } from "vitest";
import { environmentSteps } from "../support/environment.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld();
const { save, set, bash, again, sleep, buildImage, buildSnapshot } = environmentSteps(world);

test("Node, pnpm, PostgreSQL 17 and Redis from conda-forge work, through sleep and from a snapshot", async () => {
  const project = await world.project();
  const services = [
    { name: "postgresql", package: "postgresql_17" },
    { name: "redis", package: "redis" },
  ];
  const { latestBuild } = await buildImage(project, ["nodejs_24", "pnpm_10"], services);
  expect(latestBuild.error).toBeNull();
  await save(project, { initialize: { script: `psql -c "create table notes as select 'seeded' as note"` } });
  expect((await buildSnapshot(project)).latestBuild.error).toBeNull();

  const thread = await bash(
    project,
    `node --version; pnpm --version; psql "$DATABASE_URL" -Atc 'show server_version'
psql -qc "insert into notes values ('added')"; redis-cli -u "$REDIS_URL" set note kept`,
  );
  expect(thread.output).toMatch(/^v24\..*\n10\..*\n17\..*\nOK$/);
  expect(await world.events(thread, "machine_created")).toMatchObject([{ fromSnapshot: true }]);

  await sleep(thread);
  await set(project, "DATABASE_URL", "postgres://elsewhere", { sensitive: false });
  const read = `psql -Atc 'table notes'; redis-cli -u "$REDIS_URL" get note; echo $DATABASE_URL`;
  expect(await again(thread, read)).toBe("seeded\nadded\nkept\npostgres://elsewhere");
  expect(await world.events(thread, "service_died")).toEqual([]);
}, 400_000);
