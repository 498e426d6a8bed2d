import { Histogram, Registry } from "prom-client";
import type { Hub } from "../hub.ts";
import type { Job } from "../store/jobs.ts";

function createMetrics() {
  const registry = new Registry();
  return {
    registry,
    requestSeconds: new Histogram({
      name: "rouse_http_request_seconds",
      help: "Time to answer a request",
      labelNames: ["route", "status"],
      buckets: [0.005, 0.025, 0.1, 0.5, 3, 10],
      registers: [registry],
    }),
    jobSeconds: new Histogram({
      name: "rouse_job_seconds",
      help: "Time that a piece of background work took. The queue named turns is the agents' turns",
      labelNames: ["queue", "outcome"],
      buckets: [0.01, 0.1, 1, 10, 60, 600, 3600],
      registers: [registry],
    }),
  };
}

const byHub = new WeakMap<Hub, ReturnType<typeof createMetrics>>();

/** What this process has counted. */
export function metricsOf(hub: Hub): ReturnType<typeof createMetrics> {
  const metrics = byHub.get(hub) ?? createMetrics();
  byHub.set(hub, metrics);
  return metrics;
}

export function measured(job: Job): Job {
  return {
    ...job,
    async run(hub, id, shutdown) {
      const stop = metricsOf(hub).jobSeconds.startTimer({ queue: job.queue });
      let outcome = "failed";
      try {
        await job.run(hub, id, shutdown);
        outcome = "done";
      } finally {
        stop({ outcome });
      }
    },
  };
}
