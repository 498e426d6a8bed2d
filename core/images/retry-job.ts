import { eq } from "drizzle-orm";
import { SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { inChange } from "../store/change.ts";
import type { Job } from "../store/jobs.ts";
import { seldomRows } from "../store/seldom.ts";
import { judgeImage } from "./image-rules.ts";
import { findImageState } from "./image-state.ts";
import { requeueBuild } from "./queue-build.ts";
import { imageBuilds } from "./tables.ts";

async function retryIfDue(hub: Hub, projectId: string): Promise<void> {
  const state = await findImageState(hub.db, projectId);
  const { latest } = state;
  const { retryAt } = judgeImage(state);
  if (latest && retryAt && retryAt <= hub.clock.now())
    await inChange(hub, (change) => requeueBuild(change, latest.id, "failed"));
}

export const imageRetryJob: Job = {
  queue: "image-retries",
  concurrency: 1,
  run: retryIfDue,
  findDue: seldomRows(20 * SECOND_MS, imageBuilds.projectId, () => eq(imageBuilds.status, "failed")),
};
