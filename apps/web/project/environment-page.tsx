import type { Output } from "../api/client.ts";
import { act, type Project, useAnswer } from "../api/queries.ts";
import { labelOf } from "../text/format.ts";
import { SelectField, Toggle } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";
import { Page, Section } from "../ui/page.tsx";
import { PageForm } from "../ui/page-form.tsx";
import { EnvironmentHistory } from "./environment-history.tsx";
import { RepositoryScripts, readScripts } from "./repository-scripts.tsx";

type Environment = Output<"environments.inspect">;

function IncludeInSnapshot({ project, repository }: { project: Project; repository: string }) {
  const { enabled, repositories } = useAnswer("snapshots.inspect", { projectId: project.id, logCharacters: 0 });
  const others = repositories.filter((name) => name !== repository);
  return (
    <span className="flex items-center gap-2 text-muted">
      Include in snapshot
      <Toggle
        label={`Include ${repository} in the snapshot`}
        isOn={repositories.includes(repository)}
        onChange={(isOn) =>
          act("snapshots.configure", {
            projectId: project.id,
            enabled,
            repositories: isOn ? [...others, repository] : others,
            base: { enabled, repositories },
          })
        }
      />
    </span>
  );
}

function EnvironmentForm({ project }: { project: Project }) {
  const projectId = project.id;
  const latest = useAnswer("environments.inspect", { projectId });
  const save = (fields: Fields, data: FormData, { version, repositories }: Environment) =>
    act("environments.save", {
      projectId,
      baseVersion: version,
      machineSize: fields.machineSize as Environment["machineSize"],
      repositories: Object.fromEntries(
        Object.keys(repositories).map((name) => [name, readScripts(name, fields, data)]),
      ),
    });
  return (
    <PageForm
      latest={latest}
      onSubmit={save}
      done="Saved as a new version"
      overtaken="A change was saved while you were editing. Discard yours to see it."
    >
      {({ machineSize, repositories, sizes, defaultTimeoutSeconds }) => (
        <>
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
              <RepositoryScripts name={name} scripts={scripts} timeouts={defaultTimeoutSeconds} />
            </Section>
          ))}
        </>
      )}
    </PageForm>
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
