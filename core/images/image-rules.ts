import { MINUTE_MS } from "../clock.ts";
import { digest } from "../environments/checkout-state.ts";
import { kindsOf } from "../services/known-services.ts";
import type { ImageBuild } from "./tables.ts";

/** Raise this with any change that could let a build succeed where it failed, or that changes what a layer holds. */
export const BUILDER_VERSION = 1;

/** The same for builds that would make the same layer. Not every channel lists hashes. */
export function layerKey({ resolved, services }: Pick<ImageBuild, "resolved" | "services">): string {
  return digest(resolved.map(({ sha256, url }) => sha256 || url).sort(), kindsOf(services), BUILDER_VERSION);
}

const RETRY_DELAYS_MS = [5, 15, 45].map((minutes) => minutes * MINUTE_MS);

export interface ImageFacts {
  /** Set if some image of the project has been built. */
  current?: unknown;
  latest?: Pick<ImageBuild, "status" | "fault" | "failures" | "finishedAt" | "builderVersion">;
}

export interface ImageVerdict {
  /** Which turns are queued. */
  waiting: "none" | "those_that_ask" | "all";
  /** When the hub builds the latest list again by itself. */
  retryAt?: Date;
}

/** The whole of the rules for waiting and retrying. The first row that applies decides. */
export function judgeImage({ current, latest }: ImageFacts, builderVersion = BUILDER_VERSION): ImageVerdict {
  if (!latest) return { waiting: "none" };
  const isBuilding = latest.status === "queued" || latest.status === "building";
  const failedAt = latest.finishedAt?.getTime() ?? 0;
  const delayMs = latest.fault === "hub" ? RETRY_DELAYS_MS[latest.failures - 1] : undefined;
  const table: [applies: unknown, verdict: ImageVerdict][] = [
    [current && isBuilding, { waiting: "those_that_ask" }],
    [current, { waiting: "none" }],
    [isBuilding, { waiting: "all" }],
    [latest.builderVersion !== builderVersion, { waiting: "all", retryAt: new Date(failedAt) }],
    [delayMs, { waiting: "all", retryAt: new Date(failedAt + (delayMs ?? 0)) }],
  ];
  return table.find(([applies]) => applies)?.[1] ?? { waiting: "all" };
}

export function mustWait(facts: ImageFacts, awaitsImage: boolean): boolean {
  const { waiting } = judgeImage(facts);
  return waiting === "all" || (waiting === "those_that_ask" && awaitsImage);
}
