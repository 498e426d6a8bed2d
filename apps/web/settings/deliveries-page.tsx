import { RotateCw } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Input } from "../api/client.ts";
import { act, useIsAdmin, usePages } from "../api/queries.ts";
import { threadPath } from "../shell/places.ts";
import { labelOf } from "../text/format.ts";
import { IconButton } from "../ui/button.tsx";
import { Select } from "../ui/fields.tsx";
import { Badge, type Tone, When } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { PagedRows, Row } from "../ui/rows.tsx";

const REFRESH_MS = 5000;
const PLATFORMS = ["slack", "github", "linear"].map((name) => [name, labelOf(name)] as const);
const OUTCOMES: Record<string, [label: string, tone: Tone]> = {
  steer: ["Woke: steer", "good"],
  queue: ["Woke: queue", "good"],
  interrupt: ["Woke: interrupt", "good"],
  context: ["Kept as context", "accent"],
  ignore: ["Ignored", "plain"],
  park: ["Parked", "warn"],
  failed: ["Failed", "bad"],
};
const NONE_FOR_MEMBER =
  "No deliveries match. You see those of the threads that are open to you. An admin also sees those that reached no thread.";
const NONE_FOR_ADMIN =
  "No deliveries match. Those of other people’s private threads are not shown. If you expected another, check the platform’s connection.";

function Deliveries(filter: Input<"deliveries.list">) {
  const isAdmin = useIsAdmin();
  const pages = usePages("deliveries.list", filter, REFRESH_MS);
  return (
    <PagedRows pages={pages} empty={isAdmin ? NONE_FOR_ADMIN : NONE_FOR_MEMBER}>
      {({ deliveries }) =>
        deliveries.map(({ id, platform, event, state, decision, reason, threadCode, createdAt }) => {
          const outcome = state === "failed" ? state : (decision ?? state);
          const [label, tone] = OUTCOMES[outcome] ?? [labelOf(outcome)];
          const title = (
            <>
              {labelOf(platform)} <code className="font-mono text-xs font-normal">{event}</code>{" "}
              <Badge tone={tone}>{label}</Badge>
            </>
          );
          return (
            <Row key={id} title={title} detail={reason}>
              {threadCode && (
                <Link href={threadPath(threadCode)} className="link">
                  {threadCode}
                </Link>
              )}
              <When at={createdAt} className="text-xs" />
              {isAdmin && (
                <IconButton
                  label="Run it again"
                  icon={RotateCw}
                  disabled={state === "pending"}
                  action={() => act("deliveries.replay", { deliveryId: id })}
                />
              )}
            </Row>
          );
        })
      }
    </PagedRows>
  );
}

export function DeliveriesPage() {
  const [platform, setPlatform] = useState("");
  const [outcome, setOutcome] = useState("");
  const outcomes = Object.entries(OUTCOMES).map(([name, [label]]) => [name, label] as const);
  const filters = (
    <div className="flex gap-2">
      <Select
        aria-label="Platform"
        options={[["", "All platforms"], ...PLATFORMS]}
        onChange={({ target }) => setPlatform(target.value)}
      />
      <Select
        aria-label="Outcome"
        options={[["", "All outcomes"], ...outcomes]}
        onChange={({ target }) => setOutcome(target.value)}
      />
    </div>
  );
  return (
    <Page
      title="Deliveries"
      description="What each platform sent, and why it did or did not wake a thread."
      action={filters}
    >
      <Deliveries platform={platform} {...(outcome === "failed" ? { state: outcome } : { decision: outcome })} />
    </Page>
  );
}
