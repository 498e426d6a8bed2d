import type { ReactNode } from "react";
import { Link } from "wouter";
import { useAnswerSoon, useProjects } from "../api/queries.ts";
import type { Thread, ThreadSummary } from "../api/threads.ts";
import { projectPath, threadPath } from "../shell/places.ts";
import { dollars } from "../text/format.ts";
import { StatusIcon, statusOf } from "../thread/status.tsx";
import { Avatar, When } from "../ui/marks.tsx";
import { PullRequests } from "./pull-requests.tsx";

const FAMILIES: Record<string, string[]> = {
  Subagents: ["subagent", "crew"],
  Reviews: ["review"],
  "Side threads": ["side", "fork"],
};

function Group({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="space-y-1">
      <h2 className="px-2 text-xs font-medium text-muted">{title}</h2>
      {children}
    </section>
  );
}

function Relative({ thread, onOpen }: { thread: ThreadSummary; onOpen?(): void }) {
  const content = (
    <>
      <StatusIcon thread={thread} />
      <span className="mr-auto truncate">{thread.title}</span>
      <span className="shrink-0 text-xs text-muted">{thread.code}</span>
    </>
  );
  return onOpen ? (
    <button type="button" onClick={onOpen} className="nav-link">
      {content}
    </button>
  ) : (
    <Link href={threadPath(thread.code)} className="nav-link">
      {content}
    </Link>
  );
}

export function Overview({ thread, setTab }: { thread: Thread; setTab(tab: string): void }) {
  const project = useProjects().find(({ id }) => id === thread.projectId);
  const parent = useAnswerSoon("threads.inspect", { threadId: thread.parentId ?? "" }, thread.parentId !== null);
  const facts = {
    Status: (
      <>
        <StatusIcon thread={thread} /> {statusOf(thread).label}
      </>
    ),
    Owner: (
      <>
        <Avatar name={thread.owner.name} /> {thread.owner.name}
      </>
    ),
    Project: project && (
      <Link href={projectPath(project.key)} className="hover:underline">
        {project.name}
      </Link>
    ),
    Cost: dollars(thread.dollars),
    Started: <When at={thread.createdAt} className="text-ink!" />,
  };
  return (
    <div className="space-y-5 px-2.5 pb-4">
      <dl className="px-2">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name} className="flex h-8 items-center">
            <dt className="w-20 shrink-0 text-muted">{name}</dt>
            <dd className="flex items-center gap-2 truncate">{value}</dd>
          </div>
        ))}
      </dl>
      {parent && (
        <Group title="Started from">
          <Relative thread={parent} />
        </Group>
      )}
      {thread.pullRequests.length > 0 && (
        <Group title="Pull requests">
          <PullRequests threadId={thread.code} />
        </Group>
      )}
      {Object.entries(FAMILIES).map(([title, kinds]) => {
        const family = thread.children.filter(({ kind }) => kinds.includes(kind));
        return (
          family.length > 0 && (
            <Group key={title} title={title}>
              {family.map((child) => (
                <Relative
                  key={child.id}
                  thread={child}
                  onOpen={child.kind === "side" ? () => setTab(child.code) : undefined}
                />
              ))}
            </Group>
          )
        );
      })}
    </div>
  );
}
