import { useState } from "react";
import type { Input, Output } from "../api/client.ts";
import { act, type Project, useAnswer } from "../api/queries.ts";
import { labelOf } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { SelectField } from "../ui/fields.tsx";
import { type Fields, Form } from "../ui/form.tsx";
import { Notice } from "../ui/marks.tsx";
import { Page, Section } from "../ui/page.tsx";
import { EnvironmentHistory } from "./environment-history.tsx";
import { RepositoryScripts, readScripts } from "./repository-scripts.tsx";
import { IncludeInSnapshot } from "./snapshots-page.tsx";

type Environment = Output<"environments.inspect">;

function EnvironmentForm({ project }: { project: Project }) {
  const projectId = project.id;
  const latest = useAnswer("environments.inspect", { projectId });
  // What is being edited stays put, and is saved against its own version.
  const [edited, setEdited] = useState<Environment>();
  const { version, machineSize, repositories, sizes, defaultTimeoutSeconds } = edited ?? latest;
  async function save(fields: Fields, data: FormData) {
    await act("environments.save", {
      projectId,
      baseVersion: version,
      machineSize: fields.machineSize as Input<"environments.save">["machineSize"],
      repositories: Object.fromEntries(
        Object.keys(repositories).map((name) => [name, readScripts(name, fields, data)]),
      ),
    });
    setEdited(undefined);
  }
  const [discards, setDiscards] = useState(0);
  const discard = () => {
    setEdited(undefined);
    setDiscards(discards + 1);
  };
  const noteEdit = () => setEdited(edited ?? latest);
  return (
    <div onInput={noteEdit}>
      <Form
        key={`${version} ${discards}`}
        onSubmit={save}
        done="Saved as a new version"
        isUnsaved={edited !== undefined}
        beside={edited && <Button onClick={discard}>Discard changes</Button>}
      >
        <div className="space-y-8">
          <SelectField
            label="Machine size"
            name="machineSize"
            defaultValue={machineSize}
            options={sizes.map(({ name, cpus, memoryGb, diskGb }) => [
              name,
              `${labelOf(name)}: ${cpus} CPU, ${memoryGb} GB memory, ${diskGb} GB disk`,
            ])}
          />
          {Object.entries(repositories).map(([name, scripts]) => (
            <Section key={name} title={name} action={<IncludeInSnapshot project={project} repository={name} />}>
              <RepositoryScripts
                name={name}
                scripts={scripts}
                timeouts={defaultTimeoutSeconds}
                onRemoveCommand={noteEdit}
              />
            </Section>
          ))}
        </div>
        {latest.version > version && (
          <Notice>Version {latest.version} was saved while you were editing. Discard your changes to see it.</Notice>
        )}
      </Form>
    </div>
  );
}

export function EnvironmentPage({ project }: { project: Project }) {
  return (
    <Page
      within={project.name}
      title="Dev environment"
      description="How a thread’s machine is set up. Scripts run in bash, in the repository’s checkout."
    >
      <EnvironmentForm project={project} />
      <EnvironmentHistory projectId={project.id} />
    </Page>
  );
}
