import { advisoriesJob } from "../images/advisories-job.ts";
import { imageRetryJob } from "../images/retry-job.ts";
import { removalJob } from "../machines/removal-job.ts";
import { snapshotCheckJob } from "../snapshots/check-job.ts";
import type { Job } from "../store/jobs.ts";
import { collectLayersJob } from "./collect-layers-job.ts";

export const environmentJobs: Job[] = [snapshotCheckJob, imageRetryJob, advisoriesJob, collectLayersJob, removalJob];
