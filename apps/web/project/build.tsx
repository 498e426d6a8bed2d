import type { ReactNode } from "react";
import { duration, labelOf } from "../text/format.ts";
import { Log } from "../text/log.tsx";
import { Spinner } from "../ui/button.tsx";
import { Badge, Notice, type Tone, When } from "../ui/marks.tsx";

interface Build {
  status: string;
  createdAt: string;
  finishedAt: string | null;
}

const TONES: Record<string, Tone> = { ready: "good", failed: "bad", building: "accent" };

export const isRunning = (build: Build | null): boolean => build?.status === "queued" || build?.status === "building";

/** A build that is running has a live log. One may also start by itself. */
export const followBuild = ({ latestBuild }: { latestBuild: Build | null }): number =>
  isRunning(latestBuild) ? 500 : 5000;

export function BuildStatus({ build }: { build: Build }) {
  return (
    <Badge tone={TONES[build.status]}>
      {isRunning(build) && <Spinner />}
      {labelOf(build.status)}
    </Badge>
  );
}

export function BuildLog({
  build,
  children,
}: {
  build: Build & { log: string; error: string | null };
  children?: ReactNode;
}) {
  const { createdAt, finishedAt, error, log } = build;
  return (
    <div className="space-y-2">
      <div role="status" className="flex flex-wrap items-center gap-2 text-muted">
        <BuildStatus build={build} />
        <When at={createdAt} />
        {finishedAt && <span>· took {duration(Date.parse(finishedAt) - Date.parse(createdAt))}</span>}
        {children}
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      <Log text={log} fromEnd className="max-h-96!" />
    </div>
  );
}
