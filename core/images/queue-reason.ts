import { lockProject } from "../projects/find-project.ts";
import type { Change } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";
import { mustWait } from "./image-rules.ts";
import { findImageState, IMAGE_QUEUE_REASON } from "./image-state.ts";

/** Why a locked thread's next turn may not start yet. */
export async function findQueueReason({ tx }: Change, thread: Thread): Promise<string | undefined> {
  const waits = async () => mustWait(await findImageState(tx, thread.projectId), thread.awaitsImage);
  if (!(await waits())) return undefined;
  // A build that ends takes this lock too, so it either shows in the second look or finds this thread queued.
  await lockProject(tx, thread.projectId);
  return (await waits()) ? IMAGE_QUEUE_REASON : undefined;
}
