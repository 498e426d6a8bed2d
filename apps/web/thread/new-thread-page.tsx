import { FolderPlus } from "lucide-react";
import { useState } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { call } from "../api/client.ts";
import { useAnswerSoon, useIsAdmin, useProjects } from "../api/queries.ts";
import { Composer } from "../composer/composer.tsx";
import { projectPath, threadPath } from "../shell/places.ts";
import { useLastProject } from "../shell/preferences.ts";
import { Keys, Logo } from "../ui/marks.tsx";
import { Picker } from "../ui/picker.tsx";
import { Blank } from "../ui/placeholders.tsx";
import { TopBar } from "../ui/top-bar.tsx";

const HUB_MACHINE = { id: "hub", name: "A new machine" };
const KINDS = [
  { id: "task", name: "Task" },
  { id: "captain", name: "Captain of a crew" },
];

export function NewThreadPage() {
  const projects = useProjects();
  const isAdmin = useIsAdmin();
  const [, navigate] = useLocation();
  const [lastKey, setLastKey] = useLastProject();
  const [kind, setKind] = useState("task");
  const project =
    projects.find(({ key }) => key === lastKey) ?? projects.find(({ isDefault }) => isDefault) ?? projects[0];
  const [computerId, setComputerId] = useState(HUB_MACHINE.id);
  const { computers = [] } = useAnswerSoon("computers.list", {}) ?? {};
  const machines = [HUB_MACHINE, ...computers.map(({ id, name, folder }) => ({ id, name: `${name}: ${folder}` }))];
  if (!project && isAdmin) return <Redirect to="/settings/connect" replace />;
  return (
    <>
      <TopBar title="New thread" />
      {project ? (
        <div className="m-auto w-full max-w-2xl space-y-4 px-4 pb-[10dvh]">
          <h1 className="flex items-center justify-center gap-3 pb-2 text-xl font-semibold tracking-tight">
            <Logo className="size-7" /> What should get done?
          </h1>
          <Composer
            place="new"
            label="Describe the task"
            placeholder="Describe a task, or ask about the code…"
            startsFocused
            pickers={
              <>
                <Picker
                  label="Project"
                  value={project.key}
                  choices={projects.map(({ key, name }) => ({ id: key, name }))}
                  onPick={setLastKey}
                />
                <Picker label="Kind" value={kind} choices={KINDS} onPick={setKind} />
                {machines.length > 1 && (
                  <Picker label="Machine" value={computerId} choices={machines} onPick={setComputerId} />
                )}
              </>
            }
            onSend={async ({ delivery: _, ...message }) => {
              const { code } = await call("threads.dispatch", {
                projectId: project.key,
                captain: kind === "captain",
                computerId: computerId === HUB_MACHINE.id ? undefined : computerId,
                ...message,
              });
              navigate(threadPath(code));
            }}
          />
          <p className="text-center text-xs text-muted">
            <Keys>@</Keys> refers to another thread. The agent starts in the project’s{" "}
            <Link href={projectPath(project.key, "environment")} className="link">
              dev environment
            </Link>
            .
          </p>
        </div>
      ) : (
        <Blank icon={FolderPlus} title="No project is open to you yet">
          Ask an admin to add you to one.
        </Blank>
      )}
    </>
  );
}
