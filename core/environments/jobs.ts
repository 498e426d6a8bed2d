import { advisoriesJob } from "../images/advisories-job.ts";
import { imageBuildJob } from "../images/build-job.ts";
import { imageRetryJob } from "../images/retry-job.ts";
import { snapshotBuildJob } from "../snapshots/build-job.ts";
import { snapshotCheckJob } from "../snapshots/check-job.ts";
import type { Job } from "../store/jobs.ts";
import { collectLayersJob } from "./collect-layers-job.ts";

export const environmentJobs: Job[] = [
  snapshotCheckJob,
  snapshotBuildJob,
  imageBuildJob,
  imageRetryJob,
  advisoriesJob,
  collectLayersJob,
];
