import { expect, test } from "vitest";
import { describeWait, podStage } from "../../core/machines/kubernetes/pod-stage.ts";

const helper = (state) => ({ status: { initContainerStatuses: [{ state }] } });
test.each([
  [undefined, "absent"],
  [{ metadata: { deletionTimestamp: new Date() }, ...helper({ running: {} }) }, "waiting"],
  [helper({ waiting: { reason: "ErrImagePull" } }), "waiting"],
  [helper({ waiting: { reason: "ImagePullBackOff" } }), "broken"],
  [helper({ running: {} }), "preparing"],
  [helper({ terminated: { exitCode: 0 } }), "waiting"],
  [helper({ terminated: { exitCode: 1 } }), "ended"],
  [{ status: { phase: "Failed" } }, "ended"],
  [{ status: { containerStatuses: [{ state: { running: {} } }] } }, "running"],
])("%j is %s", (pod, stage) => expect(podStage(pod).stage).toBe(stage));

const condition = (type, status) => ({ status: { conditions: [{ type, status, message: "1 Insufficient memory." }] } });
test.each([
  [condition("PodScheduled", "False"), 10_000, expect.stringMatching(/waiting for room.*1 Insufficient memory/)],
  [condition("PodScheduled", "False"), 9000, undefined],
  [condition("PodScheduled", "True"), 60_000, undefined],
  [condition("Initialized", "False"), 60_000, undefined],
  [undefined, 60_000, undefined],
])("what is said of %j after %d ms", (pod, waitedMs, said) => expect(describeWait(pod, waitedMs)).toEqual(said));
