import { THREAD_PLATFORM } from "../outbox/outgoing.ts";
import type { Change } from "../store/change.ts";
import { createThread } from "../threads/create-thread.ts";
import type { Thread } from "../threads/tables.ts";
import { appendEntries } from "../threads/transcript.ts";
import { findSettledSeq } from "./settled-seq.ts";

export interface HelperPlan {
  kind: "side" | "fork" | "subagent" | "crew";
  ownerId: string;
  title: string;
  /** What it knows of the original's conversation. */
  context: "whole" | "summary" | "none";
  machine: "same" | "fresh";
  reportsToParent: boolean;
}

/** Every kind of helper is a thread, with its parent's project, trust and audience. Nothing is copied. */
export async function createHelper(change: Change, parent: Thread, plan: HelperPlan): Promise<Thread> {
  const { projectId, model, trust, participants, machineSize, checkout } = parent;
  const { kind, ownerId, title, context, reportsToParent } = plan;
  const upTo = context === "none" ? 0 : await findSettledSeq(change.tx, parent);
  const helper = await createThread(change, {
    kind,
    ownerId,
    title,
    projectId,
    model,
    trust,
    participants,
    machineSize,
    checkout,
    parentId: parent.id,
    machineId: plan.machine === "same" ? parent.machineId : undefined,
    computerId: plan.machine === "same" ? parent.computerId : undefined,
    lastSeq: upTo,
    ...(reportsToParent && {
      home: { platform: THREAD_PLATFORM, id: parent.id },
      payers: [parent.id, ...parent.payers],
    }),
  });
  if (upTo > 0) {
    await appendEntries(change, helper, [
      { type: "continued_from", threadId: parent.id, code: parent.code, upTo, isSummarized: context === "summary" },
    ]);
  }
  return helper;
}
