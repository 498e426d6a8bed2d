import { startTransition, useState } from "react";
import { act, useAnswer } from "../api/queries.ts";
import Patch from "../text/diff.tsx";
import { Button } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Badge, When } from "../ui/marks.tsx";
import { Section } from "../ui/page.tsx";
import { Rows } from "../ui/rows.tsx";

const PATCH_HEADER = "diff --git a/setup b/setup\n--- a/setup\n+++ b/setup\n";

export function EnvironmentHistory({ projectId }: { projectId: string }) {
  const [before, setBefore] = useState<number>();
  const { versions } = useAnswer("environments.history", { projectId, before });
  const current = useAnswer("environments.inspect", { projectId }).version;
  const oldest = versions.at(-1)?.version ?? 1;
  const paging = (
    <div className="flex gap-2">
      {before && <Button onClick={() => startTransition(() => setBefore(undefined))}>Newest</Button>}
      {oldest > 1 && <Button onClick={() => startTransition(() => setBefore(oldest))}>Older</Button>}
    </div>
  );
  return (
    <Section title="History" action={paging}>
      <Rows empty="Nothing has been saved yet.">
        {versions.map(({ version, author, threadCode, createdAt, diff }) => {
          const summary = (
            <>
              <span className="shrink-0 font-medium text-ink">Version {version}</span>
              {version === current && <Badge tone="accent">Current</Badge>}
              <span className="mr-auto truncate">{threadCode ? `The agent of ${threadCode}` : author.name}</span>
              <When at={createdAt} className="text-xs" />
            </>
          );
          return (
            <li key={version}>
              <Fold summary={summary} className="h-11 px-3">
                <div className="space-y-2 px-3 pb-3">
                  <Patch patch={PATCH_HEADER + diff} />
                  {version !== current && (
                    <Button action={() => act("environments.restore", { projectId, version, baseVersion: current })}>
                      Restore this version
                    </Button>
                  )}
                </div>
              </Fold>
            </li>
          );
        })}
      </Rows>
    </Section>
  );
}
