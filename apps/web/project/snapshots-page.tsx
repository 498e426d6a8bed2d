import { FlaskConical, Hammer } from "lucide-react";
import { startTransition, useState } from "react";
import { act, type Project, useAnswer } from "../api/queries.ts";
import { labelOf } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { Toggle } from "../ui/fields.tsx";
import { Badge, When } from "../ui/marks.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Row, Rows } from "../ui/rows.tsx";
import { BuildLog, BuildStatus, followBuild } from "./build.tsx";

function Snapshots({ projectId }: { projectId: string }) {
  const [buildId, setBuildId] = useState<string>();
  const { enabled, smallerSizes, current, latestBuild, builds } = useAnswer(
    "snapshots.inspect",
    { projectId, buildId },
    followBuild,
  );
  const show = (id?: string) => startTransition(() => setBuildId(id));
  const build = (test: boolean) => act("snapshots.build", { projectId, test }).then(() => show());
  const holds = current?.repositories
    .map(({ name, commit }) => `${name} at ${commit?.slice(0, 7) ?? "no commit"}`)
    .join(", ");
  const buttons = (
    <div className="flex gap-2">
      <Button icon={FlaskConical} action={() => build(true)}>
        Test build
      </Button>
      <Button look="primary" icon={Hammer} disabled={!enabled} action={() => build(false)}>
        Build now
      </Button>
    </div>
  );
  return (
    <>
      <Rows>
        <Row title="Use snapshots" detail="They are rebuilt as the code and the setup change.">
          <Toggle
            label="Use snapshots"
            isOn={enabled}
            onChange={(enabled) => act("snapshots.configure", { projectId, enabled })}
          />
        </Row>
        <Row title="Also build for smaller disks" detail="For threads on a size with less disk than the project’s.">
          <Toggle
            label="Also build for smaller disks"
            isOn={smallerSizes}
            onChange={(smallerSizes) =>
              act("snapshots.configure", { projectId, enabled, smallerSizes, base: { enabled } })
            }
          />
        </Row>
        <Row
          title="Current snapshot"
          detail={
            current
              ? `Setup version ${current.setupVersion}, with ${holds}`
              : "None. Threads clone and set up from scratch."
          }
        >
          {current && <When at={current.createdAt} />}
        </Row>
      </Rows>
      <Section
        title={buildId ? "Build" : "Latest build"}
        description="A test build runs every script on a new machine, and activates nothing."
        action={buttons}
      >
        {latestBuild ? (
          <BuildLog build={latestBuild}>{latestBuild.test && <Badge>Test</Badge>}</BuildLog>
        ) : (
          <Rows empty="Nothing has been built yet.">{[]}</Rows>
        )}
      </Section>
      {builds.length > 1 && (
        <Section title="Recent builds">
          <Rows>
            {builds.map((listed) => (
              <Row
                key={listed.id}
                title={
                  <>
                    {listed.test ? "Test build" : "Snapshot"} <BuildStatus build={listed} />
                  </>
                }
                detail={
                  <>
                    {labelOf(listed.size)} · <When at={listed.createdAt} />
                  </>
                }
              >
                <Button disabled={listed.id === latestBuild?.id} onClick={() => show(listed.id)}>
                  Show log
                </Button>
              </Row>
            ))}
          </Rows>
        </Section>
      )}
    </>
  );
}

export function SnapshotsPage({ project }: { project: Project }) {
  return (
    <Page
      within={project.name}
      title="Snapshots"
      description="A machine that is already cloned and initialized, for threads to start from."
    >
      <Snapshots projectId={project.id} />
    </Page>
  );
}
