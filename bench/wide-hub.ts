import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { waitFor } from "../apps/demo/wait-for.ts";
import { FIRST_ADMIN_ID } from "../core/access/tokens.ts";
import { createChannel } from "../test/support/image-channel.ts";
import { openDatabase, type Population, seed } from "./seed.ts";
import { startRig } from "./spine-rig.ts";

export type WideHub = Awaited<ReturnType<typeof startWideHub>>;
export type Timings = AsyncGenerator<[name: string, samples: number[]]>;

/** A turn is kept open in this thread, so that what is queued for it stays unread. */
export const BUSY_THREAD = "S1-200";

const PACKAGES = ["ripgrep", "ugrep", "jq"].map((name) => ({ name, version: "1.0" }));

/** A seeded hub, which also has the project `WORK` with a repository and a thread. */
export async function startWideHub(population: Population) {
  await using resources = new AsyncDisposableStack();
  const channel = createChannel(resources.use(await mkdtempDisposable(join(tmpdir(), "rouse-"))).path, PACKAGES);
  // What the environment sets cannot be changed through `connect`, so GitHub is connected as on the connect page.
  const noGitHub = { GITHUB_APP_ID: undefined, GITHUB_PRIVATE_KEY: undefined, GITHUB_WEBHOOK_SECRET: undefined };
  const rig = resources.use(await startRig({ ...noGitHub, ROUSE_PACKAGE_CHANNEL: channel }));
  const { GITHUB_API_URL: _, ...settings } = rig.github.env;
  const gitHubConnection = { part: "github", settings };
  await rig.call("connect.save", gitHubConnection);

  await seed(rig, population);
  const sql = resources.use(openDatabase(rig));
  // One member is in the quiet projects alone.
  const { id: quietMember } = await rig.call<{ id: string }>("users.create", { name: "Quiet" });
  await sql`update projects set members = members || ${quietMember}::uuid where key like 'S%1'`;
  const [busy] = await sql`
    update threads set owner_id = ${FIRST_ADMIN_ID}, open_turn = 1, lease_until = now() + interval '1 day'
    where code = ${BUSY_THREAD} returning *`;
  const repository = await rig.github.createRepository("acme/work", { "README.md": "# Work\n" });
  await rig.call("projects.create", { key: "WORK", repositories: [{ name: repository.name }] });
  await rig.call("threads.dispatch", { projectId: "WORK", text: "A first task." });

  /** So that no sample pays for the turn or the build that the one before it began. */
  const rest = () =>
    waitFor("the hub to come to rest", async () => {
      const unfinished = await sql`
        select from threads where (is_due or open_turn is not null) and code <> ${BUSY_THREAD}
        union all select from deliveries where state = 'pending'
        union all select from snapshot_builds where available_at is not null
        union all select from image_builds where available_at is not null`;
      return unfinished.count === 0;
    });

  const started = resources.move();
  return {
    ...rig,
    sql,
    busy,
    quietMember,
    repository,
    gitHubConnection,
    rest,
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}
